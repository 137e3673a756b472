"""The rows of an audit: which columns the model gets, and how the rows are split."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from fairmut.auditing.options import Options
from fairmut.auditing.plan import holdout
from fairmut.auditing.plan.splits import Splits
from fairmut.checks import columns, copies, dependence, mismatch, screening
from fairmut.data.dataset import Dataset, is_numeric, numbers_again
from fairmut.data.encoding import floats
from fairmut.data.groups import BLANK
from fairmut.data.incomplete import Incomplete
from fairmut.data.selection import Mask, parts
from fairmut.errors import InputError, require_choice
from fairmut.findings import Finding, doubt
from fairmut.io.narrowing import Narrowing, other_outcomes
from fairmut.operators.base import Rows, with_column


@dataclass(frozen=True)
class AuditedRows:
    everyone: Dataset
    """The complete rows, with a fixed test set last. Then the incomplete rows that are tested."""
    is_sure: Mask
    """For each, whether it surely belongs to the table."""
    labels: NDArray[np.intp]
    """For each: 1 if favourable, 0 if not, or `BLANK`."""
    splits: Splits
    hidden: tuple[Hashable, ...]
    given: list[Dataset]
    """The user's table as it came, and then any test set that came beside it."""
    unscored: Rows = field(default_factory=lambda: np.arange(0))
    """The positions of those that no model is asked about."""
    order_by: Hashable | None = None
    keeps_copies_together: bool = False
    findings: list[Finding] = field(default_factory=list)

    @cached_property
    def data(self) -> Dataset:
        """The complete rows."""
        return self.everyone.take(np.arange(self.splits.rows))

    @cached_property
    def training(self) -> Dataset:
        """Those that a model may be trained on."""
        return self.data.take(np.arange(self.splits.training_rows or self.splits.rows))

    @classmethod
    def of(cls, data: Dataset, model: Any, options: Options) -> Self:
        require_dataset(data)
        order_by = options.order_by
        if order_by is None and options.test is None:
            order_by = data.order_by

        # 1. Settle the columns.
        given = [data]
        further = data._incomplete
        screening.require_plain_cells(data)
        screening.require_one_row_each(data)
        screening.require_enough_rows(data)
        data = with_kinds_settled(data, options, [order_by])
        with_a_job = [n for n in (options.split_by, options.weights, order_by) if n is not None]
        hide = [*parts(options.hide), *with_a_job]
        data, hidden, findings = columns.settle(data, model, hide, parts(options.categorical))

        # 2. Put a fixed test set after the training rows.
        training_rows = None
        if options.test is not None:
            training_rows = len(data)
            try:
                test, on_the_test_set = holdout.given_rows(data, options.test)
                data = holdout.appended(data, test.frame)
            except InputError as error:
                raise InputError(f"In the test set: {error}") from error
            data = data.with_frame(data.frame.reset_index(drop=True))
            further = test._incomplete
            labels = len(data) + np.arange(len(further))
            further = replace(further, frame=further.frame.set_axis(labels))
            given.append(test)
            findings += on_the_test_set
        if order_by is not None:
            data, training_rows, further = holdout.latest_last(data, order_by, further)
            findings.append(holdout.on_the_order(data, order_by, training_rows))
        if data.is_edited and options.test is None:
            findings.append(doubt("edited_labels"))
        if options.weights is not None:
            require_weights(data.take(np.arange(training_rows or len(data))), options.weights)

        # 3. Add the incomplete rows, and find those that belong together. Random splits keep them
        # on one side, and a fixed test set is doubted if it parts them.
        rows = cls.joining(data, further, options, hidden, given)
        clusters, on_copies = copies.clusters(rows.everyone, hidden, rows.splits.clusters)
        splits = replace(rows.splits, clusters=clusters, training_rows=training_rows)
        on_leaks: list[Finding] = []
        if splits.is_fixed:
            on_copies = []
            _require_enough_on_each_side(data, splits)
            train, test = map(data.take, splits.split(seed=0))
            findings += mismatch.on_the_columns(train, test, hidden)
            on_leaks += mismatch.on_leaks(train, test, hidden, clusters)
        on_leaks = on_leaks or dependence.on_people(rows.everyone, clusters, splits.tested)
        on_leaks = on_leaks or dependence.on_near_copies(data, hidden, clusters, splits.tested)
        return replace(
            rows,
            splits=splits,
            unscored=len(data) + np.arange(0 if further.is_current else len(further)),
            order_by=order_by,
            keeps_copies_together=bool(on_copies),
            findings=[*findings, *rows.findings, *on_copies, *on_leaks],
        )

    @classmethod
    def joining(
        cls,
        data: Dataset,
        further: Incomplete,
        options: Options,
        hidden: tuple[Hashable, ...],
        given: list[Dataset],
    ) -> Self:
        """The complete rows and the `further` ones, for random splits."""
        everyone = holdout.appended(data, further.frame.reindex(columns=data.frame.columns))
        is_sure = np.append(np.ones(len(data), dtype=bool), further.is_sure)
        if (name := options.weights) is not None:
            require_weights(data, name)
            # An incomplete row may lack its weight too. It then counts for nothing, or for much.
            weights = everyone.frame[name]
            is_sure &= weights.notna().to_numpy()
            everyone = with_column(everyone, name, weights.fillna(weights.max()))
            require_weights(everyone, name)

        is_blank = everyone.frame[data.target].isna().to_numpy(copy=True)
        # A recheck says that recorded labels aren't trusted, and it draws complete rows alone.
        is_blank[len(data) :] |= options.rechecked is not None
        labels = np.where(is_blank, BLANK, everyone.is_favourable)
        people = None if options.split_by is None else copies.of_people(everyone, options.split_by)
        splits = Splits(len(data), people, incomplete=len(further))
        # Recorded decisions count the rows that have neither of the named outcomes.
        tables = [*given, options.test] if options.decisions is None else []
        lacks_outcomes = any(len(other_outcomes(table)) for table in tables)
        is_a_part = data.unprivileged is not None or Narrowing.of(data).where or lacks_outcomes
        findings = [doubt("top_of_a_part")] if options.rule.top and is_a_part else []
        return cls(everyone, is_sure, labels, splits, hidden, given, findings=findings)


def with_kinds_settled(data: Dataset, options: Options, numbers: list[Hashable]) -> Dataset:
    """A hidden column that has a job, as these `numbers` have, may be numbers after all."""
    frame = data.frame.copy(deep=False)
    for name in [*parts(options.by), *(options.aim or {}), options.weights, *numbers]:
        if name in data._maybe_numbers:
            frame[name] = numbers_again(frame[name])
    for name in parts(options.categorical):
        require_choice("column", name, data.features.columns)
        frame[name] = frame[name].astype("category")
    return data.with_frame(frame)


def require_dataset(data: Any) -> None:
    if not isinstance(data, Dataset):
        raise InputError(
            "audit needs a Dataset: Dataset(frame, target=..., favourable=..., ...), or "
            "Dataset.from_arrays(X, y, ...)."
        )


def require_weights(data: Dataset, name: Hashable) -> None:
    column = data.frame[name]
    weights = floats(column) if is_numeric(column) else np.array([np.nan])
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
        raise InputError(
            f"The weights in {name!r} must be numbers of 0 or more, with no blank and not all 0."
        )


def _require_enough_on_each_side(data: Dataset, splits: Splits) -> None:
    for name, rows in zip(("training", "test"), splits.split(seed=0), strict=True):
        try:
            screening.require_enough_rows(data.take(rows))
        except InputError as error:
            raise InputError(f"In the {name} set: {error}") from error
