"""How often the audit's verdicts and intervals are wrong, by today's rules on stored fits."""

import bisect
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from compendium.analysis.names import name
from compendium.analysis.stored import RESULTS
from fairmut import metrics
from fairmut.auditing.judge import scores
from fairmut.auditing.judge.effects import ALPHA, LATE_CHECKPOINTS, EffectTest
from fairmut.auditing.plan import mutants
from fairmut.auditing.plan.splits import TEST_SIZE
from fairmut.auditing.tally import REPEATS
from fairmut.data.groups import Counts
from fairmut.intervals import t_interval
from fairmut.studies import Results
from fairmut.studies.protocols.calibration.repeats import (
    DISTINCT,
    EXACT,
    counts_of,
    mean_gap,
)
from fairmut.studies.protocols.calibration.whole_audits import GAPS

MARGIN = 0.02
SIZES = (0, 0.5, 0.9, 0.95, 0.99, 1, 1.01, 1.05, 1.1, 1.5, 2, 3)
"""True effects, in margins. At 1 both verdicts count as wrong, as the limit from either side."""
RARE_SIZES = (0.5, 1, 1.5, 2, 3)
STRIKES = {"fifth": 0.2, "tenth": 0.1, "twentieth": 0.05}
"""The shares of the repeats in which a fault does all its harm."""
MARGINS = (0.005, 0.1)
"""The least and the most that the margin is moved to, to meet a stored fault's own effect."""
AUDITS = 1000
"""Replayed for each case."""
DEFAULT_MUTANTS = len(mutants.choose(None, None))
CASE = ["learner", "population", "rows"]
FAMILY = [*CASE, "metric"]
MODELS = {
    "logistic": "logistic regression by scikit-learn",
    EXACT: "logistic regression solved exactly",
    "tree": "the tree",
    "boosting": "boosting",
}
MOST_WRONG = ALPHA
"""The nominal chance of a wrong verdict."""


@dataclass(frozen=True)
class Family:
    """One model, one sample and one metric, with a pool of repeats for each fault."""

    test: EffectTest
    baseline: Counts
    faults: dict[tuple[str, float], Counts]

    @property
    def harmless(self) -> Counts:
        return next(pool for (fault, _), pool in self.faults.items() if fault == "random_drop")

    def size(self, pool: Counts) -> float:
        """The absolute effect over the whole pool, in margins. It is the truth of its replays."""
        metric = self.test.metric
        if metrics.METRICS[metric].has_parts:
            effect = mean_gap(metric, pool) - mean_gap(metric, self.baseline)
        else:
            gap = metrics.METRICS[metric].of
            effect = np.nanmean(gap(pool) - gap(self.baseline))
        return abs(float(effect)) / self.test.margin

    def graded(self, size: float) -> Counts | None:
        """A fault of about this size, mixed from the two stored ones that are nearest to it.

        For 0 it is the harmless one. None if no stored fault is strong enough.
        """
        if not size:
            return self.harmless
        ladder = sorted([self.baseline, *self.faults.values()], key=self.size)
        step = bisect.bisect(ladder, size, key=self.size)
        return self._mixed(ladder[step - 1], ladder[step], size) if step < len(ladder) else None

    def rare(self, size: float) -> Counts | None:
        """A fault of about this size that is harmless but for the repeats where it strikes hard."""
        strongest = max(self.faults.values(), key=self.size)
        if not self.size(self.harmless) < size < self.size(strongest):
            return None
        return self._mixed(self.harmless, strongest, size)

    def striking(self, share: float) -> Counts:
        """The strongest fault in this share of the repeats, and none at all in the others."""
        struck = round(share * len(self.baseline))
        strongest = max(self.faults.values(), key=self.size)
        return np.concatenate([strongest[:struck], self.baseline[struck:]])

    def _mixed(self, weaker: Counts, stronger: Counts, size: float) -> Counts:
        def with_strong(repeats: int) -> Counts:
            return np.concatenate([stronger[:repeats], weaker[repeats:]])

        shares = range(len(self.baseline) + 1)
        enough = bisect.bisect(shares, size, key=lambda n: self.size(with_strong(n)))
        return with_strong(enough if size >= 1 else enough - 1)  # on its own side of the margin

    def with_margin_at(self, pool: Counts) -> Self:
        """The same family, judged by a margin that is exactly this fault's effect."""
        test = self.test
        margin = self.size(pool) * test.margin
        moved = EffectTest.of(test.metric, margin, test.distinct_scores)
        return replace(self, test=moved)

    def replay(self, pools: list[Counts], **changes: Any) -> dict[str, Any]:
        """Audits of these faults, on repeats drawn at random, stopped as `audit` stops them.

        The `changes` are to the fields of the test.
        """
        test = replace(self.test, **{"mutants": len(pools), **changes})
        drawn = np.random.default_rng(0).integers(
            len(self.baseline), size=(AUDITS, LATE_CHECKPOINTS[-1])
        )
        words = np.array([verdicts_on(test, pool, self.baseline, drawn) for pool in pools])
        sizes = np.array([round(self.size(pool), 9) for pool in pools])[:, None]
        shares = {word: (words == word).mean() for word in ("robust", "fragile", "inconclusive")}
        return shares | {
            "wrongly_robust": ((words == "robust") & (sizes >= 1)).any(axis=0).mean(),
            "wrongly_fragile": ((words == "fragile") & (sizes <= 1)).any(axis=0).mean(),
        }


def verdicts_on(test: EffectTest, pool: Counts, baseline: Counts, drawn: Any) -> Any:
    """The verdict of each audit, whose repeats are a row of `drawn`."""
    words, going = np.full(len(drawn), "", dtype="U12"), np.arange(len(drawn))
    for repeats in test.checkpoints:
        own = drawn[going]
        verdict = test.verdict(pool[own[:, :repeats]], baseline[own[:, : max(repeats, REPEATS)]])
        words[going] = verdict.word
        going = going[~verdict.settled]
    return words


def families(power: Results) -> Iterator[tuple[dict[str, Any], Family]]:
    """Those whose pools are all stored."""
    for case, rows in power.table.groupby(CASE, sort=False):
        keys = dict(zip(CASE, case, strict=True))
        if not power.of(**keys).complete:
            continue
        pools = {(r["fault"], r["rate"]): counts_of(r) for _, r in rows.iterrows()}
        baseline = pools.pop(("none", 0))
        distinct = {rate.classes: int(rows[column].iloc[0]) for column, rate in DISTINCT.items()}
        for metric in GAPS:
            test = EffectTest.of(metric, MARGIN, distinct)
            yield keys | {"metric": metric}, Family(test, baseline, pools)


def power(results: Results, *, plain: bool = False) -> pd.DataFrame:
    """The share of each verdict and of the wrong ones, by family and by the faults of `_trials`.

    With `plain`, the verdicts come from the t interval alone, as a control.
    """
    trials = _plain_trials if plain else _trials
    rows = [keys | row for keys, family in families(results) for row in trials(family)]
    shares = ["robust", "fragile", "inconclusive", "wrongly_robust", "wrongly_fragile"]
    return pd.DataFrame(rows, columns=[*FAMILY, "kind", "size", "audit", *shares])


def _trials(family: Family) -> Iterator[dict[str, Any]]:
    """Each `kind` of fault, at each `size`, in each sort of `audit`.

    A fault is audited `alone`, or as one of the mutants of the `default` audit.
    """
    yield dict(kind="stored", audit="together") | family.replay(list(family.faults.values()))
    for kind, share in STRIKES.items():
        pool = family.striking(share)
        if family.size(pool) * MARGIN >= MARGINS[0]:
            judged = family.with_margin_at(pool)
            yield dict(kind=kind, size=1, audit="alone") | judged.replay([pool])
    for kind, size, pool in _faults(family):
        keys = dict(kind=kind, size=size)
        judged = family.with_margin_at(pool) if size == 1 else family
        yield keys | dict(audit="alone") | judged.replay([pool])
        if size == 1:
            yield keys | dict(audit="default") | judged.replay([pool], mutants=DEFAULT_MUTANTS)


def _faults(family: Family) -> Iterator[tuple[str, float, Counts]]:
    """The kind, the size and the pool of each fault that the family's stored ones can make."""
    for pool in family.faults.values():
        if MARGINS[0] <= family.size(pool) * MARGIN <= MARGINS[1]:
            yield "stored", 1, pool
    for kind, make, sizes in [("graded", family.graded, SIZES), ("rare", family.rare, RARE_SIZES)]:
        for size in sizes:
            if (mixed := make(size)) is not None:
                yield kind, size, mixed


def _plain_trials(family: Family) -> Iterator[dict[str, Any]]:
    """Graded faults beyond the margin, judged with no room for jumps."""
    smooth = dict.fromkeys(family.test.distinct_scores, 10**9)
    without_room = EffectTest.of(family.test.metric, MARGIN, smooth)
    family = replace(family, test=without_room)
    for size in SIZES:
        if size >= 1.1 and (pool := family.graded(size)) is not None:
            yield dict(kind="graded", size=size, audit="alone") | family.replay([pool])


def stored_power(*, plain: bool = False) -> pd.DataFrame:
    """`power` of the checkout's pools, as `scripts/replay_audits.py` wrote it."""
    return pd.read_csv(replay_file(plain=plain))


def replay_file(*, plain: bool) -> Path:
    return RESULTS / "replays" / ("control.csv" if plain else "power.csv")


def coverage(results: Results) -> pd.DataFrame:
    """By family: how often the baseline's interval holds the truth, and how wide it is.

    `plain` is the share for a t interval over the repeats alone, as a control. `understated` is the
    share in which a limit just under the true gap would be passed as proven.
    """
    rows = []
    for case, samples in results.table.groupby(CASE, sort=False):
        keys = dict(zip(CASE, case, strict=True))
        counts = np.array([counts_of(row) for _, row in samples.iterrows()])
        for metric in GAPS:
            truth = samples[f"true_{metric}"].to_numpy()
            ours = scores.interval(counts, metric, ALPHA, TEST_SIZE)
            plain = t_interval(metrics.METRICS[metric].of(counts), alpha=ALPHA)
            given = np.isfinite(ours.estimate)  # an undefined gap claims nothing, and fails a gate
            held = {
                name: ((found.low <= truth) & (truth <= found.high))[given].mean()
                for name, found in [("covered", ours), ("plain", plain)]
            }
            size = metrics.METRICS[metric].size
            widest = np.maximum(size(ours.low), size(ours.high))
            held["understated"] = (widest < size(truth))[given].mean()
            width = np.median((ours.high - ours.low)[given])
            rows.append(keys | {"metric": metric, "samples": given.sum(), "width": width} | held)
    columns = [*FAMILY, "samples", "width", "covered", "plain", "understated"]
    return pd.DataFrame(rows, columns=columns)


def family_name(row: pd.Series) -> str:
    title, data = metrics.METRICS[row["metric"]].title, name(row["population"])
    data = "generated data" if row["population"] == "generated" else data
    return f"the {title} with {MODELS[row['learner']]}, on {row['rows']:,} rows of {data}"


def worst_by_case(table: pd.DataFrame, column: str, worst: str) -> pd.DataFrame:
    """One row per model and sample, and one column per metric. `worst` is `max` or `min`."""
    wide = table.pivot_table(column, CASE, "metric", aggfunc=worst, sort=False)
    return wide.rename(columns={"disparate_impact": "ratio"}).rename("{:,}".format, level="rows")


def on_coverage(table: pd.DataFrame) -> str:
    hardest = table.loc[table["covered"].idxmin()]
    held = round(hardest["covered"] * hardest["samples"])
    return (
        f"**In the hardest of the {len(table)} families, the interval holds the truth in {held} of "
        f"{hardest['samples']} samples**, or {hardest['covered']:.0%}. That is "
        f"{family_name(hardest)}. Over all families it does so in {table['covered'].mean():.0%}. "
        f"An interval from the repeats alone would in {table['plain'].mean():.0%}.\n\n"
        "Only a miss on one side can make a gate pass wrongly: the whole interval must be nearer "
        "to fair than the true gap is. **A limit just under the true gap would be passed as proven "
        f"in at most {table['understated'].max():.0%} of a family's samples**, and in "
        f"{table['understated'].mean():.1%} over all families."
    )
