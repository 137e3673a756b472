"""What an audit found."""

import json
import math
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from fairmut import __version__, store
from fairmut.auditing import verdicts, wording
from fairmut.auditing.verdicts import Rules
from fairmut.data.dataset import Dataset
from fairmut.data.selection import spell

FAULT = ["fault", "column", "group", "label"]
COLUMNS = [
    *FAULT,
    *["rate", "rows", "metric", "effect", "low", "high", "direction", "accuracy_change"],
    *["repeats", "verdict", "within_limit", "cause"],
]


@dataclass(frozen=True, eq=False, repr=False)
class Audit:
    """The result of `audit`. It prints as a summary, and shows as the report in Jupyter.

    Attributes
    ----------
    table
        One row per mutant. `effect` is its signed gap minus the baseline's, between `low` and
        `high`; `rows` is how many training rows it drew; `verdict` is `fragile`, `robust`,
        `inconclusive`, or `error` with a `cause`.
    baseline
        Every score of the unmutated model: `estimate`, and a 95% interval from `low` to `high`.
    groups
        The unmutated model's rates per value of the protected column.
    scores
        One row per trained model.
    notes
        What was dropped, set aside or found suspect.
    """

    table: pd.DataFrame
    baseline: pd.DataFrame
    groups: pd.DataFrame
    scores: pd.DataFrame
    notes: tuple[str, ...]
    _data: Dataset
    _rules: Rules
    _settings: dict[str, Any]
    _meanings: dict[str, str]

    @property
    def fits(self) -> int:
        """How many trained models the result rests on."""
        return len(self.scores)

    @property
    def breaking_points(self) -> pd.DataFrame:
        """For each fault, the smallest `rate` found fragile, or NaN, and what happens there.

        `verdict` is the fault's gravest, and `robust_to` the rate up to which all were robust.
        """
        gravity = {"fragile": 0, "error": 1, "inconclusive": 2, "robust": 3}
        found = []
        for _, mutants in self.table.groupby(FAULT, dropna=False, sort=False):
            mutants = mutants.sort_values("rate")
            gravest = mutants.iloc[mutants["verdict"].map(gravity).argmin()].to_dict()
            robust = mutants["rate"][(mutants["verdict"] == "robust").cummin()]
            if gravest["verdict"] != "fragile":
                gravest = {name: gravest[name] for name in [*FAULT, "verdict", "cause"]}
            found.append(gravest | {"robust_to": robust.max()})
        shown = ["verdict", "rate", "rows", "effect", "direction", "accuracy_change", "robust_to"]
        table = pd.DataFrame(found, columns=[*FAULT, *shown, "cause"]).astype({"rows": "Int64"})
        # As objects, or a column named 0 would turn into 0.0 beside a fault without one.
        return table.assign(column=pd.Series([row["column"] for row in found], dtype=object))

    @property
    def passed(self) -> bool | None:
        """Whether the gate is passed; None without a limit."""
        return None if self._rules.limit is None else not self._objections()

    @property
    def finding(self) -> str:
        """The result in a sentence."""
        return wording.finding(self)

    def to_dict(self) -> dict[str, Any]:
        """What `fairmut audit --json` prints: plain values, with None for what is undefined."""
        metric = self._rules.metric
        scores = _plain(self.baseline.reset_index())
        return {
            "finding": self.finding,
            "baseline": {
                **next(row for row in scores if row["metric"] == metric),
                "scores": {row.pop("metric"): row for row in scores},
            },
            "fits": self.fits,
            "passed": self.passed,
            "objections": self._objections(),
            "mutants": _plain(self.table),
            "breaking_points": _plain(self.breaking_points),
            "groups": _plain(self.groups),
            "notes": list(self.notes),
            "settings": json.loads(json.dumps(self._recipe(), default=str)),
        }

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write `report.html`, `audit.json` and `mutants.csv`."""
        from fairmut.auditing import report

        folder = Path(folder)
        folder.mkdir(parents=True, exist_ok=True)
        store.replace(folder / "report.html", report.page(self).encode())
        store.replace(folder / "audit.json", json.dumps(self.to_dict(), indent=2).encode())
        cells = self.table.astype(object).map(store.cell)
        store.replace(folder / "mutants.csv", cells.to_csv(index=False).encode())

    def __repr__(self) -> str:
        return wording.summary(self)

    def _repr_html_(self) -> str:
        from fairmut.auditing import report

        return report.fragment(self)

    def _objections(self) -> list[str]:
        """Why the result can't pass a gate."""
        rules, objections = self._rules, []
        gap = self.baseline.loc[rules.metric, "estimate"]
        if verdicts.one_class(self.scores[self.scores["fault"] == "none"]):
            objections.append("The model predicts one class for every row, on some or all splits.")
        if math.isnan(gap):
            objections.append(f"The {rules.metric} is undefined: a rate has no rows under it.")
        elif rules.limit is not None and rules.size(gap) > rules.limit:
            objections.append(
                f"The gap of {rules.size(gap):.3f} exceeds the limit {rules.limit:g}."
            )
        beyond = self.table[~self.table["within_limit"].fillna(True)]
        if len(beyond):
            names = ", ".join(map(wording.mutant, beyond.drop_duplicates(FAULT).itertuples()))
            objections.append(f"Not shown to stay within the limit: {names}.")
        return objections

    def _recipe(self) -> dict[str, Any]:
        """What is needed to repeat the run."""
        data = self._data
        return {
            **data._source,
            "rows": len(data),
            "target": data.target,
            "favourable": spell(data.favourable),
            "protected": data.protected,
            "privileged": spell(data.privileged),
            "unprivileged": None if data.unprivileged is None else spell(data.unprivileged),
            **vars(self._rules),
            **self._settings,
            "versions": {"fairmut": __version__, **store.versions()},
        }


def _plain(table: pd.DataFrame) -> list[dict[str, Any]]:
    return list(json.loads(table.to_json(orient="records", double_precision=15)))
