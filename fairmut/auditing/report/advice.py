"""What to do next. Where a command can help with this very result, the step has it."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from fairmut.auditing.criteria import RATIO
from fairmut.auditing.faults import DEFAULT
from fairmut.auditing.invocation import Invocation
from fairmut.auditing.judge.breaking_points import moves_a_gap
from fairmut.auditing.judge.gaps import SMALL, TOO_SMALL
from fairmut.auditing.report import fault_verdicts, headline
from fairmut.auditing.tables import AuditTables
from fairmut.metrics import METRICS, SELECTION_GAPS

RECHECKED_ROWS = 400
ON_THE_SIDES = {"gap_beyond", "faults_not_withstood"}
ON_THE_GROUPS = {"groups_beyond", "groups_probably_beyond", "groups_beyond_under_faults"}
SHORT_OF_ROWS = {"gap_unproven", "groups_unproven", "faults_unproven", "groups_too_small"}
POOLED = {"pooled_beyond", "pooled_suspect", "pooled_under_faults", "pooled_by_recorded_labels"}
HAVE_A_STEP = {*headline.OF_THE_GATE, *POOLED, "tolerated_past_the_tipping_point"}


class Step(NamedTuple):
    text: str
    command: str | None = None


def steps(result: AuditTables) -> list[Step]:
    """The most pressing first."""
    facts = {own.kind: own.facts for own in result._findings}
    advisers = [_on_doubts, _on_the_gap, _on_the_groups, _on_the_labels, _on_the_rest]
    return [step for advise in advisers for step in advise(result, facts, result._invocation)]


def _on_doubts(result: AuditTables, facts: dict[str, Any], call: Invocation) -> Iterator[Step]:
    """These come first, since the gap itself may be wrong."""
    if drawn := result._drawn:
        text = (
            f"Have the column {drawn.column} of {drawn.path} filled in with {drawn.labels}, and "
            "hand the file back."
        )
        if drawn.training_rows is not None:
            text += f" Only its {drawn.training_rows:,} training rows can teach the repair relabel."
        yield Step(text, call.changed(recheck=None, rechecked=drawn.path))
    if "out_of_time" in facts and (minutes := result.settings["max_minutes"]):
        yield Step("Allow more time.", call.changed(max_minutes=math.ceil(3 * minutes)))

    if "unknown_rows_matter" in facts:
        yield Step("Fill in the blank cells that the notes count, and audit again.")
    elif people := facts.get("people_repeat"):
        yield Step("Keep each person's rows together.", call.changed(split_by=people["column"]))
    elif any(own.kind not in HAVE_A_STEP for own in headline.reasons(result)):
        yield Step("Clear up the doubts that are listed below, and audit again.")


def _on_the_gap(result: AuditTables, facts: dict[str, Any], call: Invocation) -> Iterator[Step]:
    settings = result.settings
    has_wrong_labels = result.wrong_labels is not None and result.wrong_labels["wrong"].any()
    is_wide = result.passed is None and headline.has_a_wide_gap(result).any()
    of_groups = bool(settings["by"] and (is_wide or ON_THE_GROUPS & set(facts)))
    of_sides = bool(ON_THE_SIDES & set(facts))

    if has_wrong_labels and result.fits and not call.has("repair", "relabel"):
        # A gap that they have made should be undone, and not covered up.
        text = "Retrain with the likely wrong labels corrected."
        yield Step(text, call.changed(repair="relabel"))
    elif not (is_wide or of_groups or of_sides):
        return
    elif settings["decisions"] is not None:
        yield Step("Find out how these decisions were made. The table shows no cause of the gap.")
    elif len(small := headline.only_small_groups(result)) and not of_sides:
        text = "Bring more rows of those small groups. Or set them aside, and say so."
        yield Step(text, call.changed(min_rows=int(small["rows"].max()) + 1))
    elif settings["metric"] not in SELECTION_GAPS:
        yield Step("Try another model or threshold. No repair can aim at this gap.")
    else:
        yield _repair(result, call, of_groups=of_groups, of_sides="gap_beyond" in facts)


def _repair(result: AuditTables, call: Invocation, *, of_groups: bool, of_sides: bool) -> Step:
    settings = result.settings
    repair, gap = ("group_weights", "each group's gap") if of_groups else ("weights", "the gap")
    if settings["repair"] in (repair, "group_weights"):
        return Step("Try another model, or other columns: the repair isn't enough.")
    if call.has("repair", repair) or call.has("repair", "group_weights"):  # in a comparison
        return Step("See the candidate that has the tuned weights.")

    changes: dict[str, Any] = dict(repair=repair)
    if of_groups and of_sides and settings["protected"] not in settings["by"]:
        changes["by"] = [*settings["by"], settings["protected"]]
    price = f"costs accuracy, and may open the {METRICS[headline.other_gap(result) or 'spd'].title}"
    text = f"Reweight the training rows to close {gap}. That {price}."
    return Step(text, call.changed(**changes))


def _on_the_groups(result: AuditTables, facts: dict[str, Any], call: Invocation) -> Iterator[Step]:
    settings = result.settings
    if result._pools_values:
        text = f"Check each value of {settings['protected']!r} separately."
        yield Step(text, call.changed(by=[*settings["by"], settings["protected"]]))
    if result.objections or not SHORT_OF_ROWS & set(facts):
        return

    gaps = result._gated
    fewest = gaps.loc[gaps["status"] == TOO_SMALL, "rows"].max() + 1
    leaves_the_rest = gaps.loc[~gaps["status"].isin(SMALL), "rows"].min() >= fewest
    sample = result.wrong_labels
    if leaves_the_rest and not call.has("min_rows"):
        text = "Bring more rows of the smallest groups, or set them aside by name."
        yield Step(text, call.changed(min_rows=int(fewest)))
    elif sample is not None and result.tipping_point is not None and not result._drawn:
        text = "Have twice as many labels rechecked. If the intervals stay wide, bring more rows."
        yield Step(text, call.drawing(2 * int(sample[["rechecked", "blank"]].sum().sum())))
    else:
        yield Step("Bring more rows, since these are too few to settle it.")


def _on_the_labels(result: AuditTables, facts: dict[str, Any], call: Invocation) -> Iterator[Step]:
    found = fault_verdicts.ranked(result)
    labels_move_it = any(own.fault in result._flips_labels and moves_a_gap(own) for own in found)
    has_a_sample = result.settings["rechecked"] or result._drawn
    if (labels_move_it or result.tipping_point) and not has_a_sample:
        text = "Have a sample of the recorded outcomes rechecked, to learn if they are biased."
        yield Step(text, call.drawing(RECHECKED_ROWS))


def _on_the_rest(result: AuditTables, facts: dict[str, Any], call: Invocation) -> Iterator[Step]:
    settings = result.settings
    if result.passed is None:
        limit = dict(min_ratio=0.8) if settings["metric"] == RATIO else dict(limit=0.1)
        yield Step("Set the limit that you must meet. This is an example.", call.changed(**limit))
    can_learn = settings["decisions"] is None and "ignores_its_data" not in facts
    if result.passed and can_learn and set(DEFAULT) - set(settings["faults"]):
        yield Step("Try all the usual faults.", call.changed(faults=None, rates=None))
