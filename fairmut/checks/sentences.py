"""The sentence for each kind of finding about a table. `findings.spell_out` fills them in."""

from typing import Any

import pandas as pd

from fairmut.findings import Wordings

BLINDS = (
    " That can blind the model, and hide its gap. Write the column alike in both, or --hide it if "
    "the model doesn't use it."
)
SENTENCES: Wordings = {
    "from_the_reader": "{text}",
    "rows_dropped": (
        "{rows:,} row(s) lack a target or protected value{also}. No model learns from them."
    ),
    "values_pooled": "{values.size} values of {column!r} count as {role}: {values:some}.",
    "label_leak": (
        "Column {column!r} gives the label away: alone it reaches a balanced accuracy of "
        "{accuracy:.0%}. A model that copies the label shows no gap in its errors. If the column "
        "is not known before the outcome, --hide it."
    ),
    "ids_set_aside": (
        "Set aside as name-like or ID-like: {columns:all}. To use such a column all the same, mark "
        "it with --categorical. Of a date, make a number."
    ),
    "ids_kept": (
        "Your model gets every column, also {columns:all}. They look like row numbers, IDs or "
        "names: if the model uses them, --hide them."
    ),
    "columns_unknown_to_the_model": (
        "The model wasn't trained on {columns:all}, so its copies don't get them."
    ),
    "trained_columns_hidden": (
        "The model was trained on {columns:all}, which this audit hides. So the result is that of "
        "another model. If you mean to train it without them, pass it untrained."
    ),
    "order_assumed": (
        "The model doesn't know the names of its columns, so it gets them in the table's order: "
        "{columns:all}. If it was trained on another, reorder the table."
    ),
    "copies_kept_together": (
        "{rows:,} rows are copies of other rows, in the label and in all that the model sees but "
        "IDs. That is more than chance explains, so each counts as one with its original, and "
        "stays on the same side of any split."
    ),
    "families_kept_together": (
        "{rows:,} rows have the index label, group and class of another row, as copies and "
        "synthetic rows do. Each stays on the same side of every split as that row. If the labels "
        "repeat by accident, reset the index."
    ),
    "people_repeat": (
        "Column {column!r} seems to number people, and some have several rows. Those rows aren't "
        "independent, so keep them together with --split-by {column}."
    ),
    "near_copies": (
        "About {share:.0%} of the tested rows have a near copy, as with several rows of one person "
        "or synthetic rows. They make a gap look surer, and a model fairer. Keep one row of "
        "each, or name a column that ties them together with --split-by."
    ),
    # A fixed test set
    "column_differs": (
        "For {group}, {what} in {column!r} differs widely between the test rows and the training "
        "rows, as with another unit or coding." + BLINDS
    ),
    "many_unseen_values": (
        "In {column!r}, {rows:,} test rows have a value that no training row has: {values:some}."
        + BLINDS
    ),
    "unseen_values": (
        "In {column!r}, {rows:,} test row(s) have a value that no training row has: {values:some}."
    ),
    "test_rows_seen_in_training": (
        "{rows:,} of the {of:,} test rows are copies of training rows, or belong to the same "
        "people. A model that remembers them looks fairer than it is. Take their rows out of the "
        "test period or file, or use random splits with --split-by."
    ),
}


def evidence(row: Any) -> str:
    """A row of `Audit.evidence`, as a clause."""
    likely = f"likely {row.low:.0%} to {row.high:.0%}"
    if row.fault == "missing_values":
        return (
            f"{row.column!r} is blank more often for {row.group} than for the others, by "
            f"{100 * row.estimate:.0f} points (likely {100 * row.low:.0f} to {100 * row.high:.0f})"
        )
    if row.fault == "duplicated_rows":
        whose = "" if pd.isna(row.group) else f", nearly all of {row.group}"
        return f"{row.rows:,} rows, or {row.estimate:.0%} ({likely}), copy other rows{whose}"
    return (
        f"{row.column!r} alone tells the two groups apart {row.estimate:.0%} of the time ({likely})"
    )
