"""The thesis's claims, each with the test that it is put to. Effects are in points."""

from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np
import pandas as pd
from scipy import stats

from compendium.analysis import chance, learners, published, settings, thesis
from compendium.analysis.names import code, join, name
from compendium.analysis.stored import Stored, remembered
from compendium.analysis.verdicts import ALPHA, NOT_RUN, Bound, Case, Claim, Effect
from fairmut.datasets import CATALOGUE
from fairmut.intervals import Interval
from fairmut.studies import Results
from fairmut.studies.planning import Folder
from fairmut.studies.protocols import blind
from fairmut.studies.protocols.thesis import DATASETS, LEARNERS

STUDIES = ("blind", "redistribution", "noise")
ELSEWHERE = ("german", "acs-income")
"""The sets that the thesis didn't use."""
ROUNDING = 0.5
"""The thesis prints whole points."""
SMALL_LOSS = 1 + ROUNDING
"""Points of accuracy. The most that the thesis's Table 8 loses is printed as 1."""


def of_the_thesis(stored: Stored, results: Folder = None) -> list[Claim]:
    return [
        moves(stored, DATASETS),
        fairer(stored, DATASETS),
        at_no_cost(stored, DATASETS),
        no_common_leader(stored, DATASETS),
        equal_groups(stored, ["adult"]),
        no_gain_on_compas(stored),
        equal_groups(stored, ["bank"]),
        further_columns(stored, "adult"),
        other_settings(stored),
        settings.claim(settings.stored(results)),
    ]


def carried_over(stored: Stored, dataset: str) -> list[Claim]:
    """The same claims on a set that the thesis didn't use, and so names no sizes for."""
    found = [
        moves(stored, [dataset]),
        fairer(stored, [dataset]),
        at_no_cost(stored, [dataset]),
        no_common_leader(stored, [*DATASETS, dataset]),
        equal_groups(stored, [dataset]),
    ]
    if "protected+attributes" in set(stored["redistribution", dataset].protocol["strategy"]):
        found.append(further_columns(stored, dataset))
    return found


def winners(stored: Stored, datasets: Sequence[str] = DATASETS) -> pd.DataFrame:
    found = {d: chance.winners(stored["blind", d], stored["noise", d]) for d in datasets}
    return pd.concat(found, names=["dataset"])


def real_gains(found: pd.DataFrame) -> str:
    """Where in a table of `winners` the gains lie that beat chance and survive a new split."""
    real = found[chance.is_real(found)]
    lines = []
    for dataset, rows in found.groupby("dataset", sort=False):
        passing = rows[chance.is_real(rows)]
        columns = map(code, dict.fromkeys(passing["column"]))
        how = f", by mutating {join(columns)}" if len(passing) else ""
        lines.append(f"- On {name(dataset)}, {len(passing)} of {len(rows)} pass both tests{how}.")
    if len(real):
        lines.append(
            f"\nSo {len(real)} of {len(found)} gains are real, and **{on_protected(real)} of those "
            "come from changing the protected column itself**. That blurs the groups, which is "
            "closer to redistribution than to a blind change."
        )
    return "\n".join(lines)


def on_the_best_changes(stored: Stored, dataset: str) -> str:
    """Which of its two tests the thesis's central claim passes on one data set."""
    found = winners(stored, [dataset])
    if found.empty:
        return ""
    lasting = found[found["low_corrected"] > 0]
    said = f"Of the {len(found)} best random changes, {len(lasting)} keep a gain on fresh splits."
    if len(lasting):
        said += (
            f" Of those, {on_protected(lasting)} alter the protected column itself, and "
            f"{lasting['beyond_chance'].sum()} also beat the best of as many placebos."
        )
    return f"{said} So the thesis's central claim **{fairer(stored, [dataset]).verdict}** here."


def on_protected(found: pd.DataFrame) -> int:
    """How many rows of a table of `winners` mutate their data set's protected column."""
    sets = found.index.get_level_values("dataset")
    return int((found["column"] == [CATALOGUE[dataset].protected for dataset in sets]).sum())


def moves(stored: Stored, datasets: Sequence[str]) -> Claim:
    """The effect is the percentage by which the mutants' deviation exceeds the placebos'."""
    cases = {}
    for label, (dataset, learner, gap) in _cases(datasets).items():
        ratio = NOT_RUN
        if (dataset, learner, gap) in winners(stored, [dataset]).index:
            mutants = stored["blind", dataset].of(learner=learner).table.query("rate > 0")
            placebos = stored["noise", dataset].of(learner=learner, experiment="placebo").table
            ratio = _ratio_of_deviations(mutants[gap], placebos[gap])
        cases[label] = Effect(Interval(*(100 * (end - 1) for end in ratio)))
    text = "Small random changes to the training data move the gaps more than placebos do"
    return Claim("RQ1.1", text, cases)


def fairer(stored: Stored, datasets: Sequence[str]) -> Claim:
    beyond_chance = winners(stored, datasets)["beyond_chance"]
    cases = {}
    for label, (dataset, learner, gap) in _cases(datasets).items():
        cases[label] = Effect(
            chance.over_splits(_best_again(stored, dataset, learner, gap)["gain"]),
            claimed=_published_gain(8, dataset, learner, gap),
            rounding=ROUNDING,
            beats_chance=bool(beyond_chance.get((dataset, learner, gap), False)),
        )
    return Claim("RQ1.1", "The best of those changes make a model fairer", cases)


def at_no_cost(stored: Stored, datasets: Sequence[str]) -> Claim:
    cases = {
        label: Bound(chance.over_splits(_best_again(stored, *key)["accuracy_lost"]), SMALL_LOSS)
        for label, key in _cases(datasets).items()
    }
    return Claim("RQ1.1", f"The best changes cost at most {SMALL_LOSS} points of accuracy", cases)


def no_common_leader(stored: Stored, datasets: Sequence[str]) -> Claim:
    cases = {}
    for gap in thesis.GAPS:
        gains = {
            dataset: pd.DataFrame(
                {key: _best_again(stored, dataset, key, gap)["gain"] for key in LEARNERS}
            )
            for dataset in datasets
        }
        claimed = None
        if all(map(published.in_thesis, datasets)):
            theirs = pd.DataFrame(
                {key: [_published_gain(8, d, key, gap) for d in datasets] for key in LEARNERS}
            )
            claimed = theirs.rsub(theirs.max(axis="columns"), axis="index").max().min()
        # A difference of two printed gains is rounded twice.
        cases[name(gap)] = Effect(least_defeat(gains), claimed, rounding=2 * ROUNDING)
    return Claim("RQ1.2", "No learner is the most sensitive on every data set", cases)


def least_defeat(gains: Mapping[str, pd.DataFrame]) -> Interval:
    """By how much even the best learner is beaten on some data set.

    `gains` has a table for each set, with a row per split and a column per learner. The result is
    above 0 if every learner is beaten somewhere, and below 0 if one leads everywhere. Among equal
    learners, chance alone makes different ones lead, so a defeat has to be shown by an interval.
    """
    if any(table.empty or table.isna().any(axis=None) for table in gains.values()):
        return NOT_RUN
    worst_defeats = []
    for learner in next(iter(gains.values())):
        rivals = [(table, key) for table in gains.values() for key in table if key != learner]
        # Any one of these comparisons could show a defeat, so they share the error (Bonferroni).
        alpha = ALPHA / len(rivals)
        defeats = []
        for table, rival in rivals:
            mean, low, high = chance.over_splits(table[rival] - table[learner], alpha)
            # A rival that merely does less harm has not gained more.
            own_gain = chance.over_splits(table[rival], alpha)
            defeats.append((mean, min(low, own_gain.low), high))
        worst_defeats.append(np.max(defeats, axis=0))
    return Interval(*np.min(worst_defeats, axis=0))


def equal_groups(stored: Stored, datasets: Sequence[str]) -> Claim:
    cases = {
        label: Effect(_narrowing(stored, *key), _published_gain(10, *key), ROUNDING)
        for label, key in _cases(datasets).items()
    }
    return Claim("RQ2.1", f"Equally large groups narrow the gaps on {join(datasets)}", cases)


def no_gain_on_compas(stored: Stored) -> Claim:
    """The bound is the largest gain in the thesis's Table 10 that it doesn't count as one."""
    keys = _cases(["compas"])
    largest = max(_published_gain(10, *key) or 0.0 for key in keys.values())
    cases = {
        label: Bound(_narrowing(stored, *key), largest + ROUNDING) for label, key in keys.items()
    }
    return Claim("RQ2.1", "Equally large groups do not narrow the gaps on COMPAS", cases)


def further_columns(stored: Stored, dataset: str) -> Claim:
    """The second strategy ran on one split, which gives a gain but no interval."""
    found = learners.sound(stored["redistribution", dataset])
    done = found.of(learner=thesis.finished(found), strategy=["none", "protected+attributes"])
    gaps = 100 * thesis.redistributed(done).droplevel("strategy").reindex(list(LEARNERS))
    cases = {}
    for label, (_, learner, gap) in _cases([dataset]).items():
        gain = gaps.at[learner, f"{gap}_before"] - gaps.at[learner, f"{gap}_after"]
        cases[label] = Bound(Interval(gain, np.nan, np.nan), 100 * thesis.MARGIN)
    text = f"Evening out further columns does not narrow the gaps on {name(dataset)}"
    return Claim("RQ2.2", text, cases)


def other_settings(stored: Stored) -> Claim:
    """What is bounded is the mutants' deviation by default, over that with other settings."""
    runs = [stored["blind", "compas"], stored["noise", "compas"].of(experiment="settings")]
    cases: dict[str, Case] = {}
    for label, (_, learner, gap) in _cases(["compas"]).items():
        ratio = NOT_RUN
        if all(learner in thesis.finished(found) for found in runs):
            default, other = (thesis.effects(found.of(learner=learner))[gap] for found in runs)
            ratio = _ratio_of_deviations(default, other)
        cases[label] = Bound(ratio, 2)
    text = "With one other setting for each learner, the gaps on COMPAS move at least half as much"
    return Claim("a guess in chapter 6", text, cases)


def _cases(datasets: Sequence[str]) -> dict[str, tuple[str, str, str]]:
    """Each data set, learner and gap, by its name."""
    return {" ".join(map(name, key)): key for key in product(datasets, LEARNERS, thesis.GAPS)}


def _published_gain(table: int, dataset: str, learner: str, gap: str) -> float | None:
    if not published.in_thesis(dataset):
        return None
    statistic = f"best {gap}" if table == 8 else "change"
    return round(-100 * float(published.thesis(table, dataset)[learner, statistic, gap]))


def _ratio_of_deviations(first: pd.Series, second: pd.Series) -> Interval:
    """With the interval of the F test."""
    upper, lower = stats.f.ppf([1 - ALPHA / 2, ALPHA / 2], first.count() - 1, second.count() - 1)
    ratio = first.std() / second.std()
    return Interval(ratio, ratio / np.sqrt(upper), ratio / np.sqrt(lower))


def _narrowing(stored: Stored, dataset: str, learner: str, gap: str) -> Interval:
    """By how much equally large groups narrow a gap."""
    coarse = learners.sound(stored["noise", dataset].of(experiment="coarse", learner=learner))
    if learner not in thesis.finished(coarse):
        return NOT_RUN
    return chance.over_splits(-100 * chance.paired_change(coarse, [gap])[gap])


def _best_again(stored: Stored, dataset: str, learner: str, gap: str) -> pd.DataFrame:
    """By fresh split, what the mutation that wins Table 8 gains, and what accuracy it loses."""
    return _by_split(stored["blind", dataset], stored["noise", dataset], learner, gap)


@remembered
def _by_split(mutation: Results, noise: Results, learner: str, gap: str) -> pd.DataFrame:
    if (learner, gap) not in chance.winners(mutation, noise).index:
        return pd.DataFrame(columns=["gain", "accuracy_lost"], dtype=float)
    best = blind.winner(mutation.of(learner=learner).table, gap)
    same = {key: best[key] for key in ("operator", "column", "rate")}
    after = noise.of(learner=learner, experiment="winner-splits", **same).table.set_index("split")
    before = noise.of(learner=learner, experiment="splits").table.set_index("split")
    lost = 100 * (thesis.absolute(before.loc[after.index]) - thesis.absolute(after))
    return pd.DataFrame({"gain": lost[gap], "accuracy_lost": lost["accuracy"]})
