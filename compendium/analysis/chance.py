"""What the thesis's scores would do with no mutation of substance."""

import functools
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
from scipy import stats

from compendium.analysis import learners
from compendium.analysis.names import code, join, name, runs
from compendium.analysis.own import gaps_of
from compendium.analysis.stored import remembered
from compendium.analysis.thesis import GAPS, MARGIN, baseline, effects
from compendium.analysis.verdicts import ALPHA, NOT_RUN
from fairmut.auditing.report.notation import number
from fairmut.intervals import Interval, t_interval
from fairmut.metrics import ratio
from fairmut.studies import Results
from fairmut.studies.protocols import blind

SIMULATIONS = 4000
OVERLAP = 0.2 / 0.8
"""Test rows over training rows, for Nadeau and Bengio's correction."""
GAINS = ["mutation", "observed", "seeds", "placebo", "placebo_95", "fresh_seeds", "fresh_splits"]
WINNER = [*GAINS, "low", "high", "low_corrected", "accuracy", "accuracy_low", "column"]
WINNER += ["beyond_chance", "keeps_gain"]


def over_splits(values: pd.Series, alpha: float = ALPHA) -> Interval:
    """The mean of a value by split, with the interval that allows for the splits' overlap."""
    return NOT_RUN if values.empty else t_interval(values, alpha=alpha, overlap=OVERLAP)


def floor(mutation: Results, noise: Results) -> pd.DataFrame:
    """The standard deviation of each signed gap, by what varies.

    `p_value` is that of a one-sided F test that the mutants vary more than the placebos.
    """
    rows = {}
    for learner, gap in product(learners.planned(mutation), GAPS):
        own, others = mutation.of(learner=learner).table, noise.of(learner=learner).table
        spread = others.groupby("experiment")[gap].std()
        mutants = own.loc[own["rate"] > 0, gap]
        placebos = others.loc[others["experiment"] == "placebo", gap]
        variances = ratio(mutants.var(), placebos.var())
        rows[learner, gap] = {
            "mutants": mutants.std(),
            "seeds": spread.get("seeds", np.nan),
            "placebo": spread.get("placebo", np.nan),
            "test_rows": sampling_error(own[own["rate"] == 0], gap),
            "splits": spread.get("splits", np.nan),
            "p_value": stats.f.sf(variances, mutants.count() - 1, placebos.count() - 1),
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis(["learner", "gap"])


def sampling_error(rows: pd.DataFrame, gap: str) -> float:
    """The binomial standard error of a gap on the test rows, for a fixed model."""
    variance = 0.0
    for group in ("privileged", "unprivileged"):
        tn, fp, fn, tp = (rows[f"{cell}_{group}"].mean() for cell in ("tn", "fp", "fn", "tp"))
        hits, size = (tp, tp + fn) if gap == "eod" else (tp + fp, tn + fp + fn + tp)
        rate = ratio(hits, size)
        variance += ratio(rate * (1 - rate), size)
    return float(np.sqrt(variance))


def best_by_chance(null: pd.DataFrame, gap: str, draws: int) -> np.ndarray:
    """Simulated values of the smallest absolute gap among `draws` runs like those in `null`.

    The runs of each rate are taken as normal. Their mean and deviation are drawn anew for each
    simulation, from what so few runs leave open.
    """
    rates = null.groupby("rate")[gap]
    if null.empty or rates.count().min() < 3:
        return np.array([np.nan])
    return _simulated(tuple((len(gaps), gaps.mean(), gaps.std()) for _, gaps in rates), draws)


@functools.cache
def _simulated(samples: tuple[tuple[int, float, float], ...], draws: int) -> np.ndarray:
    rng, smallest = np.random.default_rng(0), []
    for size, sample_mean, sample_deviation in samples:
        spread = rng.chisquare(size - 1, (SIMULATIONS, 1))
        deviation = sample_deviation * np.sqrt((size - 1) / spread)
        mean = rng.normal(sample_mean, deviation / np.sqrt(size))
        drawn = mean + deviation * rng.standard_normal((SIMULATIONS, draws // len(samples)))
        smallest.append(np.abs(drawn).min(axis=1))
    return np.asarray(np.min(smallest, axis=0))


@remembered
def winners(mutation: Results, noise: Results) -> pd.DataFrame:
    """Each row of Table 8, in points: its gain, that of chance, and what is left when redrawn."""
    rows = {}
    noise = noise.of(experiment=["seeds", "splits", "placebo", "winner-seeds", "winner-splits"])
    for learner, gap in product(learners.planned(learners.sound(mutation)), GAPS):
        own, others = mutation.of(learner=learner), noise.of(learner=learner)
        if own.complete and others.complete and len(others.table) and own.table[gap].notna().all():
            rows[learner, gap] = _winner(own.table, others.table, gap)
    index = pd.MultiIndex.from_tuples(rows, names=["learner", "gap"])
    return pd.DataFrame(list(rows.values()), index=index, columns=WINNER)


def _winner(own: pd.DataFrame, others: pd.DataFrame, gap: str) -> dict[str, object]:
    best, usual, draws = blind.winner(own, gap), baseline(own), int((own["rate"] > 0).sum())
    experiments = {key: rows for key, rows in others.groupby("experiment")}
    seeds, placebo = (
        usual[gap] - best_by_chance(experiments.get(null, others[:0]), gap, draws)
        for null in ("seeds", "placebo")
    )
    mutation = ["operator", "column", "rate"]
    same = (others[mutation] == best[mutation]).all(axis="columns")
    again = others[same & (others["experiment"] == "winner-seeds")]
    elsewhere = others[same & (others["experiment"] == "winner-splits")].set_index("split")
    unmutated = experiments["splits"].set_index("split").loc[elsewhere.index]
    kept = unmutated[gap].abs() - elsewhere[gap].abs()
    mean, low, high = t_interval(kept, alpha=0.05)
    accuracy_gained = elsewhere["accuracy"] - unmutated["accuracy"]
    observed, rare = usual[gap] - abs(best[gap]), np.quantile(placebo, 0.95)
    gains = {
        "observed": observed,
        "seeds": np.median(seeds),
        "placebo": np.median(placebo),
        "placebo_95": rare,
        "fresh_seeds": usual[gap] - again[gap].abs().mean(),
        "fresh_splits": mean,
        "low": low,
        "high": high,
        "low_corrected": over_splits(kept).low,
        "accuracy": best["accuracy"] - usual["accuracy"],
        "accuracy_low": over_splits(accuracy_gained).low,
    }
    return {
        "mutation": f"{name(best['operator'])} {best['column']} {best['rate']:.0%}",
        **{key: 100 * gain for key, gain in gains.items()},
        "column": best["column"],
        "beyond_chance": bool(observed > rare),
        "keeps_gain": bool(low > 0),
    }


def is_real(found: pd.DataFrame) -> pd.Series:
    """Which rows of a table of `winners` beat chance and survive a new split."""
    return found["beyond_chance"] & found["keeps_gain"]


def settings(mutation: Results, noise: Results) -> pd.DataFrame:
    """The blind study under the default and under one other setting, by learner and gap."""
    other = noise.of(experiment="settings")
    both = {"default": effects(mutation), "other": effects(other)}
    rows = {}
    for learner, gap in product(learners.planned(other), GAPS):
        own = {key: table[table["learner"] == learner] for key, table in both.items()}
        first, second = (t.groupby(["operator", "column"])[gap].mean() for t in own.values())
        rows[learner, gap] = {
            **{f"sd_{key}": table[gap].std() for key, table in own.items()},
            "correlation": first.corr(second),
            "runs": runs(other.of(learner=learner)),
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis(["learner", "gap"])


def paired_change(noise: Results, metrics: list[str]) -> pd.DataFrame:
    """By split, what full redistribution adds to one learner's absolute scores."""
    before, after = (
        noise.of(experiment="coarse", operator=operator).table.set_index("split")[metrics].abs()
        for operator in ("none", "protected")
    )
    return after - before


def reading(found: pd.DataFrame) -> str:
    """What a table of `winners` comes to."""
    if found.empty:
        return "No learner has complete runs that a gain could be judged on."
    mean = found[["observed", "placebo", "fresh_splits"]].mean().map(lambda v: number(v, ".1f"))
    return (
        f"Of the {len(found)} best mutants, {found['beyond_chance'].sum()} show a gain that the "
        "best of as many placebos would reach less than 5% of the time, and "
        f"{found['keeps_gain'].sum()} keep a gain on fresh splits. The mean gain is "
        f"{mean['observed']} points as observed, {mean['placebo']} by chance, and "
        f"{mean['fresh_splits']} on fresh splits."
    )


def moved_share(mutation: Results, noise: Results) -> pd.Series:
    """The share of mutants, and of placebos, that move a gap by more than the margin.

    Each learner is held against its own placebos. If one has none, there is no share of theirs.
    """
    mutation = learners.sound(mutation)
    trained = learners.with_runs(mutation)
    placebos = noise.of(experiment="placebo", learner=trained)
    beside_the_baseline = pd.concat([mutation.of(rate=0.0).table, placebos.table])
    runs = {"mutants": mutation, "placebos": replace(mutation, table=beside_the_baseline)}
    shares = pd.Series({kind: _moves_a_gap(found).mean() for kind, found in runs.items()})
    if learners.with_runs(placebos) != trained:
        shares["placebos"] = np.nan
    return shares


def _moves_a_gap(results: Results) -> pd.Series:
    return effects(results)[gaps_of(results)].abs().max(axis="columns") > MARGIN


def sensitivity(mutation: Results, noise: Results) -> str:
    """The answer to RQ1.1 on one data set."""
    mutation = learners.sound(mutation)
    moved = effects(mutation)
    if moved.empty:
        return "No mutant is stored that a conclusion could rest on."
    far, placebos = _moves_a_gap(mutation), moved_share(mutation, noise)["placebos"]
    if not far.any():
        return f"None of the {len(moved):,} mutated models moves a gap by more than {MARGIN}."
    control = f"So do {placebos:.0%} of the placebos, which only drop as many rows at random."
    if pd.isna(placebos):
        control = "Chance alone does that to some: the study `noise` tells to how many."
    leaders = moved[far]["column"].value_counts(normalize=True).head(2)
    widened = (moved[far][gaps_of(mutation)].sum(axis="columns") > 0).mean()
    return (
        f"{far.mean():.0%} of the {len(moved):,} mutated models move a gap by more than {MARGIN}. "
        f"{control} Of the mutants' large moves, {widened:.0%} make matters worse, and "
        f"{leaders.sum():.0%} come from {len(leaders)} of the {moved['column'].nunique()} columns: "
        f"{join(map(code, leaders.index))}."
    )
