"""How close each way to use a rechecked sample comes to the model that true labels give."""

from collections.abc import Mapping
from itertools import product

import numpy as np
import pandas as pd
from scipy import stats

from compendium.analysis.names import name
from fairmut import metrics
from fairmut.auditing.report.notation import number
from fairmut.data.groups import unpack
from fairmut.intervals import Interval, overlap, t_interval
from fairmut.studies import Results
from fairmut.studies.protocols import recovery, relabel
from fairmut.studies.protocols.guided import TEST_SIZE

OVERLAP = overlap(TEST_SIZE)
FIRST_FOUR = recovery.STUDY.datasets
METHODS = {
    "none": "No repair",
    "corrected": "Correct the rechecked rows",
    "alone": "Train on those rows alone",
    "relabel": "Relabel",
    "gap": "Close the gap",
    "rate guessed": "Guess the rate",
    "rate given": "Be told the rate",
}
BIASES = {
    ("none", 0.0): "no bias",
    ("random", 0.1): "10% at random",
    ("random", 0.3): "30% at random",
    ("random", 0.5): "50% at random",
    ("borderline", 0.3): "30%, borderline",
    ("feature", 0.3): "30%, by a feature",
    ("both", 0.3): "30%, both ways",
}
MAIN = BIASES["random", recovery.BIAS]
RIVALS = ("alone", "gap", "rate guessed")
LEADS = {"distance": "further off", "accuracy_lost": "less accurate"}
CONDITION = ["learner", "bias", "method", "budget"]


def shifts(stored: Mapping[str, Results]) -> pd.DataFrame:
    """One row per run with a planted bias: its scores minus the clean model's, in points."""
    planted = {key: own.table for key, own in stored.items() if key != relabel.JUDGED}
    runs = pd.concat(planted, names=["dataset"]).reset_index("dataset").reset_index(drop=True)
    pair = ["dataset", "learner", "split"]
    scores = ["eod", "accuracy"]
    clean = runs.query("bias == 'none' and method == 'none'").set_index(pair)[scores]
    moved = 100 * (runs[scores] - clean.reindex(runs.set_index(pair).index).to_numpy())
    return runs[[*pair, "budget"]].assign(
        bias=[BIASES[own] for own in zip(runs["bias"], runs["rate"], strict=True)],
        method=runs["method"].replace(dict.fromkeys(relabel.GAP_CLOSING.values(), "gap")),
        shift=moved["eod"],
        distance=moved["eod"].abs(),
        accuracy_lost=-moved["accuracy"],
    )


def by_set(table: pd.DataFrame) -> pd.DataFrame:
    """Means over the splits, so that each data set counts alike in what follows."""
    return table.groupby(["dataset", *CONDITION], sort=False).mean().reset_index()


def at_the_usual_budget(table: pd.DataFrame) -> pd.DataFrame:
    return table[table["budget"].isin([0, relabel.BUDGET])]


def by_method(table: pd.DataFrame, columns: str, values: str = "distance") -> pd.DataFrame:
    """Means by learner and method, with one column for each value of `columns`."""
    found = by_set(at_the_usual_budget(table)).pivot_table(values, ["learner", "method"], columns)
    order = list(BIASES.values()) if columns == "bias" else table[columns].unique()
    rows = pd.MultiIndex.from_product([table["learner"].unique(), METHODS], names=found.index.names)
    shown = found.reindex(rows, columns=[own for own in order if own in found])
    return shown.rename(METHODS, level="method").rename_axis(columns=None)


def with_400_rows(table: pd.DataFrame) -> pd.DataFrame:
    """By method, for logistic regression on the first four sets, under the main bias."""
    runs = at_the_usual_budget(table).query(
        "learner == 'logistic' and bias == @MAIN and dataset in @FIRST_FOUR"
    )
    sets = by_set(runs).set_index("method")[["shift", "distance", "accuracy_lost"]]
    means = sets.assign(shift=sets["shift"].abs()).groupby("method").mean().loc[list(METHODS)]
    headings = ["distance of the mean", "mean distance", "accuracy lost"]
    return means.set_axis(headings, axis="columns").rename(METHODS)


def leads(table: pd.DataFrame) -> pd.DataFrame:
    """By learner: how much more each nearest rival is off than relabelling, under the main bias.

    The data sets count alike. The 95% interval is over the splits of these sets, not over sets.
    """
    runs = at_the_usual_budget(table).query("bias == @MAIN")
    rows = {}
    for (learner, own), rival in product(runs.groupby("learner", sort=False), RIVALS):
        paired = own.pivot(index=["dataset", "split"], columns="method", values=list(LEADS))
        rows[learner, METHODS[rival]] = {
            heading: _over_sets(paired[score][rival] - paired[score]["relabel"])
            for score, heading in LEADS.items()
        }
    return pd.DataFrame(rows).T.rename_axis(["learner", "rival"])


def _over_sets(values: pd.Series) -> Interval:
    sets = values.groupby("dataset")
    variances = sets.var() * (1 / sets.count() + OVERLAP)
    degrees = variances.sum() ** 2 / (variances**2 / (sets.count() - 1)).sum()  # by Welch
    reach = stats.t.ppf(0.975, degrees) * np.sqrt(variances.sum()) / sets.ngroups
    mean = sets.mean().mean()
    return Interval(mean, mean - reach, mean + reach)


def with_errors(table: pd.DataFrame) -> pd.DataFrame:
    """By learner and method, under the main bias: the distance, as the rechecker errs more."""
    means = by_set(at_the_usual_budget(table).query("bias == @MAIN"))
    method, _, errors = (own for _, own in means["method"].str.partition(", ").items())
    means = means.assign(method=method.map(METHODS), errors=errors.replace("", "0% wrong"))
    found = means.pivot_table("distance", ["learner", "method"], "errors", sort=False)
    return found.dropna().rename_axis(columns=None)


def of_the_students(results: Results) -> pd.DataFrame:
    """One row per run: its parity gap and accuracy in points, and the gap at the top share."""
    runs = results.table
    has_top = runs["top"].notna()
    at_the_top = metrics.METRICS["spd"].of(unpack(runs.loc[has_top, "top"]))
    return runs[[*CONDITION, "split"]].assign(
        usual=100 * runs["spd"],
        top=pd.Series(100 * at_the_top, runs.index[has_top]),
        accuracy=100 * runs["accuracy"],
    )


def student_table(runs: pd.DataFrame, rows: Mapping[tuple[str, str, int], str]) -> pd.DataFrame:
    """For these biases, methods and budgets: means over the splits, with 95% intervals."""
    headings = {"usual": "parity gap", "top": "at the top 70%", "accuracy": "accuracy"}
    found = {}
    for learner in runs["learner"].unique():
        for condition, words in rows.items():
            own = runs[(runs[CONDITION] == (learner, *condition)).all(axis="columns")]
            if len(own):
                found[name(learner), words] = {
                    heading: with_reach(t_interval(own[key], alpha=0.05, overlap=OVERLAP))
                    for key, heading in headings.items()
                }
    return pd.DataFrame(found).T.rename_axis(["learner", "trained on"])


def with_reach(interval: Interval) -> str:
    mean, _, high = interval
    return number(mean) if np.isnan(mean) else f"{number(mean, '.1f')} ± {high - mean:.1f}"
