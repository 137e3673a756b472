"""All that the user can ask of an audit. The docstring of `audit` explains each option."""

import os
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

from fairmut.auditing.criteria import Criteria
from fairmut.auditing.faults import Faults
from fairmut.auditing.invocation import Invocation
from fairmut.data.selection import Selection
from fairmut.errors import InputError, require_choice
from fairmut.grouping import Bands
from fairmut.learner import DecisionRule
from fairmut.operators.base import check_seed


@dataclass(frozen=True)
class Options:
    criteria: Criteria
    rule: DecisionRule
    faults: Faults | None
    rates: Iterable[float] | None
    worst_case: bool
    hide: Iterable[Hashable]
    categorical: Iterable[Hashable]
    plain_text: bool
    split_by: Hashable | None
    by: Iterable[Hashable]
    reference: Mapping[Hashable, Selection] | None
    bands: Bands | None
    aim: Mapping[Hashable, Selection] | None
    test: Any
    order_by: Hashable | None
    weights: Hashable | None
    repair: Any
    rechecked: Any
    decisions: Any
    accepted: Selection | None
    max_minutes: float | None
    out: str | os.PathLike[str] | None
    seed: int
    n_jobs: int
    scheduler: str | None
    progress: bool
    invocation: Invocation
    cut: Any = None
    """The `threshold` for recorded scores, which needn't be chances."""

    @classmethod
    def of(cls, keywords: Mapping[str, Any], invocation: Invocation) -> Self:
        """From the keywords of `audit`, all of which must be there."""

        def taken_by(kind: type) -> dict[str, Any]:
            return {f.name: keywords[f.name] for f in fields(kind) if f.name in keywords}

        criteria = Criteria(**taken_by(Criteria))
        if keywords["decisions"] is None:
            return cls(
                criteria,
                DecisionRule(**taken_by(DecisionRule)),
                **taken_by(cls),
                invocation=invocation,
            )
        rule = DecisionRule(top=keywords["top"])
        return cls(
            criteria, rule, **taken_by(cls), invocation=invocation, cut=keywords["threshold"]
        )

    def __post_init__(self) -> None:
        check_seed(self.seed)
        require_choice("value of plain_text", self.plain_text, [True, False])
        for name in ("reference", "bands", "aim"):
            if not isinstance(getattr(self, name) or {}, Mapping):
                raise InputError(f"{name} is a dict by column, not {getattr(self, name)!r}.")
        if self.weights is not None and not isinstance(self.weights, str | int):
            raise InputError("weights is the name of a column. Put the weights in the table.")
        minutes = self.max_minutes
        if minutes is not None and not (isinstance(minutes, int | float) and minutes > 0):
            raise InputError(f"max_minutes is a number above 0, not {minutes!r}.")
        if self.test is not None and self.order_by is not None:
            raise InputError("--test and --order-by each name a test set. Give one of them.")
        if self.out is not None and os.path.isfile(self.out):
            raise InputError(f"{self.out} is a file. Name a folder for the report and the scores.")
