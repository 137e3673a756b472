"""Several candidates, audited on the same splits, mutants and attacked columns."""

import copy
import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from fairmut.auditing import stages
from fairmut.auditing.audit import options_of
from fairmut.auditing.fit import counting
from fairmut.auditing.folder import forget_outdated, mark_as_outdated
from fairmut.auditing.judge import differences
from fairmut.auditing.judge.breaking_points import moves_a_gap
from fairmut.auditing.options import Options
from fairmut.auditing.plan.decisions import Recorded
from fairmut.auditing.plan.plan import Plan
from fairmut.auditing.report import page
from fairmut.auditing.report.fault_verdicts import is_unsettled
from fairmut.auditing.report.side_by_side import SideBySide
from fairmut.auditing.result import Audit
from fairmut.auditing.tally import Spread
from fairmut.data.dataset import Dataset
from fairmut.data.selection import parts
from fairmut.engine import store
from fairmut.engine.jobs import Row
from fairmut.errors import InputError, listing
from fairmut.repair import registry


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """The result of `compare`. It prints as a summary, and shows as a report in Jupyter.

    Attributes
    ----------
    audits
        Each candidate's `Audit`, by its name.
    table
        One row per `candidate`: its `accuracy`, its `gap` from `low` to `high`, the group that is
        `worst_off`, how many faults are `fragile` or `unsettled`, and whether it `passed`. With
        `rechecked`, the scores are those by the true labels.
    differences
        For each two candidates, the `candidate` minus the one it is held `against`, paired by
        split or by row, with an interval. The `score` is `accuracy`, `gap size`, or a mutant's
        `effect`.

    Examples
    --------
    >>> from fairmut import compare, datasets
    >>> result = compare(datasets.load("german"), {"line": "logistic"}, repair="reweigh", faults=[])
    >>> list(result.audits)
    ['line', 'line + reweigh']
    """

    audits: dict[str, Audit]
    table: pd.DataFrame
    differences: pd.DataFrame

    def to_dict(self) -> dict[str, Any]:
        """Turn the result into plain values.

        Returns
        -------
        dict
            What `fairmut compare --json` prints.
        """
        return {
            "table": store.as_records(self.table),
            "summary": self._shown.opening(),
            "differences": store.as_records(self.differences),
            "audits": {name: audit.to_dict() for name, audit in self.audits.items()},
        }

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write `report.html` and `comparison.json`, and each audit into a folder of its own.

        Parameters
        ----------
        folder
            Where they go. It is made if it doesn't exist.
        """
        links = {}
        for place, (name, audit) in enumerate(self.audits.items()):
            own = _folder_of(folder, place, name)
            audit._save(own, comparison="../report.html")
            links[name] = f"{own.name}/report.html"
        forget_outdated(folder)
        report = page.whole(self._shown.title, self._shown.fragment(links))
        store.replace(Path(folder, "report.html"), report.encode())
        store.replace(
            Path(folder, "comparison.json"), json.dumps(self.to_dict(), indent=2).encode()
        )

    def __repr__(self) -> str:
        return self._shown.summary()

    def _repr_html_(self) -> str:
        return self._shown.fragment()

    @property
    def _shown(self) -> SideBySide:
        return SideBySide(self.audits, self.differences)


def compare(data: Dataset, candidates: Mapping[str, Any], **options: Any) -> Comparison:
    """Find out which of several models, or of several repairs, is the safest on this data.

    Parameters
    ----------
    data
        The rows, as for `audit`.
    candidates
        Models by your own names for them, each as `audit` takes it.
    options
        Any keywords of `audit`. `repair` may be a list, and each model is then tried as it is and
        with each repair. `max_minutes` is shared by all candidates. To compare recorded
        decisions, give a list of columns as `decisions`, and `{}` as the candidates.

    Returns
    -------
    Comparison
        Each candidate's audit, and the paired differences between them.

    Examples
    --------
    >>> from fairmut import compare, datasets
    >>> german = datasets.load("german")
    >>> result = compare(german, {"line": "logistic"}, repair="reweigh", faults=[])
    >>> result.table["candidate"].tolist()
    ['line', 'line + reweigh']
    """
    mark_as_outdated(options.get("out"))
    return carry_out(data, candidates, options_of(options, call="compare(data, candidates"))


def carry_out(data: Dataset, candidates: Mapping[str, Any], options: Options) -> Comparison:
    if options.decisions is None:
        until = stages.deadline(options.max_minutes)
        plans = _plans(data, candidates, options)
        found = dict(zip(plans, stages.run(list(plans.values()), until), strict=True))
    else:
        recorded = _recorded(data, candidates, options)
        plans = {name: own.plan for name, own in recorded.items()}
        found = {name: stages.judge(own) for name, own in recorded.items()}
    audits = {name: run.audit for name, run in found.items()}
    overview = pd.DataFrame(_overview(name, audit) for name, audit in audits.items())

    def joint(first: str, second: str, metric: str) -> Spread | None:
        ours, theirs = found[first].decisions, found[second].decisions
        if ours is None or theirs is None:
            return None
        return counting.joint(plans[first], ours, theirs, metric)

    paired = differences.table({name: run.judgement for name, run in found.items()}, joint)
    result = Comparison(audits, overview.astype({"passed": "boolean"}), paired)
    if options.out is not None:
        result.save(options.out)
    return result


def _plans(data: Dataset, candidates: Mapping[str, Any], options: Options) -> dict[str, Plan]:
    if not isinstance(candidates, Mapping):
        raise InputError('Give the candidates by name, as in {"line": "logistic", "trees": model}.')
    plans: dict[str, Plan] = {}
    for label, model in candidates.items():
        for repair in dict.fromkeys([None, *parts(options.repair)]):
            mending = registry.resolve(repair, options.criteria.metric)
            name = f"{label} + {mending.name}" if mending else str(label)
            if name in plans:
                raise InputError(f"Two candidates would be named {name!r}. Rename one.")
            out = None if options.out is None else _folder_of(options.out, len(plans), name)
            plans[name] = Plan.of(data, model, options.changed(repair=repair, out=out))
    if len(plans) < 2:
        raise InputError("A comparison needs two candidates. Add a --model, or a --repair.")
    # Models that get other columns find other copies.
    return {name: plan.paired_with(list(plans.values())) for name, plan in plans.items()}


def _recorded(
    data: Dataset, candidates: Mapping[str, Any], options: Options
) -> dict[str, Recorded]:
    columns = list(dict.fromkeys(parts(options.decisions)))
    if candidates or len(columns) < 2 or data.target in columns:
        raise InputError(
            "A comparison of recorded decisions takes --decisions for each of two or more columns, "
            "labels in --target, and no model."
        )
    data = copy.copy(data)
    data.hide += tuple(columns)  # so that no candidate's sample shows another's decisions
    found = {str(n): Recorded.of(data, "logistic", options.changed(decisions=n)) for n in columns}
    if len(data.frame[columns].isna().drop_duplicates().T.drop_duplicates()) > 1:
        raise InputError(
            f"{listing(columns)} are blank in different rows, so they can't be paired. Keep the "
            "rows that have them all."
        )
    return found


def _folder_of(out: str | os.PathLike[str], place: int, name: str) -> Path:
    return Path(out, "-".join([str(place + 1), *re.findall(r"\w+", name)])[:60])


def _overview(name: str, audit: Audit) -> Row:
    metric = audit.settings["metric"]
    points = audit.breaking_points
    moves = moves_a_gap(points)
    return {
        "candidate": name,
        "accuracy": audit._best_scores.at["accuracy", "estimate"],
        "metric": metric,
        **dict(zip(["gap", "low", "high"], audit._best_scores.loc[metric], strict=True)),
        "worst_off": audit.worst_off["group"],
        "fragile": int(moves.sum()),
        "unsettled": sum(is_unsettled(audit, point) for point in points.itertuples()),
        "passed": audit.passed,
    }
