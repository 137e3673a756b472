"""All that the user can ask of an audit. The docstring of `audit` explains each option."""

import os
from collections.abc import Mapping
from dataclasses import fields
from types import SimpleNamespace
from typing import Any

from fairmut.auditing.criteria import Criteria
from fairmut.auditing.invocation import Invocation
from fairmut.errors import InputError, require_choice
from fairmut.learner import DecisionRule
from fairmut.operators.base import check_seed


class Options(SimpleNamespace):
    """It has an attribute for each keyword of `audit`, whose signature is the one list of them."""

    def __init__(self, keywords: Mapping[str, Any], invocation: Invocation) -> None:
        super().__init__(**keywords)
        self.keywords = keywords
        self.invocation = invocation
        self.criteria = Criteria(**{own.name: keywords[own.name] for own in fields(Criteria)})
        # The threshold for recorded scores needn't be a chance, so it is no part of a rule.
        self.rule = DecisionRule(self.threshold if self.decisions is None else None, self.top)
        self._check()

    def changed(self, **changes: Any) -> "Options":
        return Options({**self.keywords, **changes}, self.invocation)

    def __reduce__(self) -> tuple[Any, ...]:
        return Options, (self.keywords, self.invocation)

    def _check(self) -> None:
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
