"""The stream paper's claims on data that it didn't use, and each group's gap there."""

from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np
import pandas as pd

from compendium.analysis import stream_claims
from compendium.analysis.names import name
from compendium.analysis.steering import held_gap
from compendium.analysis.stream_claims import FAIR, NEAR, PLAIN, bounded, claim, excess
from compendium.analysis.verdicts import Claim
from fairmut import datasets, metrics
from fairmut.studies import Results
from fairmut.studies.protocols.other_streams import groups

GAPS = ("spd", "eod")
TREE = "hat"
SMALLER, OWN = "Smaller gaps than C-SMOTE", "Smaller gaps than without CFSMOTE"
POOLED = "all others"
LARGE = 300
"""A group with fewer rows in the stream is not shown."""
SIZEABLE = 100

ByDataset = Mapping[str, Results]


def means(by_dataset: ByDataset, learners: Sequence[str]) -> pd.DataFrame:
    """In percent, by data set and learner. The gaps keep their sign."""
    tables = {dataset: found.table for dataset, found in by_dataset.items()}
    runs = pd.concat(tables, names=["dataset"]).reset_index("dataset")
    runs["accepted"] = metrics.SELECTED.of(metrics.from_columns(runs).sum(axis=-3))
    columns = ["balanced_accuracy", "accuracy", "accepted", *GAPS, "flip_rate"]
    order = pd.MultiIndex.from_product([list(by_dataset), learners], names=["dataset", "learner"])
    return 100 * runs.groupby(["dataset", "learner"])[columns].mean().reindex(order)


def claims(by_dataset: ByDataset) -> dict[str, Claim]:
    """Under short names. The paper prints no size for these sets, so only the opposite refutes."""
    stored = {("streams", dataset): found for dataset, found in by_dataset.items()}
    sets = list(by_dataset)
    beyond_labels = {}
    for dataset in sets:
        scores = stream_claims.scores(stored, dataset, FAIR)
        beyond_labels[name(dataset)] = scores["spd"] - scores["labels"]
    behind_fabboo, _ = excess(stored, [FAIR], ["fabboo-eqop"], ["eod"], sets)
    untested, _ = excess(stored, [stream_claims.UNTESTED], [FAIR], [*GAPS, "flip_rate"], sets)
    return {
        SMALLER: claim(
            "section 5.3",
            "CFSMOTE has smaller gaps between the groups than C-SMOTE",
            # The paper's ratio has a sign, and would count a lead of the unprivileged as fairness.
            *excess(stored, [PLAIN], [FAIR], [*GAPS, "fpr_difference"], sets),
        ),
        "A lower flip rate than C-SMOTE": claim(
            "section 5.3",
            "CFSMOTE has a lower flip rate than C-SMOTE",
            *excess(stored, [PLAIN], [FAIR], ["flip_rate"], sets),
        ),
        "A parity gap near that of the labels": bounded(
            "section 5.3",
            f"CFSMOTE's parity gap is at most {NEAR} points wider than that of the data",
            beyond_labels,
            NEAR,
        ),
        "An opportunity gap near FABBOO's": bounded(
            "section 6",
            f"CFSMOTE's opportunity gap is at most {NEAR} points wider than FABBOO's",
            behind_fabboo,
            NEAR,
        ),
        "Situation testing makes it fairer": claim(
            "section 4", "Situation testing makes CFSMOTE fairer", untested
        ),
        OWN: claim(
            "our question",
            "CFSMOTE has smaller gaps than the tree that it trains",
            *excess(stored, [TREE], [FAIR], GAPS, sets),
        ),
    }


def group_gaps(by_dataset: ByDataset, learners: Sequence[str], gap: str) -> pd.DataFrame:
    """By data set and group, each learner's mean gap to the privileged group, in points.

    The row `POOLED` is the pooled gap. Sets with two groups alone are left out.
    """
    tables = {}
    for dataset, found in by_dataset.items():
        if found.table.empty or len(groups(found.table.iloc[0])) <= 2:
            continue
        reference = str(datasets.CATALOGUE[dataset].privileged)
        columns = {
            learner: pd.DataFrame(_gaps(run, reference, gap) for _, run in runs.iterrows()).mean()
            for learner, runs in found.of(learner=list(learners)).table.groupby("learner")
        }
        tables[dataset] = 100 * pd.DataFrame(columns).reindex(columns=learners)
    return pd.concat(tables, names=["dataset", "group"]) if tables else pd.DataFrame()


def _gaps(run: pd.Series, reference: str, gap: str) -> pd.Series:
    rates = _rates(run, gap, LARGE)
    return pd.concat([pd.Series({POOLED: run[gap]}), rates.drop(reference) - rates[reference]])


def between_groups(by_dataset: ByDataset, learners: Sequence[str]) -> pd.DataFrame:
    """By data set and learner, in percent: how far apart the groups end on the gap that it holds.

    That is the highest rate minus the lowest, among the groups with `SIZEABLE` rows or more.
    """
    rows = {}
    for (dataset, found), learner in product(by_dataset.items(), learners):
        runs = found.of(learner=learner).table
        if len(runs) and len(groups(runs.iloc[0])) > 2:
            ranges = [
                np.ptp(_rates(run, held_gap(learner), SIZEABLE)) for _, run in runs.iterrows()
            ]
            rows[dataset, learner] = {
                "between the races": np.mean(ranges),
                "in the worst shuffle": np.max(ranges),
                **runs[["balanced_accuracy", "flip_rate"]].mean(),
            }
    index = pd.MultiIndex.from_tuples(rows, names=["dataset", "learner"])
    return 100 * pd.DataFrame(list(rows.values()), index)


def _rates(run: pd.Series, gap: str, fewest_rows: int) -> pd.Series:
    counts = groups(run)
    large = counts[counts.sum(axis="columns") >= fewest_rows]
    (rate,) = metrics.METRICS[gap].rates
    return pd.Series(rate.of(large.to_numpy().reshape(-1, 2, 2)), large.index)
