"""How often does a doubt stop the gate without cause? On fair tables that have nothing wrong."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy import special
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from fairmut import metrics
from fairmut.auditing.audit import audit
from fairmut.data.dataset import Dataset
from fairmut.data.encoding import TableEncoder
from fairmut.engine.jobs import Job, Row

ROWS = 5000
LIMIT = 0.15
BLANKS = 0.005
AUDITS = {"paper": 100, "quick": 1}
DESIGNS: dict[str, dict[str, Any]] = {
    "splits": dict(hide=["decided", "race", "day"]),
    "groups": dict(hide=["decided", "race", "day"], by=["town"]),
    "latest": dict(hide=["decided", "race"], order_by="day"),
    "decisions": dict(decisions="decided", accepted=True),
    "trained": dict(hide=["decided", "race", "day", "applicant_id"]),
}


def jobs(scale: str) -> Iterator[Job]:
    for seed, design in product(range(AUDITS[scale]), DESIGNS):
        case = dict(design=design, seed=seed)
        learner = "tree" if design == "trained" else "logistic"
        yield Job(dict(learner=learner, **case, split=seed), run, case)


def generate(rng: np.random.Generator) -> pd.DataFrame:
    """No column depends on the race. How many there are, and how much they tell, is drawn too."""
    numbers = rng.normal(size=(ROWS, rng.choice([2, 4, 10])))
    job = rng.zipf(1.5, ROWS) % 60
    log_odds = rng.uniform(0.5, 3) * (numbers[:, :2].sum(axis=1) + rng.normal(0, 0.5, 60)[job])
    frame = pd.DataFrame(numbers.round(rng.choice([1, 4]))).add_prefix("x")
    frame = frame.assign(
        income=(30_000 * np.exp(numbers[:, 0] / 2 + rng.normal(0, 0.3, ROWS))).round(-2),
        job=pd.Categorical(job),
        town=rng.choice(["north", "south", "east"], ROWS),
        branch_id=rng.integers(150, size=ROWS),
        applicant_id=rng.permutation(ROWS),
        day=rng.integers(700, size=ROWS),
        race=rng.choice(list("abcdef"), ROWS, p=[0.55, 0.2, 0.15, 0.07, 0.025, 0.005]),
        decided=log_odds + rng.logistic(size=ROWS) > 0,
        y=1 * (rng.random(ROWS) < special.expit(log_odds)),
    )
    for name in ("race", "y", "town", "income"):
        frame[name] = frame[name].mask(rng.random(ROWS) < BLANKS)
    # Harmless blanks that go with the label.
    return frame.assign(job=frame["job"].mask(numbers[:, 0] < -1))


def trained_tree(table: Dataset, seed: int) -> Any:
    """A user's own model, trained on their own split. Retraining changes a tree much."""
    train, _ = table.split(seed=seed)
    tree = make_pipeline(
        TableEncoder(), DecisionTreeClassifier(min_samples_leaf=30, random_state=0)
    )
    return tree.fit(train.features.drop(columns=DESIGNS["trained"]["hide"]), train.frame["y"])


def run(data: None, *, design: str, seed: int) -> Row:
    rng = np.random.default_rng([seed, list(DESIGNS).index(design)])
    table = Dataset(generate(rng), target="y", favourable=1, protected="race", privileged="a")
    metric = ["spd", "eod"][seed % 2]
    model = trained_tree(table, seed) if design == "trained" else "logistic"
    result = audit(
        table, model, faults=[], metric=metric, limit=LIMIT, seed=seed, **DESIGNS[design]
    )
    against = sorted({own.kind for own in result._findings if own.severity != "note"})
    return {"against": " ".join(against), **result.scores[metrics.COUNTS].sum().to_dict()}
