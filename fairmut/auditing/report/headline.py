"""The top of a report: did it pass, who is worse off, and what could change that?

These sentences have the groups' labels, for `people.Words` to put into words.
"""

import math
from collections.abc import Callable
from typing import Any

import pandas as pd

from fairmut.auditing.criteria import RATIO
from fairmut.auditing.faults import DEFAULT, NAMED
from fairmut.auditing.judge.breaking_points import moves_a_gap
from fairmut.auditing.judge.gaps import NOT_JUDGED, PROBABLY_BEYOND, SMALL
from fairmut.auditing.judge.limits import BEYOND
from fairmut.auditing.report import fault_verdicts, plots, sentences
from fairmut.auditing.report.notation import (
    counted,
    first_few,
    name_of,
    name_with_rate,
    percent,
    points,
    size_of,
)
from fairmut.auditing.report.people import capitalised
from fairmut.auditing.tables import AuditTables
from fairmut.findings import Finding
from fairmut.metrics import FN, FP, METRICS, TN, TP, Rate

AMONG = [
    (TP + FN, "where the {labels} outcome is “{favourable}”, that is predicted for {own}"),
    (FP + TN, "where the {labels} outcome isn't “{favourable}”, that is predicted for {own}"),
    (TP + FP, "{own} of their acceptances are right"),
    (TN + FN, "{own} of their refusals are right"),
]
"""How to say a rate, by the cells of the confusion matrix that it is taken among."""


def outcome(result: AuditTables) -> str:
    if result.passed is None:
        return "Measured"
    if result.objections:
        return "Failed"
    return "Passed" if result.proven else "Not proven"


def opening(result: AuditTables) -> list[str]:
    """The outcome with its reason, who is worse off, and what could change that."""
    risks = _on_the_faults(result), _on_unknown_rows(result), _on_the_labels(result)
    could_change = " ".join(filter(None, risks))
    paragraphs = [f"{outcome(result)}. {_reason(result)}", _worse_off(result), could_change]
    return list(filter(None, paragraphs))


def reasons(result: AuditTables) -> list[Finding]:
    """All that stands against a proven pass, the gravest first."""
    against = (own for own in result._findings if own.severity != "note")
    return sorted(against, key=lambda own: (own.severity != "objection", own.kind not in SHORT))


# Did it pass?


def _reason(result: AuditTables) -> str:
    against = reasons(result)
    if result.passed is None:
        warning = f" {_briefly(result, against[0])}" if against else ""
        return f"No limit was set, so nothing passes or fails.{warning}"
    if not against:
        return _what_holds(result)
    return _briefly(result, against[0])


def _what_holds(result: AuditTables) -> str:
    settings = result.settings
    held = []
    if settings["limit"] is not None:
        held.append(f"the gap is shown to be within {limit_of(result)}")
    if settings["min_ratio"] is not None:
        held.append(
            f"the ratio of selection rates is shown to be {settings['min_ratio']:g} or more"
        )
    aside = result.gaps.loc[result.gaps["status"] == NOT_JUDGED, "group"]
    said = capitalised(" and ".join(held))
    if settings["by"]:
        judged = len(result.gaps) - len(aside)
        said += f" for {'the one group' if judged == 1 else f'all {judged} groups'} judged"
    if settings["tolerate"] is not None:
        faults = result.breaking_points
        which = name_of(next(faults.itertuples())) if len(faults) == 1 else "each fault tried"
        said += f", also with up to {percent(settings['tolerate'])} of {which} in the training rows"
    if len(aside):
        said += f". Not judged: {first_few(aside, 3)}"
    if result._pools_values:
        said += f". Single values of {settings['protected']!r} were not judged"
    return f"{said}."


def limit_of(result: AuditTables) -> str:
    limit = result.settings["limit"]
    if limit is None:
        return f"the minimum ratio of {result.settings['min_ratio']:g}"
    if result.settings["metric"] == RATIO:
        return f"the minimum ratio of {1 - limit:.3g}"
    return f"the limit of {100 * limit:g} points"


def _briefly(result: AuditTables, finding: Finding) -> str:
    if finding.kind in SHORT:
        return SHORT[finding.kind](result, **finding.facts)
    (text,) = sentences.of([finding])
    return f"{text.split('. ')[0].rstrip('.')}."


def _groups_beyond(result: AuditTables, gaps: pd.DataFrame) -> str:
    judged = int((result.gaps["status"] != NOT_JUDGED).sum())
    has = "has" if len(gaps) == 1 else "have"
    probably = "probably " if (gaps["status"] == PROBABLY_BEYOND).all() else ""
    has_two_limits = None not in (result.settings["limit"], result.settings["min_ratio"])
    limit = "a limit" if has_two_limits else limit_of(result)

    # Name a group that is behind, if there is one, and else say that it is ahead.
    behind = gaps[gaps["estimate"] < [METRICS[name].fair for name in gaps["metric"]]]
    among = (behind if len(behind) else gaps).to_dict("records")
    row = max(among, key=lambda own: METRICS[own["metric"]].size(own["estimate"]))
    metric = METRICS[row["metric"]]
    ahead = "" if len(behind) or metric.has_parts else f", who are ahead of {row['reference']}"
    which = f"{':' if len(gaps) == 1 else ', among them'} {row['group']}{ahead}"
    if 0 < len(behind) < len(gaps):
        which = (
            f": {len(gaps) - len(behind)} ahead and {len(behind)} behind, such as {row['group']}"
        )
    return f"{len(gaps)} of {counted(judged, 'group')} {probably}{has} a gap beyond {limit}{which}."


def _between(result: AuditTables, limit: Any, gap: float) -> str:
    size = METRICS[limit.metric].size(gap)
    between = "between {} and {}".format(*result._sides)
    if METRICS[limit.metric].is_ratio:
        return f"The ratio {between} is {1 - size:.2f}, against a minimum of {1 - limit.most:.3g}"
    # With too few digits, a gap that is just beyond the limit would seem to equal it.
    digits = 0 if abs(size - limit.most) > 0.01 else 1
    return f"The gap {between} is {points(size, digits)}, against a limit of {100 * limit.most:g}"


def _gap_beyond(result: AuditTables, limit: Any, gap: float, sides: Any) -> str:
    return f"{_between(result, limit, gap)}."


def _gap_unproven(result: AuditTables, limit: Any, gap: Any, meets: bool, sides: Any) -> str:
    return f"{_between(result, limit, gap.estimate)}, but it may truly lie on either side of that."


def _fails_under(result: AuditTables, mutants: pd.DataFrame) -> str:
    return f"The limit is not shown to hold with {_planted(next(mutants.itertuples()))}."


def _group_fails_under(result: AuditTables, cases: pd.DataFrame) -> str:
    first = next(cases.itertuples())
    return f"With {_planted(first)}, {first.judged} go beyond the limit."


def _planted(row: Any) -> str:
    rate = "" if pd.isna(row.rate) else f"{percent(row.rate)} of "
    return f"{rate}{name_of(row)} in the training rows"


def _groups_unproven(result: AuditTables, groups: pd.Series) -> str:
    whom = groups.iloc[0] if len(groups) == 1 else f"{len(groups)} groups"
    return f"For {whom}, there are too few rows to show that {limit_of(result)} is met."


def _groups_unproven_under_faults(result: AuditTables, groups: pd.Series) -> str:
    return f"{_groups_unproven(result, groups)[:-1]} under the tolerated faults."


SHORT: dict[str, Callable[..., str]] = {
    "groups_beyond": _groups_beyond,
    "groups_probably_beyond": _groups_beyond,
    "gap_beyond": _gap_beyond,
    "gap_unproven": _gap_unproven,
    "faults_not_withstood": _fails_under,
    "faults_unproven": _fails_under,
    "groups_beyond_under_faults": _group_fails_under,
    "groups_unproven": _groups_unproven,
    "groups_too_small": _groups_unproven,
    "groups_unproven_under_faults": _groups_unproven_under_faults,
}
"""The gate's own findings, in one sentence that names no more than one group or fault."""


# Who is worse off?


def _worse_off(result: AuditTables) -> str:
    gaps = result._gated
    metric = METRICS[gaps["metric"].iloc[0]]
    if gaps["estimate"].isna().all():
        return f"The {metric.title} is undefined here, so nobody can be compared."
    gaps = plots.judged(result)
    if gaps.empty:
        return "No group has enough rows to say who is worse off."
    if metric.has_parts:
        row = gaps.loc[gaps["estimate"].idxmax()]
        return (
            f"Errors differ most between {row['group']} and {row['reference']}: by "
            f"{points(row['estimate'])}, in wrong refusals or in wrong acceptances."
        )

    # A sure gap comes first. If only groups that are ahead have one, their reference is behind.
    below, above = gaps[gaps["high"] < metric.fair], gaps[gaps["low"] > metric.fair]
    is_sure = bool(len(below) or len(above))
    among = below if len(below) else above if is_sure else gaps
    row = among.loc[metric.size(among["estimate"]).idxmax()]
    sides = [(row["rate"], row["group"]), (row["reference_rate"], row["reference"])]
    (low_rate, behind), (high_rate, ahead) = sorted(sides)
    rates = f"{_rate(result, metric.rates[0], low_rate)}, against {high_rate:.0%} for {ahead}"
    if not is_sure:
        return f"{behind} may be behind, but that could be chance: {rates}."
    fare = "are furthest behind" if len(gaps) > 1 else "are behind"
    if metric.rates[0].among_decisions:
        fare = "are judged wrongly more often"
    return f"{behind} {fare}: {rates}."


def _rate(result: AuditTables, rate: Rate, value: float) -> str:
    settings = result.settings
    labels = "true" if settings["rechecked"] else "recorded"
    for cells, words in AMONG:
        if (cells == rate.among).all():
            return words.format(labels=labels, own=f"{value:.0%}", favourable=result._favourable)
    if settings["decisions"] is not None:
        return f"{value:.0%} are accepted"
    return f"the model predicts “{result._favourable}” for {value:.0%}"


# What could change that?


def _on_the_faults(result: AuditTables) -> str:
    if result.settings["decisions"] is not None:
        return ""
    found = fault_verdicts.ranked(result)
    if not found:
        return "We didn't test what flaws in the training data would do."
    moving = [own for own in found if moves_a_gap(own)]
    unsettled = sum(fault_verdicts.is_unsettled(result, own) for own in found)
    usual = len(set(DEFAULT) & {own.fault for own in found})
    tried = f"{usual} of the {len(DEFAULT)} usual faults".replace(f"{len(DEFAULT)} of the", "all")
    if usual < len(found):
        tried += f" and {counted(len(found) - usual, 'other')}"

    said = f"None is shown to move a gap by over {100 * result.settings['margin']:g} points"
    if moving:
        others = f", and {len(moving) - 1} more would move one too" if len(moving) > 1 else ""
        said = f"{capitalised(_would_do(result, moving[0]))}{others}"
    rest = f"; {counted(unsettled, 'fault')} could not be settled" if unsettled else ""
    return f"We simulated {tried}, or flaws, of training data. {said}{rest}."


def _would_do(result: AuditTables, point: Any) -> str:
    metric = result.settings["metric"]
    if point.verdict != "fragile":
        size = size_of(point.hardest_effect, metric)
        return f"{name_of(point)} would move the gap of {point.hardest_hit} by up to {size}"
    verb = {"widens": "widen", "hides": "narrow"}.get(point.direction, "move")
    fault = name_with_rate(point)
    if point.fault in NAMED:
        fault += f" ({_meaning(result, point.fault)})"
    whose = f"the gap of {result._sides[0]}" if result.settings["by"] else "the gap"
    return f"{fault} would {verb} {whose} by {size_of(point.effect, metric)}"


def _meaning(result: AuditTables, fault: str) -> str:
    """With the two sides by name, unless the fault was aimed at others."""
    unprivileged, privileged = result._sides
    struck = "the aimed group" if result.settings["aim"] else unprivileged
    meaning = result.meanings[fault].replace("the unprivileged group", struck)
    return meaning.replace("the privileged group", privileged)


def _on_unknown_rows(result: AuditTables) -> str:
    gaps = result._gated[~result._gated["status"].isin(SMALL)]
    shift = pd.concat([gaps["most"] - gaps["estimate"], gaps["estimate"] - gaps["least"]]).max()
    if not shift > 0.005:
        return ""
    is_ratio = METRICS[gaps["metric"].iloc[0]].is_ratio
    far = f"a ratio by up to {shift:.2f}" if is_ratio else f"a gap by up to {points(shift)}"
    return f"Filling in the blank cells could move {far}."


def without_labels(result: AuditTables) -> str:
    """For a gap that doesn't rest on them."""
    metric = METRICS[result.settings["metric"]]
    if metric.rests_on_labels or result.settings["target"] is None:
        return ""
    return (
        f"The scored rows' labels play no part in the {metric.title}, though training labels do."
        if result.fits
        else f"The labels play no part in the {metric.title}."
    )


def _on_the_labels(result: AuditTables) -> str:
    name = result.settings["metric"]
    metric = METRICS[name]
    if result.settings["target"] is None:
        return ""
    if (found := result.wrong_labels) is not None:
        wrong, rechecked = found[["wrong", "rechecked"]].sum()
        said = f"Of {rechecked:,} rechecked labels (recorded outcomes), {wrong:,} proved wrong"
        recorded, true = (
            own.at[name, "estimate"] for own in (result.baseline, result._best_scores)
        )
        if not (metric.rests_on_labels and wrong) or math.isnan(true):
            return f"{said}."
        recorded, true = (points(own, signed=True) for own in (recorded, true))
        return (
            f"{said}. From them we estimate a true gap of {true}, against {recorded} as recorded."
        )
    if not ((tipping := result._tipping) and tipping.share):
        return ""
    tips = "take a gap past the limit"
    if result.settings["limit"] is None:
        tips = f"move a gap by {100 * result.settings['margin']:g} points"
    share = f"{100 * tipping.share:.2g}%"
    return (
        f"Wrong labels for just {tipping.people:,} ({share}) of the {tipping.group} could {tips}."
    )


def has_a_wide_gap(result: AuditTables) -> pd.Series:
    """For each row of the gated gaps."""
    return result._gated["status"].isin([BEYOND, PROBABLY_BEYOND])
