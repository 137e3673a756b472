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


class Step(NamedTuple):
    text: str
    command: str | None = None


def steps(result: AuditTables) -> list[Step]:
    """The most pressing first."""
    facts = {own.kind: own.facts for own in result._findings}
    advisers = [_on_a_sample, _on_time, _on_doubts, _on_relabel, _on_the_gap]
    advisers += [_on_the_groups, _on_the_labels, _on_the_rest]
    return [step for advise in advisers for step in advise(result, facts, result._invocation)]


def _on_a_sample(result: AuditTables, facts: dict[str, Any], call: Invocation) -> Iterator[Step]:
    if not (drawn := result._drawn):
        return
    text = (
        f"Have the column {drawn.column} of {drawn.path} filled in with {drawn.labels}, and hand "
        "the file back."
    )
    if drawn.training_rows is not None:
        text += f" Only its {drawn.training_rows:,} training rows can teach the repair relabel."
    yield Step(text, call.changed(recheck=None, rechecked=drawn.path))


def _on_relabel(result: AuditTables, facts: dict[str, Any], call: Invocation) -> Iterator[Step]:
    """A gap that they have made should be undone, and not covered up."""
    if _can_relabel(result, call):
        yield Step(
            "Retrain with the likely wrong labels corrected.", call.changed(repair="relabel")
        )


def _can_relabel(result: AuditTables, call: Invocation) -> bool:
    has_wrong_labels = result.wrong_labels is not None and result.wrong_labels["wrong"].any()
    return bool(has_wrong_labels and result.fits and not call.has("repair", "relabel"))


def _on_time(result: AuditTables, facts: dict[str, Any], call: Invocation) -> Iterator[Step]:
    if "out_of_time" in facts and (minutes := result.settings["max_minutes"]):
        yield Step("Allow more time.", call.changed(max_minutes=math.ceil(3 * minutes)))


def _on_doubts(result: AuditTables, facts: dict[str, Any], call: Invocation) -> Iterator[Step]:
    """These say how to remove them, and come first since the gap itself may be wrong."""
    have_a_step = {
        *headline.OF_THE_GATE,
        "pooled_beyond",
        "pooled_suspect",
        "pooled_by_recorded_labels",
    }
    have_a_step.add("tolerated_past_the_tipping_point")
    if "unknown_rows_matter" in facts:
        yield Step("Fill in the blank cells that the notes count, and audit again.")
    elif people := facts.get("people_repeat"):
        yield Step("Keep each person's rows together.", call.changed(split_by=people["column"]))
    elif any(own.kind not in have_a_step for own in headline.reasons(result)):
        yield Step("Clear up the doubts that are listed below, and audit again.")


def _on_the_gap(result: AuditTables, facts: dict[str, Any], call: Invocation) -> Iterator[Step]:
    settings = result.settings
    is_wide = result.passed is None and headline.has_a_wide_gap(result).any()
    of_groups = bool(settings["by"] and (is_wide or ON_THE_GROUPS & set(facts)))
    if not (is_wide or of_groups or ON_THE_SIDES & set(facts)):
        return
    if settings["decisions"] is not None:
        yield Step(
            "Find out how these decisions were made. The table shows the gap, not its cause."
        )
        return

    if len(small := headline.only_small_groups(result)) and not ON_THE_SIDES & set(facts):
        text = "Bring more rows of those small groups. Or set them aside, and say so."
        yield Step(text, call.changed(min_rows=int(small["rows"].max()) + 1))
        return
    if _can_relabel(result, call):
        return
    if settings["metric"] not in SELECTION_GAPS:
        yield Step("Try another model or threshold. No repair can aim at this gap.")
        return

    repair, gap = ("group_weights", "each group's gap") if of_groups else ("weights", "the gap")
    other = METRICS[headline.other_gap(result) or "spd"].title
    text = (
        f"Reweight the training rows to close {gap}. That costs accuracy, and may open the {other}."
    )
    if call.has("repair", repair) or (repair == "weights" and call.has("repair", "group_weights")):
        tried = settings["repair"] == repair or not call.is_a_comparison
        instead = "Try another model, or other columns: the repair isn't enough."
        yield Step(instead if tried else f"See the candidate that has the repair {repair}.")
        return
    changes: dict[str, Any] = dict(repair=repair)
    if of_groups and "gap_beyond" in facts and settings["protected"] not in settings["by"]:
        changes["by"] = [*settings["by"], settings["protected"]]
    yield Step(text, call.changed(**changes))


def _on_the_groups(result: AuditTables, facts: dict[str, Any], call: Invocation) -> Iterator[Step]:
    settings = result.settings
    if result._pools_values:
        text = f"Check each value of {settings['protected']!r} separately."
        yield Step(text, call.changed(by=[*settings["by"], settings["protected"]]))
    if result.objections:
        return
    gaps = result._gated
    fewest = gaps.loc[gaps["status"] == TOO_SMALL, "rows"].max() + 1
    leaves_the_rest = (gaps.loc[~gaps["status"].isin(SMALL), "rows"] >= fewest).all()
    can_set_aside = leaves_the_rest and (gaps["rows"] >= fewest).any() and not call.has("min_rows")
    if "groups_too_small" in facts and can_set_aside:
        text = "Bring more rows of the smallest groups, or set them aside by name."
        yield Step(text, call.changed(min_rows=int(fewest)))
    elif SHORT_OF_ROWS & set(facts) and "recheck_more" not in facts:
        yield Step("Bring more rows, since these are too few to settle it.")


def _on_the_labels(result: AuditTables, facts: dict[str, Any], call: Invocation) -> Iterator[Step]:
    if (more := facts.get("recheck_more")) and not result._drawn:
        text = f"Have about {more['more']:,} more labels rechecked."
        yield Step(text, call.drawing(more["total"]))
    found = fault_verdicts.ranked(result)
    labels_move_it = any(own.fault in result._flips_labels and moves_a_gap(own) for own in found)
    if (labels_move_it or result.tipping_point) and not (
        result.settings["rechecked"] or result._drawn
    ):
        text = (
            "Have someone recheck a sample of the recorded outcomes, to learn if they are biased."
        )
        yield Step(text, call.drawing(RECHECKED_ROWS))


def _on_the_rest(result: AuditTables, facts: dict[str, Any], call: Invocation) -> Iterator[Step]:
    settings = result.settings
    if result.passed is None:
        limit = dict(min_ratio=0.8) if settings["metric"] == RATIO else dict(limit=0.1)
        yield Step("Set the limit that you must meet. This is an example.", call.changed(**limit))
    can_learn = settings["decisions"] is None and "ignores_its_data" not in facts
    if result.passed and can_learn and set(DEFAULT) - set(settings["faults"]):
        yield Step("Try all the usual faults.", call.changed(faults=None, rates=None))
