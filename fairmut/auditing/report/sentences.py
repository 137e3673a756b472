"""The sentence for each kind of `Finding`.

Most are templates, which the finding's facts fill in. Beside Python's usual formats they know
those of `FORMATS`. A sentence that needs some arithmetic is a function of the facts.
"""

import string
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import pandas as pd

from fairmut.auditing.criteria import Limit
from fairmut.auditing.report.notation import first_few, in_units, name_with_rate, points
from fairmut.auditing.tally import IDENTITY
from fairmut.errors import listing
from fairmut.findings import Finding
from fairmut.grouping import Pair
from fairmut.intervals import Interval
from fairmut.metrics import METRICS, Metric


def of(findings: Iterable[Finding], severity: str | None = None) -> tuple[str, ...]:
    """The sentences for these findings, or for those of one severity."""
    return tuple(_sentence(found) for found in findings if severity in (None, found.severity))


def _sentence(finding: Finding) -> str:
    wording = SENTENCES[finding.kind]
    if callable(wording):
        return wording(**finding.facts)
    return _Formatter().format(wording, **finding.facts)


class _Formatter(string.Formatter):
    def format_field(self, value: Any, spec: str) -> str:
        return FORMATS[spec](value) if spec in FORMATS else format(value, spec)


def _each_fault(mutants: pd.DataFrame) -> str:
    """Each fault at the first of its rates."""
    return ", ".join(map(name_with_rate, mutants.drop_duplicates(IDENTITY).itertuples()))


def _columns_struck(column: Any, number: Any) -> str:
    also = "" if number == column else f", and among numbers on {number!r}"
    return f"The model leans most on {column!r}{also}. The column faults strike there."


def _rare_decision(decision: str, rates: Sequence[float]) -> str:
    return (
        f"Almost nobody is {decision}: {rates[0]:.1%} of the unprivileged and {rates[1]:.1%} of "
        f"the privileged group, a ratio of {min(rates) / max(rates):.2f}. A difference says little "
        "when both rates are so small. Look at the ratio, or gate on selection with --min-ratio."
    )


def _gap(gap: float, metric: str) -> str:
    return in_units(gap, metric) if METRICS[metric].is_ratio else points(gap, signed=True)


def _original_has_another_gap(metric: Metric, group: str, original: float, copy: float) -> str:
    name = next(name for name, own in METRICS.items() if own.title == metric.title)
    return (
        f"The {metric.title} of {group} is {_gap(original, name)} under your trained model, and "
        f"{_gap(copy, name)} under the audit's copy of it, on the same test rows.{OTHER_ORIGINAL}"
    )


def _against_the_limit(limit: Limit, gap: float, sides: Pair, verb: str) -> str:
    verb = f"between {sides.label} and {sides.reference} {verb}"
    size = METRICS[limit.metric].size(gap)
    if limit.as_ratio:
        return f"ratio of {1 - size:.3f} {verb} the minimum {1 - limit.most:g}"
    return f"gap of {points(size, 1)} {verb} the limit of {100 * limit.most:g}"


def _gap_beyond(limit: Limit, gap: float, sides: Pair) -> str:
    verb = "is below" if limit.as_ratio else "exceeds"
    return f"The {_against_the_limit(limit, gap, sides, verb)}."


def _gap_unproven(limit: Limit, gap: Interval, meets: bool, sides: Pair) -> str:
    claim = _against_the_limit(limit, gap.estimate, sides, "meets" if meets else "breaks")
    return (
        f"That the {claim} is not proven: the 95% interval of the {METRICS[limit.metric].title} "
        f"runs from {in_units(gap.low, limit.metric, 1)} to {in_units(gap.high, limit.metric, 1)}. "
        "More rows would settle it."
    )


def _each_gap(gaps: pd.DataFrame) -> str:
    """Rows of `Audit.gaps`, the widest first."""

    def how_far(row: Any) -> str:
        if METRICS[row.metric].is_ratio:
            return f"a ratio of {row.estimate:.2f} to"
        if METRICS[row.metric].has_parts:
            return f"{points(row.estimate)} from"
        return f"{points(abs(row.estimate))} {'ahead of' if row.estimate > 0 else 'behind'}"

    rows = sorted(gaps.itertuples(), key=lambda row: -METRICS[row.metric].size(row.estimate))
    return first_few(f"{row.group} ({how_far(row)} {row.reference})" for row in rows)


def _groups_not_judged(gaps: pd.DataFrame) -> str:
    listed = first_few(f"{row.group} ({row.rows:,} rows)" for row in gaps.itertuples())
    return f"Not judged, for their few rows or because their group is unknown: {listed}."


def _groups_beyond_under_faults(cases: pd.DataFrame) -> str:
    listed = first_few(f"{row.judged} under {name_with_rate(row)}" for row in cases.itertuples())
    return f"Shown to go beyond the limit under a tolerated fault: {listed}."


BLINDS = (
    " That can blind the model, and hide its gap. Write the column alike in both, or --hide it if "
    "the model doesn't use it."
)
OTHER_ORIGINAL = (
    " Retraining doesn't explain that, so the result may not hold for your model. Give the audit "
    "the rows, labels, weights and order of columns that it was trained with."
)
EACH_VALUE = " Judge each value with --by {column}."
FORMATS: dict[str, Callable[[Any], str]] = {
    "all": lambda values: listing(values, 50),
    "some": lambda values: listing(values, 6),
    "groups": first_few,
    "faults": _each_fault,
    "gaps": _each_gap,
}
SENTENCES: dict[str, str | Callable[..., str]] = {
    # The table
    "from_the_reader": "{text}",
    "rows_dropped": "{rows:,} row(s) lack a target or protected value. No model learns from them.",
    "rows_in_neither_group": (
        "{rows:,} row(s) lack a target or protected value, or are in neither group. No model "
        "learns from them."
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
    "edited_labels": (
        "These rows were edited by a guided search, so the audit scores the model against the "
        "edited labels, which flatters it. Audit the original rows with repair='guided', or give "
        "untouched rows as test=."
    ),
    "cut_into_bands": (
        "The numbers of {column!r} are judged in the bands {bands:all}. A band may hide a value "
        "that fares badly. Set others with --bands, or judge each value with --categorical."
    ),
    "group_unknown": "{rows:,} row(s) have no value of {column!r}, so any group may have them.",
    "people_repeat": (
        "Column {column!r} seems to number people, and some have several rows. Those rows aren't "
        "independent, so keep them together with --split-by {column}."
    ),
    "near_copies": (
        "About {share:.0%} of the tested rows have a near copy, as with several rows of one person "
        "or synthetic rows. A model that remembers them looks fairer than it is. Keep one row of "
        "each, or name a column that ties them together with --split-by."
    ),
    # Rows with a blank
    "rows_unscored": "The model can't decide on {rows:,} row(s) that lack a label or a group.",
    "rows_undecided": "{rows:,} row(s) have no decision in {column!r}.",
    "unknown_rows_matter": (
        "Rows with a blank cell could take these past the limit: {groups:groups}. Fill in their "
        "group, label, decision or --where cell. If a text such as NA is a value, name it with "
        "--not-missing. Only the parity gap and the ratio need no labels."
    ),
    "unknown_group_apart": (
        "The rows without a group may be one that is beyond the limit: {gaps:gaps}. Fill in their "
        "group. If a text such as NA is a value, name it with --not-missing."
    ),
    # Recorded decisions
    "refusals_pooled": (
        "{values.size} values of {column!r} count as refusals: {values:some}. If some are no "
        "decision, as a withdrawn application isn't, leave them out with --where."
    ),
    "top_of_a_part": (
        "--top has ranked only the rows that --unprivileged or --where have kept. If all rows "
        "compete for the same places, give the lowest accepted score as --threshold instead. If "
        "these compete alone, audit a table that has no others."
    ),
    "scores_are_bounds": (
        "Some cells of {column!r} give only a bound, such as <600, and were read as that number. "
        "They may lie on the wrong side of the cut. Give them a number."
    ),
    "accepted_fare_worse": (
        "The label is favourable for {accepted:.0%} of the accepted rows, and for {refused:.0%} of "
        "the refused ones. Check that the acceptances are named the right way round: --threshold "
        "and --top accept the high scores."
    ),
    # The test set
    "on_the_test_file": "In the test set: {text}",
    "tested_on_the_latest": (
        "The test set is the {rows:,} latest rows by {column!r}, from {ends[2]} to {ends[3]}. The "
        "training rows run from {ends[0]} to {ends[1]}. The model doesn't get that column."
    ),
    "blanks_differ": (
        "For {group}, {column!r} is blank in {new:.0%} of the test rows and in {old:.0%} of the "
        "training rows." + BLINDS
    ),
    "numbers_differ": (
        "For {group}, the numbers in {column!r} are spread quite differently in the test rows "
        "({new[0]:g} to {new[1]:g}) and in the training rows ({old[0]:g} to {old[1]:g}), as with "
        "another unit." + BLINDS
    ),
    "shares_differ": (
        "For {group}, {column!r} is {value:all} in {new:.0%} of the test rows and in {old:.0%} of "
        "the training rows, as with another coding." + BLINDS
    ),
    "worse_on_the_test_set": (
        "For {group}, the balanced accuracy is {new:.0%} on the test rows, and {old:.0%} on "
        "held-out training rows. Something may have blinded the model, which hides its gap. Write "
        "the columns and the labels alike in both, or train on rows like the test rows."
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
    # The model and its fits
    "not_repeatable": (
        "Two fits of the model with one seed differ, so this audit can't be repeated exactly. Draw "
        "its random numbers from a `random_state`."
    ),
    "ignores_labels": (
        "The model ignores the training labels, so no fault in them can move it. If it is meant to "
        "learn from them, it isn't being retrained."
    ),
    "ignores_its_data": (
        "The model ignores its training data, or a part of it does. If it was trained on the test "
        "rows before, its scores here are too good. Rows that it has never seen belong in --test."
    ),
    "text_columns_lost": (
        "The model makes no use of the text column(s) {columns:all}. It gets them as categories, "
        "and would use them as plain text, so it probably selects columns by dtype. To keep them, "
        "pass plain_text=True or --plain-text."
    ),
    "columns_unknown_to_the_model": (
        "The model wasn't trained on {columns:all}, so its copies don't get them."
    ),
    "trained_columns_hidden": (
        "The model was trained on {columns:all}, which this audit hides. So the result is that of "
        "another model. If you mean to train it without them, pass it untrained."
    ),
    "original_has_another_gap": _original_has_another_gap,
    "original_decides_otherwise": (
        "Your trained model and the audit's copy of it decide differently on {share:.0%} of the "
        "test rows, where retrained copies do so on about {usual:.0%}." + OTHER_ORIGINAL
    ),
    "own_weights_drawn": (
        "In a trial, weights didn't reach every classifier in the model. So the audit trains it on "
        "rows drawn in proportion to the weights, which may not be how you train it. With "
        "scikit-learn's metadata routing, a wrapper can hand weights on."
    ),
    "repair_weights_drawn": (
        "In a trial, weights didn't reach every classifier in the model. So where a repair gives "
        "weights, rows are drawn in their proportion. Train your own model so too."
    ),
    "other_labels_taught": (
        "The model is not taught your labels {own:some}, but {yes} for {favourable:some} and {no} "
        "for the rest. Check any setting that refers to a class, such as a class weight."
    ),
    "groups_given": (
        "As sensitive_features, the model gets each row's group by {columns:all}, as --by says. If "
        "yours gets another column, the result is not that of your model."
    ),
    "values_unknown_to_the_model": (
        "An encoder in the model knows other values of {columns:all} than it gets, so it may be "
        "blind to them. fairmut reads a file in its own way: it trims spaces, keeps leading zeros "
        "and takes ? for a blank. Read the table as you did for training, and pass it as a Dataset."
    ),
    "order_assumed": (
        "The model doesn't know the names of its columns, so it gets them in the table's order: "
        "{columns:all}. If it was trained on another, reorder the table."
    ),
    "two_sides_given": (
        "As sensitive_features, the model gets only whether a row is privileged, and not its value "
        "of {column!r}. To give it the real groups, add --by."
    ),
    "columns_struck": _columns_struck,
    "option_idle": "{flag} has no effect, since {reason}.",
    "fault_left_out": "Left out {fault}: the model has no column that suits it.",
    "idle_mutants": "{count} mutant(s) touch no row at their rate, so nothing is known of them.",
    "out_of_time": (
        "The time ran out. The baseline has {repeats} of its {planned} repeats, and {cut_short} of "
        "{mutants} mutants would have had more. With --out, a rerun goes on from here."
    ),
    "stale_fits": (
        "The folder holds fits that the model or an operator no longer gives when it is retrained. "
        "They are kept, and not used."
    ),
    "fits_reused": "{fits:,} fits come from an earlier run into the same folder.",
    "training_warned": 'Training warned {count:,} time(s): "{text}"',
    # Ways in which a small gap can mislead
    "rare_decision": _rare_decision,
    "stuck_group": (
        "The group {group} is {how_often} selected, so a fault has to be large before its rate can "
        "move at all. A gap that stays put for that reason is not robust."
    ),
    "pooled_gaps_cancel": "A side pools values whose gaps cancel: {gaps:gaps}." + EACH_VALUE,
    # Wrong labels
    "tolerated_past_the_tipping_point": (
        "The gate is to tolerate {rate:.1%} of wrong labels, but {tipping.share:.1%} among the "
        "scored {tipping.group} could take the gap past the limit. Faults are planted in the "
        "training rows alone, and real ones are in all rows. Measure them with --recheck."
    ),
    "left_blank": (
        "{rows:,} of the {of:,} rows to recheck were left blank. If their labels are wrong more "
        "often than the others, the true scores are off. Fill them in."
    ),
    "answers_unrelated": (
        "The rechecked labels bear no relation to the recorded ones. Of {rows} answers from row "
        "{first:,} on, {shares[0]:.0%} are favourable where the record is, and {shares[1]:.0%} "
        "where it isn't. Check that each answer stands in its own row. If they do, audit a table "
        "that has the true labels."
    ),
    "effects_by_recorded_labels": (
        "Some labels proved wrong, and the tolerated faults' effects are measured against the "
        "recorded ones. On the true gap they may be larger. Correct the labels in the table, or "
        "leave out --tolerate."
    ),
    "pooled_by_recorded_labels": (
        "Some labels proved wrong, and a side pools several values of {column!r}. By the true "
        "labels, one of them may be beyond the limit. Judge each with --by."
    ),
    "recheck_more": (
        "About {more:,} more rechecked rows would settle the gate, if they prove wrong as often as "
        "these. --recheck {total} enlarges the sample by that many."
    ),
    "recheck_cannot_settle": (
        "If further labels prove wrong as often as these, even rechecking all of them would not "
        "settle the gate. The true gap is too near the limit for this many rows."
    ),
    # The gate
    "one_class": "The model predicts one class for every row, on some or all splits.",
    "one_decision": "Every row has the same decision, which closes any gap. Check who is accepted.",
    "gap_undefined": "The {metric} is undefined: a rate has no rows under it.",
    "gap_beyond": _gap_beyond,
    "gap_unproven": _gap_unproven,
    "faults_not_withstood": "Not shown to stay within the limit: {mutants:faults}.",
    "faults_unproven": (
        "With the rows' own sampling error added, it is not proven that the limit holds under "
        "{mutants:faults}. More rows would settle it."
    ),
    "groups_beyond": "Shown to be beyond the limit: {gaps:gaps}.",
    "groups_probably_beyond": "Probably beyond the limit: {gaps:gaps}.",
    "pooled_beyond": "Pooled with others, but shown to be beyond the limit: {gaps:gaps}."
    + EACH_VALUE,
    "pooled_suspect": "Pooled with others, and probably beyond the limit: {gaps:gaps}."
    + EACH_VALUE,
    "groups_not_judged": _groups_not_judged,
    "no_group_judged": "No group has as many rows as --min-rows asks for. Lower it.",
    "groups_beyond_under_faults": _groups_beyond_under_faults,
    "groups_unproven": "Not shown within the limit or beyond it: {groups:groups}. Bring more rows.",
    "groups_too_small": "Too small to judge: {groups:groups}. Bring more rows, or set --min-rows.",
    "groups_unproven_under_faults": (
        "Not shown to stay within the limit under the tolerated faults: {groups:groups}. Bring "
        "more rows."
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
