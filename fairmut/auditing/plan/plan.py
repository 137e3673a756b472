"""What an audit is going to do: the user's options, checked and completed."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from fairmut import grouping, models
from fairmut.auditing.options import Options
from fairmut.auditing.plan import mutants
from fairmut.auditing.plan.groups import AuditedGroups
from fairmut.auditing.plan.mutants import Mutant
from fairmut.auditing.plan.rows import AuditedRows
from fairmut.auditing.recheck.population import Population
from fairmut.auditing.recheck.sample import Sample
from fairmut.checks import copies
from fairmut.data.dataset import Dataset, checksum, is_numeric
from fairmut.data.selection import Mask, Selection, matches_all, parts
from fairmut.errors import InputError
from fairmut.estimators import signatures
from fairmut.estimators.cloning import seeded, untrained
from fairmut.findings import Finding, doubt, note
from fairmut.grouping import GroupNames
from fairmut.learner import Learner
from fairmut.models import Scores
from fairmut.repair import registry
from fairmut.repair.registry import Repair


@dataclass(frozen=True)
class Plan:
    """The value that the planning stage hands on. Nothing has been trained yet."""

    options: Options
    model: Any
    """As it was passed: a name, or the user's own. None for recorded decisions."""
    learner: Learner
    repair: Repair | None
    rows: AuditedRows
    groups: AuditedGroups
    mutants: list[Mutant]
    aim: Mapping[Hashable, Selection]
    """The values that stand in for the unprivileged group, for a fault that aims at it."""
    sample: Sample
    checksum: str
    findings: list[Finding]

    @classmethod
    def of(cls, data: Dataset, model: Any, options: Options) -> Self:
        """Refuse what can't be audited, before the model is trained."""
        criteria = options.criteria
        if options.accepted is not None:
            raise InputError("--accepted names values of a column. Add --decisions for it.")
        models.resolve(model)
        rows = AuditedRows.of(data, model, options)
        groups = AuditedGroups.of(rows, options)
        aim = grouping.chosen(rows.data, "aim", options.aim or {})
        if not aimed_rows(rows.training, aim).any():
            raise InputError("No training row has all the values of --aim. Name fewer.")

        findings = list(rows.findings)
        if not isinstance(model, str):
            findings += _on_what_it_is_taught(model, rows.data, options)

        learner = _learner(model, rows, options)
        sample = sample_of(rows, groups, learner, options)
        repair = registry.resolve(options.repair, criteria.metric)
        if repair and repair.needs_true_labels:
            repair = replace(repair, known=sample.true_labels())
        asked_for = mutants.asked_for(options, rows.training, rows.hidden)
        findings += [*groups.findings, *sample.findings(criteria)]
        findings += mutants.on_idle_options(options, asked_for)
        key = checksum(rows.everyone)
        return cls(
            options, model, learner, repair, rows, groups, asked_for, aim, sample, key, findings
        )

    @property
    def own_model(self) -> Any | None:
        return None if isinstance(self.model, str) else self.model

    def paired_with(self, plans: list["Plan"]) -> Self:
        """With the mutants of the first, and splits that keep together what any of them does."""
        links = [own.rows.splits.clusters for own in plans if own.rows.splits.clusters is not None]
        rows = replace(
            self.rows,
            splits=replace(self.rows.splits, clusters=copies.joined(links) if links else None),
            keeps_copies_together=any(own.rows.keeps_copies_together for own in plans),
        )
        return replace(self, rows=rows, mutants=plans[0].mutants)

    def with_columns_chosen(self, reliances: list[pd.Series]) -> Self:
        """With each named column fault on the column that each candidate relies on most."""
        kept: list[Mutant] = []
        for own in reliances:
            ranked = list(own.sort_values(ascending=False, kind="stable").index)
            numeric = [name for name in ranked if is_numeric(self.rows.data.frame[name])]
            placed = (mutant.on_first_of(ranked, numeric) for mutant in self.mutants)
            kept += [mutant for mutant in placed if mutant and mutant not in kept]
        faults = dict.fromkeys(mutant.fault for mutant in self.mutants)
        left_out = [fault for fault in faults if all(own.fault != fault for own in kept)]
        notes = [note("fault_left_out", fault=fault) for fault in left_out]
        return replace(self, mutants=kept, findings=[*self.findings, *notes])

    def require_a_tolerated_fault(self) -> None:
        """A gate must not pass under the tolerated faults just because there are none."""
        criteria = self.options.criteria
        if criteria.tolerate is None:
            return
        if not any(criteria.tolerates(mutant.rate) for mutant in self.mutants):
            raise InputError(
                f"No fault can be tried at a rate up to {criteria.tolerate:g}. Add another."
            )


def sample_of(
    rows: AuditedRows, groups: AuditedGroups, learner: Learner, options: Options
) -> Sample:
    cells = groups.sides.cells, (groups.by or groups.sides).cells
    known: dict[str, Any] = dict(
        given=rows.given, training_rows=rows.splits.training_rows or 0, hidden=rows.hidden
    )
    population = Population.of(rows.data, *cells, learner.weights_of(rows.data), **known)
    return Sample.of(population, options.rechecked)


def aimed_rows(data: Dataset, aim: Mapping[Hashable, Selection]) -> Mask:
    """The rows that a fault for the unprivileged group strikes."""
    return matches_all(data.frame, aim) if aim else ~data.is_privileged


def _learner(model: Any, rows: AuditedRows, options: Options) -> Learner:
    estimator = models.resolve(model)
    by = list(dict.fromkeys(parts(options.by)))
    learner = Learner(
        # On a fixed test set, the first fit is the user's own, with their random_state.
        model=untrained(estimator) if rows.splits.is_fixed else seeded(estimator, 0),
        hide=rows.hidden,
        plain_text=options.plain_text,
        rule=options.rule,
        weights=options.weights,
        is_named=isinstance(model, str),
        by=GroupNames.of(rows.data, by, options.bands or {}) if by else None,
    )
    weights = learner.weights_of(rows.training)
    if learner.is_named and weights is not None:
        return replace(learner, weight_unit=_weight_of_one_row(weights))
    return learner


def _weight_of_one_row(weights: Scores) -> float:
    """The smallest weight if all are multiples of it, as counts of rows are. Else their mean.

    Without such a unit, the scale of the weights would set how strongly our models are regularised.
    """
    smallest = weights[weights > 0].min()
    multiples = weights / smallest
    are_counts = multiples.max() < 1e6 and np.allclose(multiples, multiples.round(), rtol=1e-9)
    return float(smallest if are_counts else weights.mean())


def _on_what_it_is_taught(model: Any, data: Dataset, options: Options) -> Iterator[Finding]:
    """Where a user's own model gets other labels or groups than those in their table."""
    own_labels = data.frame[data.target].unique()
    taught = models.two_labels(data, model)
    if set(taught.tolist()) != set(own_labels):
        favourable = data.frame[data.target][data.is_favourable].unique()
        facts = dict(own=own_labels, favourable=favourable, yes=taught[1], no=taught[0])
        yield note("other_labels_taught", **facts)

    if not signatures.asks_for_groups(model):
        return
    has_range = any(isinstance(part, pd.Interval) for part in parts(data.privileged))
    if by := parts(options.by):
        yield (note if data.protected in by else doubt)("groups_given", columns=by)
    elif data.frame[data.protected].nunique() > 2:
        # A range is the user's own way to make two groups. Other values are pooled by us.
        yield (note if has_range else doubt)("two_sides_given", column=data.protected)
