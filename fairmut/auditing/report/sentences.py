"""The one wording of each kind of finding in an audit.

A report opens with the first sentence of its gravest finding, so that sentence stands on its own.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import pandas as pd

from fairmut.auditing.criteria import Limit
from fairmut.auditing.report.notation import (
    counted,
    exact_points,
    first_few,
    in_units,
    name_of,
    percent,
    points,
)
from fairmut.auditing.tally import IDENTITY
from fairmut.checks import sentences as on_tables
from fairmut.findings import Finding, Wordings, spell_out
from fairmut.grouping import Pair
from fairmut.intervals import Interval
from fairmut.metrics import METRICS


def write(findings: Iterable[Finding], severity: str | None = None) -> tuple[str, ...]:
    """The texts of these findings, or of those of one severity."""
    return spell_out((own for own in findings if severity in (None, own.severity)), SENTENCES)


def _rare_decision(decision: str, rates: Sequence[float]) -> str:
    return (
        f"Almost nobody is {decision}: {rates[0]:.1%} of the unprivileged and {rates[1]:.1%} of "
        f"the privileged group, a ratio of {min(rates) / max(rates):.2f}. A difference says little "
        "when both rates are so small. Look at the ratio, or gate on selection with --min-ratio."
    )


def _original_has_another_gap(metric: str, group: str, original: float, copy: float) -> str:
    return (
        f"The {METRICS[metric].title} of {group} is {points(original, signed=True)} under your "
        f"trained model, and {points(copy, signed=True)} under its copy.{OTHER_ORIGINAL}"
    )


def limit_of(limit: Limit) -> str:
    if METRICS[limit.metric].is_ratio:
        return f"the minimum ratio of {1 - limit.most:.3g}"
    return f"the limit of {exact_points(limit.most)}"


def _gap_beyond(limit: Limit, gap: float, sides: Pair) -> str:
    size = METRICS[limit.metric].size(gap)
    between = f"between {sides.label} and {sides.reference}"
    if METRICS[limit.metric].is_ratio:
        return f"The ratio {between} is {1 - size:.3f}, against {limit_of(limit)}."
    # With too few digits, a gap that is just beyond the limit would seem to equal it.
    digits = 0 if abs(size - limit.most) > 0.01 else 1
    return f"The gap {between} is {points(size, digits)}, against {limit_of(limit)}."


def _gap_unproven(limit: Limit, gap: Interval, sides: Pair) -> str:
    low, high = (in_units(end, limit.metric, 1) for end in (gap.low, gap.high))
    return (
        f"{_gap_beyond(limit, gap.estimate, sides)[:-1]}, but it may truly lie on either side of "
        f"that. Its 95% interval runs from {low} to {high}, and more rows would settle it."
    )


def _each_gap(gaps: pd.DataFrame) -> str:
    """Rows of `Audit.gaps`, the widest first."""

    def how_far(row: Any) -> str:
        metric = METRICS[row.metric]
        if metric.is_ratio:
            return f"a ratio of {row.estimate:.2f} to"
        if pd.isna(row.estimate):  # one of its parts is
            return f"over {points(row.low)} from"
        way = "ahead of" if metric.lead(row.estimate) > 0 else "behind"
        return f"{points(abs(row.estimate))} {'from' if metric.has_parts else way}"

    rows = sorted(gaps.itertuples(), key=lambda row: -METRICS[row.metric].size(row.estimate))
    return first_few(f"{row.group} ({how_far(row)} {row.reference})" for row in rows)


def _with_gaps(template: str) -> Callable[..., str]:
    """For a finding that lists rows of `Audit.gaps`."""
    return lambda gaps, of=0, **facts: template.format(
        gaps=_each_gap(gaps), count=len(gaps), of=counted(of, "group"), **facts
    )


def _with_groups(template: str) -> Callable[..., str]:
    return lambda groups, **facts: template.format(
        count=counted(len(groups), "group"), all=first_few(groups), **facts
    )


def _under_faults(mutants: pd.DataFrame) -> str:
    """Each fault at the first of its rates."""
    first, *others = map(_planted, mutants.drop_duplicates(IDENTITY).itertuples())
    rest = f" Nor is it with {first_few(others)}." if others else ""
    return f"The limit is not shown to hold with {first} in the training rows.{rest}"


def _groups_beyond_under_faults(cases: pd.DataFrame) -> str:
    first, *others = (f"{row.judged} with {_planted(row)}" for row in cases.itertuples())
    rest = f" So it does for {first_few(others)}." if others else ""
    return f"The limit fails for {first} in the training rows.{rest}"


def _planted(row: Any) -> str:
    return name_of(row) if pd.isna(row.rate) else f"{percent(row.rate)} of {name_of(row)}"


OTHER_ORIGINAL = (
    " Retraining doesn't explain that, so the result may not hold for your model. Give the audit "
    "the rows, labels, weights and order of columns that it was trained with."
)
EACH_VALUE = " Judge each value with --by {column}, and without --bands for it."
SENTENCES: Wordings = {
    **on_tables.SENTENCES,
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
    # Rows with a blank
    "rows_unscored": "The model can't decide on {rows:,} row(s) that lack a label or a group.",
    "rows_undecided": "{rows:,} row(s) have no decision in {column!r}.",
    "unknown_rows_matter": _with_groups(
        "Rows with a blank cell could take these past the limit: {all}. Fill in their "
        "group, label, decision or --where cell. If a text such as NA is a value, name it with "
        "--not-missing. Only the parity gap and the ratio need no labels."
    ),
    "unknown_group_apart": _with_gaps(
        "The rows without a group may be one that is beyond the limit: {gaps}. Fill in their "
        "group. If a text such as NA is a value, name it with --not-missing."
    ),
    # Recorded decisions
    "refusals_pooled": (
        "{values.size} values of {column!r} count as refusals: {values:some}. If some are no "
        "decision, as a withdrawn application isn't, leave them out with --where."
    ),
    "top_of_a_part": (
        "--top has ranked only the rows that --unprivileged, --unfavourable or --where have kept. "
        "If all rows compete for the same places, give the lowest accepted score as --threshold "
        "instead. If these compete alone, audit a table that has no others."
    ),
    "scores_are_bounds": (
        "Some cells of {column!r} give only a bound, such as <600, and were read as that number. "
        "They may lie on the wrong side of the cut. Give them a number."
    ),
    "accepted_fare_worse": (
        "The label is favourable for {accepted:.0%} of the accepted rows, and for {refused:.0%} of "
        "the refused ones. Check that the acceptances are named the right way round: --threshold "
        "and --top accept the high scores, and a trained model must have the table's labels."
    ),
    # The test set
    "on_the_test_file": "In the test set: {text}",
    "tested_on_the_latest": (
        "The test set is the {rows:,} latest rows by {column!r}, from {ends[2]} to {ends[3]}. The "
        "training rows run from {ends[0]} to {ends[1]}. The model doesn't get that column."
    ),
    "worse_on_the_test_set": (
        "For {group}, the balanced accuracy is {new:.0%} on the test rows, and {old:.0%} on "
        "held-out training rows. Something may have blinded the model, which hides its gap. Write "
        "the columns and the labels alike in both, or train on rows like the test rows."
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
    "original_has_another_gap": _original_has_another_gap,
    "original_decides_otherwise": (
        "Your trained model and the audit's copy of it decide differently on {share:.0%} of the "
        "test rows, where retrained copies do so on about {usual:.0%}." + OTHER_ORIGINAL
    ),
    "original_beyond": _with_groups(
        "Unlike its copies, your trained model seems to be beyond the limit for {all}. To judge "
        "it, wrap it in scikit-learn's FrozenEstimator, and give --test and --fault none."
    ),
    "beyond_on_all_rows": _with_groups(
        "Trained on all rows in their order, as it would be saved, the model seems to be beyond "
        "the limit for {all}. Its audited copies get other seeds and fewer rows, shuffled. Shuffle "
        "a sorted table, or give --test, which audits the very model that is saved."
    ),
    "beyond_without_blanks": _with_groups(
        "The blanks in {columns} go with the label, and without them the model seems to be beyond "
        "the limit for {all}. If the outcome has made them, --hide the column. If they mean "
        "something that is known before it, fill them with a value of their own, such as -1."
    ),
    "weights_drawn": (
        "In a trial, weights didn't reach every classifier in the model. So the audit trains it on "
        "rows drawn in proportion to the weights. Train yours so too, or have its wrapper hand "
        "weights on, as with scikit-learn's metadata routing."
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
    "two_sides_given": (
        "As sensitive_features, the model gets only whether a row is privileged, and not its value "
        "of {column!r}. To give it the real groups, add --by."
    ),
    "option_idle": "{flag} has no effect, since {reason}.",
    "worst_case_of_the_sides": (
        "The worst case knows neither --by nor --weights, so other flips may do far more harm. "
        "Leave out --worst-case, and aim a fault at the rows that you fear for."
    ),
    "fault_left_out": "Left out {fault}: the model has no column that suits it.",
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
    # The gate
    "one_class": "The model predicts one class for every row, on some or all splits.",
    "one_decision": "Every row has the same decision, which closes any gap. Check who is accepted.",
    "gap_undefined": "The {metric} is undefined: a rate has no rows under it.",
    "gap_beyond": _gap_beyond,
    "gap_unproven": _gap_unproven,
    "faults_not_withstood": _under_faults,
    "faults_unproven": lambda mutants: (
        f"{_under_faults(mutants)} More rows would settle it, unless its fits differ widely."
    ),
    "groups_beyond": _with_gaps("The gap is beyond the limit for {count} of {of}. See {gaps}."),
    "groups_probably_beyond": _with_gaps(
        "The gap is probably beyond the limit for {count} of {of}. See {gaps}."
    ),
    "pooled_beyond": _with_gaps(
        "Pooled with others, but shown to be beyond the limit: {gaps}." + EACH_VALUE
    ),
    "pooled_suspect": _with_gaps(
        "Pooled with others, and probably beyond the limit: {gaps}." + EACH_VALUE
    ),
    "pooled_under_faults": _with_groups(
        "Pooled with others, and probably beyond the limit under a fault: {all}." + EACH_VALUE
    ),
    "no_group_judged": "No group has as many rows as --min-rows asks for. Lower it.",
    "groups_beyond_under_faults": _groups_beyond_under_faults,
    "groups_unproven": _with_groups(
        "For {count}, there are too few rows to show that the limit is met. Bring more of {all}."
    ),
    "groups_too_small": _with_groups(
        "For {count}, there are too few rows to judge. Set --min-rows, or bring more of {all}."
    ),
    "groups_unproven_under_faults": _with_groups(
        "For {count}, the limit is not shown to hold under faults. Bring more of {all}."
    ),
}
