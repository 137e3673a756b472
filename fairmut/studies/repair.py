"""Guided repair against the field."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

from fairmut import metrics, models, repair, strategies
from fairmut.data.dataset import Dataset, cell_codes
from fairmut.errors import InputError
from fairmut.jobs import Job, Row
from fairmut.operators import Redistribute
from fairmut.operators.base import changed_rows
from fairmut.studies import guided, thesis
from fairmut.studies.protocol import Study

UNAIMED = ("none", "hide", "reweigh", "protected", "protected+attributes", "fair-smote")
AIMED = ("guided", "guided-accuracy", "threshold", "exponentiated")
"""These methods are told which gap to close, so they run once for each."""
METRICS = ("spd", "eod")


def jobs(dataset: str, scale: str) -> Iterator[Job]:
    methods = [*product(UNAIMED, ["any"]), *product(AIMED, METRICS)]
    splits = range(guided.SPLITS[scale])
    for learner, split, (method, metric) in product(guided.LEARNERS, splits, methods):
        key = dict(learner=learner, method=method, metric=metric, split=split, seed=split)
        yield Job(key, run, key)


def run(data: Dataset, *, learner: str, method: str, metric: str, split: int, seed: int) -> Row:
    """Repair, train and score. `changed` counts the rows edited, added and dropped."""
    train, test = data.split(test_size=guided.TEST_SIZE, seed=split)
    model, mended, changed = models.NAMED[learner], train, 0
    options: dict[str, Any] = {}
    match method:
        case "threshold" | "exponentiated":
            return {"changed": 0, **_fairlearn(train, test, model, method, metric, seed)}
        case "hide":
            options["hide"] = [data.protected]
        case "reweigh":
            options[f"{model.steps[-1][0]}__sample_weight"] = repair.reweigh(train).to_numpy()
        case "fair-smote":
            even = 4 * int(np.bincount(cell_codes(train)).max())
            mended = repair.fair_smote(train, seed=seed)
            changed = (even - len(train)) + (even - len(mended))
        case "guided":
            mended = repair.guided(train, model, metric=metric, seed=seed).data
        case "guided-accuracy":
            mended = repair.guided(train, model, metric=metric, spare="accuracy", seed=seed).data
        case "protected":
            mended = Redistribute(rate=1.0)(train, seed=seed)
        case "protected+attributes":
            mended = Redistribute(rate=1.0, attributes=_attributes(train))(train, seed=seed)
    counts = models.tally(model, mended, test, seed=seed, **options)
    return {"changed": changed or changed_rows(train, mended), **counts}


def _attributes(train: Dataset) -> tuple[Any, ...]:
    """What the thesis's rule selects or, where that is nothing, the column that comes closest."""
    strengths = strategies.correlated_attributes(train, threshold=0).abs()
    return tuple(strengths.index[(strengths > 0.1) | (strengths == strengths.max())])


def _fairlearn(
    train: Dataset, test: Dataset, model: Any, method: str, metric: str, seed: int
) -> Row:
    """Fairlearn's two mitigators, with their default settings."""
    try:
        from fairlearn import postprocessing, reductions
    except ImportError as error:
        raise InputError("This method needs fairlearn. Install fairmut[studies].") from error

    encoder, estimator = (step for _, step in models.seeded(model, seed).steps)
    x = encoder.set_params(sparse=False).fit_transform(train.features)
    if method == "threshold":
        parity = {"spd": "demographic_parity", "eod": "true_positive_rate_parity"}[metric]
        mitigator = postprocessing.ThresholdOptimizer(estimator=estimator, constraints=parity)
        groups = {"sensitive_features": test.is_privileged}
    else:
        moment = {"spd": reductions.DemographicParity, "eod": reductions.TruePositiveRateParity}
        mitigator, groups = reductions.ExponentiatedGradient(estimator, moment[metric]()), {}
    mitigator.fit(x, train.is_favourable.astype(int), sensitive_features=train.is_privileged)
    predicted = mitigator.predict(encoder.transform(test.features), random_state=seed, **groups)
    return metrics.count(test.is_favourable, predicted == 1, test.is_privileged)


STUDY = Study(
    version=1,
    datasets=(*thesis.DATASETS, "german"),
    prepare=guided.prepare,
    jobs=jobs,
    tolerance=guided.TOLERANCE,
)
