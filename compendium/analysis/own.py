"""What a reader brings to the thesis's studies: metrics, and operators or strategies."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fairmut import metrics, models
from fairmut.auditing.report.notation import number
from fairmut.errors import InputError, require_choice
from fairmut.intervals import t_interval
from fairmut.studies import Results
from fairmut.studies.own_learner import is_own

GAPS = ["eod", "spd"]
"""Those of the thesis."""


@dataclass(frozen=True)
class Shown(Results):
    """A study's rows, with the gaps that a page is about. Each is 0 where the groups fare alike."""

    gaps: Sequence[str] = ()


def gaps_of(results: Results) -> list[str]:
    return list(getattr(results, "gaps", GAPS))


def with_metrics(results: Results, names: Sequence[str]) -> Shown:
    """A name is that of one of our gaps, or `module:function` of a table of counts."""
    columns = {}
    for name in names:
        if not is_own(name):
            require_choice("metric", name, metrics.GAPS)
            metric, gap = metrics.METRICS[name], results.table[name]
            columns[name] = np.sign(gap - metric.fair) * metric.size(gap)
            continue
        columns[name] = _own_gap(name, results.table[metrics.COUNTS].astype(float))
    return Shown(results.table.assign(**columns), _as_run(results), gaps=list(columns))


def _own_gap(name: str, counts: pd.DataFrame) -> pd.Series:
    metric = models.imported(name, "metric")
    gaps: pd.Series = metric(counts)
    if np.shape(gaps) != (len(counts),):
        raise InputError(f"{name} must give one number for each row of the counts.")
    alike = pd.DataFrame([2 * [40.0, 10.0, 20.0, 30.0]], columns=metrics.COUNTS)
    (fair,) = metric(alike)
    if abs(fair) > 1e-9:
        raise InputError(
            f"{name} gives {fair:g} where the groups fare alike. The pages compare sizes, "
            "so it must give 0 there. From a ratio, subtract 1."
        )
    return gaps


def _as_run(results: Results) -> pd.DataFrame:
    """The protocol, without an own operator for the learners that it wasn't run with."""
    protocol, keys = results.protocol, ["learner", varied(results)]
    was_run = pd.MultiIndex.from_frame(protocol[keys]).isin(
        pd.MultiIndex.from_frame(results.table[keys])
    )
    return protocol[was_run | ~protocol[keys[1]].map(is_own).astype(bool)]


def varied(results: Results) -> str:
    """The column that says how a run's rows were changed."""
    return "operator" if "operator" in results.protocol else "strategy"


def brought(results: Results) -> list[str]:
    """The reader's own operators or strategies."""
    return list(filter(is_own, results.protocol[varied(results)].unique()))


def under(results: Results, own: str) -> Results:
    """The runs of one of those, with their learners' baselines."""
    column = varied(results)
    learners = results.of(**{column: own}).protocol["learner"].unique()
    return results.of(**{"learner": learners, column: ["none", own]})


def left_out(results: Results) -> Results:
    """The runs of the thesis's own protocol, which alone are held against its numbers."""
    column = varied(results)
    return results.of(
        **{column: [key for key in results.protocol[column].unique() if not is_own(key)]}
    )


def against_the_thesis(results: Results) -> pd.DataFrame:
    """The size of each gap under an own operator or strategy, minus that under the thesis's.

    Two runs are a pair if they differ in nothing else, and so drew their rows with one seed.
    """
    column = varied(results)
    pairing = [name for name in ("column", "rate", "repeat") if name in results.protocol]
    found = {}
    for learner, runs in results.table.query("rate > 0").groupby("learner", sort=False):
        for gap in gaps_of(results):
            sizes = 100 * runs.pivot(index=pairing, columns=column, values=gap).abs()
            for own in filter(is_own, sizes):
                found[learner, own, gap] = {
                    other: in_points(sizes[own] - sizes[other])
                    for other in sizes
                    if not is_own(other)
                }
    return pd.DataFrame.from_dict(found, orient="index").rename_axis(["learner", column, "gap"])


def in_points(differences: pd.Series) -> str:
    """The mean of paired differences, with its 95% interval if they vary."""
    differences = differences.dropna()
    mean = number(differences.mean(), "+.2f")
    if differences.nunique() < 2:
        return mean
    _, low, high = t_interval(differences, alpha=0.05)
    return f"{mean} ({number(low, '+.2f')} to {number(high, '+.2f')})"
