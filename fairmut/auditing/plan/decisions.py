"""The plan for decisions that a table has recorded. There is no model, and nothing is trained."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fairmut.auditing.options import Options
from fairmut.auditing.plan.groups import AuditedGroups
from fairmut.auditing.plan.plan import Plan, sample_of
from fairmut.auditing.plan.rows import AuditedRows, require_dataset, with_kinds_settled
from fairmut.checks import copies, dependence, screening
from fairmut.data.dataset import Dataset, checksum, incomplete_among, is_numeric, numbers_again
from fairmut.data.encoding import floats
from fairmut.data.groups import BLANK
from fairmut.data.incomplete import Incomplete
from fairmut.data.schema import field_of, meant
from fairmut.data.selection import Mask, matches, parts, require_present
from fairmut.errors import InputError, listing, require_choice
from fairmut.findings import Finding, doubt, note
from fairmut.io.narrowing import other_outcomes
from fairmut.learner import Learner
from fairmut.metrics import METRICS

FOR_MODELS = "rates worst_case hide plain_text aim test order_by repair scheduler".split()
MOST_SEARCHED = 50_000
"""A longer table isn't searched for near copies. They could widen its intervals only a little."""


@dataclass(frozen=True, eq=False)
class Recorded:
    plan: Plan
    decisions: NDArray[np.intp]
    """For each of the plan's rows: 1 if it was accepted, 0 if refused, or `BLANK`."""

    @classmethod
    def of(cls, data: Dataset, model: Any, options: Options) -> Self:
        require_dataset(data)
        _refuse_what_needs_a_model(model, options)
        name = options.decisions
        require_choice("column of decisions", name, data.frame.columns.drop(data.protected))
        for column in filter(lambda own: own is not None, [options.weights, options.split_by]):
            require_choice("column", column, data.features.columns)
        has_labels = name != data.target
        if not has_labels:
            _refuse_what_needs_labels(options)
        given = data
        data = with_kinds_settled(data, options, [name])
        screening.require_one_row_each(data, name)
        if options.threshold is not None and (field := field_of(data, name)).holds_numbers:
            options = options.changed(threshold=field.number(options.threshold))

        # 1. Set apart the rows that lack a decision, a label or a group. A decision was made also
        # where the outcome is neither of the named ones.
        further = given._incomplete
        if has_labels and len(others := other_outcomes(given)):
            unlabelled = others.drop(columns=data.target).reindex(columns=others.columns)
            further = further.plus(incomplete_among(data, unlabelled, is_sure=further.is_current))
        if (is_blank := data.frame[name].isna()).any():
            further = further.plus(Incomplete.of(data.frame[is_blank]))
            data = data.take(np.flatnonzero(~is_blank))
        screening.require_enough_in_each_group(data)
        hidden = (*data.hide, name, *filter(None, [options.split_by, options.weights]))
        rows = AuditedRows.joining(data, further, options, hidden, [given])
        seen = [column for column in hidden if column != name]
        clusters, on_copies = copies.clusters(rows.everyone, seen, rows.splits.clusters)

        # 2. Decide on all rows at once, since a top share is one of all.
        learner = Learner(None, weights=options.weights)
        decisions = _decisions(rows.everyone, learner.weights_of(rows.everyone), options)
        if (decisions[: len(data)] == BLANK).all():
            raise InputError(
                f"So many cells of {name!r} are blank that any row may be in the top, or not. Fill "
                "them in, or give the lowest accepted score as --threshold."
            )
        splits = replace(rows.splits, clusters=clusters, training_rows=0)
        rows = replace(rows, splits=splits, unscored=np.flatnonzero(decisions == BLANK))

        findings = [
            *screening.on_the_roles(data, with_labels=has_labels),
            *rows.findings,
            *on_copies,
        ]
        if blanks := rows.everyone.frame[name].isna().sum():
            findings.append(note("rows_undecided", rows=blanks, column=name))
        findings += _on_the_decisions(data, decisions[: len(data)] == 1, options)
        repeats = dependence.on_people(rows.everyone, clusters, splits.tested)
        if not repeats and len(data) <= MOST_SEARCHED:
            repeats = dependence.on_near_copies(data, seen, clusters, splits.tested)
        findings += repeats
        groups = AuditedGroups.of(rows, options)
        sample = sample_of(rows, groups, learner, options)
        findings += [*groups.findings, *sample.findings(options.criteria)]
        key = checksum(rows.everyone.with_frame(rows.everyone.frame[_used(data, options)]))
        plan = Plan(options, None, learner, None, rows, groups, [], {}, sample, key, findings)
        return cls(plan, decisions)


def _used(data: Dataset, options: Options) -> list[Any]:
    """The columns that the result rests on, beside the two that a checksum always holds."""
    named = [options.decisions, options.weights, options.split_by, *parts(options.by)]
    return [name for name in data.frame if name in (data.target, data.protected, *named)]


def _decisions(data: Dataset, weights: Any, options: Options) -> NDArray[np.intp]:
    column = data.frame[options.decisions]
    is_blank = column.isna().to_numpy()
    if not (options.top and is_blank.any()):
        return np.where(is_blank, BLANK, _accepted(column, data, weights, options))
    # A blank score may be the lowest or the highest, and so may push others out of the top.
    _accepted(column.dropna(), data, None, options)  # it refuses what are no scores
    scores = (numbers_again(column).astype(float).fillna(end) for end in (-np.inf, np.inf))
    most, fewest = (_accepted(own, data, weights, options) for own in scores)
    return np.where(is_blank | (most != fewest), BLANK, most)


def _accepted(column: pd.Series, data: Dataset, weights: Any, options: Options) -> Mask:
    name = options.decisions
    ways = dict(accepted=options.accepted, threshold=options.threshold, top=options.top)
    given = [f"--{way}" for way, value in ways.items() if value is not None]
    if len(given) > 1:
        raise InputError(f"{' and '.join(given)} each say who was accepted. Give one of them.")
    if not given and name == data.target:
        return matches(column, data.favourable)
    if not given:
        raise InputError(
            f"Say which values of {name!r} are acceptances with --accepted or, if it holds scores, "
            f"with --threshold or --top. It holds {listing(column.unique())}."
        )

    if options.accepted is not None:
        wanted = meant(data, name, options.accepted)
        require_present("accepted", wanted, column, f"column {name!r}")
        return matches(column, wanted)
    column = numbers_again(column)
    if not is_numeric(column):
        raise InputError(
            f"{given[0]} needs scores, and {name!r} holds {listing(column.unique(), 5)}. Name the "
            "acceptances with --accepted."
        )
    if options.threshold is not None:
        return matches(column, pd.Interval(options.threshold, np.inf, closed="both"))
    return options.rule.accepted(floats(column), weights, int(options.seed))


def _on_the_decisions(data: Dataset, accepted: Mask, options: Options) -> Iterator[Finding]:
    name = options.decisions
    refused = data.frame[name][~accepted].unique()
    if options.threshold is None and not options.rule and 1 < len(refused) <= 12:
        in_order = np.sort(refused.tolist())
        yield note("refusals_pooled", column=name, values=in_order)
    if field_of(data, name).notation.bounds:
        yield doubt("scores_are_bounds", column=name)


def _refuse_what_needs_a_model(model: Any, options: Options) -> None:
    given = {name: getattr(options, name) for name in FOR_MODELS}
    given["model"] = None if isinstance(model, str) and model == "logistic" else model
    given["fault"] = [fault for fault in parts(options.faults or []) if fault != "none"]
    given["tolerate"] = options.criteria.tolerate

    def is_given(value: Any) -> bool:
        return bool(value) if isinstance(value, list | tuple | dict | bool) else value is not None

    if flags := [name.replace("_", "-") for name, value in given.items() if is_given(value)]:
        listed = ", ".join(f"--{flag.replace('rates', 'rate')}" for flag in flags)
        raise InputError(f"--decisions trains no model, so it can't take {listed}. Leave that out.")


def _refuse_what_needs_labels(options: Options) -> None:
    metric = options.criteria.metric
    if METRICS[metric].rests_on_labels or options.rechecked is not None:
        what = "--rechecked" if options.rechecked is not None else f"The metric {metric}"
        raise InputError(
            f"{what} needs labels, which say what each person's outcome really was. Name their "
            "column with --target, or judge spd or disparate_impact."
        )
