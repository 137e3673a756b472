"""What is particular to each method."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from river import base, tree
from scipy.stats import entropy
from support import people

from fairmut import datasets, stream
from fairmut.stream import search
from fairmut.stream.fabboo import _Boundary
from fairmut.stream.faht import PRIVILEGED, UNPRIVILEGED, FairMerit, PortedFAHT

ROLES = dict(protected="sex", privileged="m")


class Recorder(base.Classifier):
    """Keeps what it is taught, and predicts the feature `answer`."""

    def __init__(self):
        self.taught = []

    def learn_one(self, x, y):
        self.taught.append((x, y))

    def predict_proba_one(self, x):
        return {bool(x.get("answer")): 1.0}


class Sexist(Recorder):
    def predict_proba_one(self, x):
        return {x["sex"] == "m" and x["skill"] > 0: 1.0}


def teach(model, samples):
    for x, y in samples:
        model.learn_one(x, y)
    return model


def biased(rows=1000):
    return [(x, y == "yes") for x, y in stream.samples(people(rows))]


ROW = st.tuples(*[st.sampled_from([0.0, 0.25, 0.5, 1.0, np.nan])] * 2, *[st.integers(-1, 1)] * 2)


@given(st.lists(ROW, min_size=2, max_size=25), st.integers(0, 24), st.integers(1, 6), st.booleans())
def test_the_search_equals_brute_force_with_ties(rows, seed, k, classic):
    table, seed = np.array(rows), seed % len(rows)
    numbers, codes = table[:, :2].copy(), table[:, 2:].astype(np.int32)
    spans = np.array([1.0, 2.0])
    squares = np.nansum(((numbers - numbers[seed]) / spans) ** 2, axis=1)
    lone = (np.isnan(numbers) != np.isnan(numbers[seed])).sum(axis=1)
    distance = squares + lone + (codes != codes[seed]).sum(axis=1)
    order = [n for n in np.argsort(distance, kind="stable") if not (classic and n == seed)]
    expected = (
        [n for n in order if distance[n] <= distance[order[:k][-1]]] if classic else order[:k]
    )
    assert search.nearest(numbers, codes, spans, seed, k, classic).tolist() == expected


def test_a_synthetic_interpolates_numbers_and_votes_on_categories():
    numbers = np.array([[0.0, 10], [4, 20], [8, 30]])
    codes = np.array([[0, 2], [1, 1], [1, 0]], dtype=np.int32)
    new = search.blend(numbers, codes, 0, np.array([1, 2]), np.array([0.5, 0.25, 0.9]))
    assert [part.tolist() for part in new] == [[4, 15], [1, 0]]


def test_cfsmote_tops_up_every_group_from_its_own_rows():
    samples = biased()
    model = teach(stream.CFSMOTE(Recorder(), **ROLES, tester=None, reset=None, seed=0), samples)
    cells = Counter((x["sex"], y) for x, y in model.classifier.taught)
    assert min(cells.values()) / cells.total() >= 0.245
    assert cells.total() == model.n_seen + model.n_synthesised
    for cell in cells:
        real, taught = (
            [x["skill"] for x, y in rows if (x["sex"], y) == cell]
            for rows in (samples, model.classifier.taught)
        )
        assert (min(taught), max(taught)) == (min(real), max(real))


def test_csmote_evens_out_the_labels():
    samples = [(x, x["skill"] > 1) for x, _ in biased()]
    taught = teach(stream.CSMOTE(Recorder(), reset=None, seed=0), samples).classifier.taught
    assert np.mean([y for _, y in taught]) == pytest.approx(0.5, abs=0.001)


def test_situation_testing_withholds_what_hangs_on_the_group():
    model = stream.CFSMOTE(Recorder(), **ROLES, tester=Sexist(), warm_up=10, reset=None, seed=0)
    samples = biased()
    teach(model, samples)
    assert max(x["skill"] for x, _ in model.classifier.taught[9:]) <= 0
    assert model.window_size == 9 + sum(x["skill"] <= 0 for x, _ in samples[9:])
    assert model.n_rejected == model.n_seen + model.n_synthesised - len(model.classifier.taught)


@pytest.mark.parametrize("rule", ["error", "accuracy", None])
@pytest.mark.parametrize("rising", ["error", "accuracy"])
def test_each_reset_rule_fires_on_its_own_change(rule, rising):
    samples = [
        (x | {"answer": y == ((n < 500) == (rising == "error"))}, y)
        for n, (x, y) in enumerate(biased())
    ]
    model = teach(stream.CFSMOTE(Recorder(), **ROLES, tester=None, reset=rule), samples)
    assert model.n_resets == (rule == rising)


def test_drift_and_the_cap_cut_the_window():
    samples = biased()
    drifting = teach(stream.CSMOTE(Recorder()), sorted(samples, key=lambda sample: sample[1]))
    assert drifting.n_drifts > 0
    assert drifting.window_size < 700
    capped = stream.CFSMOTE(Recorder(), **ROLES, tester=None, max_window=100, min_share=0.25)
    assert teach(capped, samples).window_size == 100


def test_a_share_that_cannot_be_reached_is_refused():
    with pytest.raises(ValueError, match=r"0 to 0\.25"):
        stream.CFSMOTE(Recorder(), **ROLES, min_share=0.3)


def test_fahts_merit_is_information_gain_times_fairness_gain():
    left = {
        (PRIVILEGED, True): 30,
        (PRIVILEGED, False): 10,
        (UNPRIVILEGED, True): 6,
        (UNPRIVILEGED, False): 4,
    }
    right = {
        (PRIVILEGED, True): 2,
        (PRIVILEGED, False): 8,
        (UNPRIVILEGED, True): 4,
        (UNPRIVILEGED, False): 36,
    }
    gain = entropy([42, 58], base=2) - (entropy([36, 14], base=2) + entropy([6, 44], base=2)) / 2
    fairness = (32 / 50 - 10 / 50) - ((0.75 - 0.6) + (0.2 - 0.1)) / 2
    assert FairMerit(0.01).merit_of_split(None, [left, right]) == pytest.approx(gain * fairness)


def test_on_nominal_features_the_ported_faht_is_rivers_plain_tree():
    data = datasets.load("compas")
    frame = data.frame[["age_cat", "c_charge_degree", "race", "sex"]]
    options = dict(grace_period=50, tau=0.2, nominal_attributes=list(frame))
    roles = dict(protected="race", privileged="Caucasian", favourable=True)
    plain = tree.HoeffdingTreeClassifier(**options)
    models = [plain, PortedFAHT(**roles, **options), stream.FAHT(**roles, **options)]
    samples = frame.astype(str).to_dict("records")[:1500]
    for x, y in zip(samples, data.is_favourable.tolist(), strict=False):
        for model in models:
            model.learn_one(x, y)
    river, ported, fair = ([m.predict_proba_one(x)[True] for x in samples[:200]] for m in models)
    assert plain.height > 2
    assert ported == pytest.approx(river)
    assert fair != pytest.approx(river)


@pytest.mark.parametrize(("metric", "left"), [("spd", 1 / 4), ("eod", 2 / 3)])
def test_fabboo_narrows_its_gap(metric, left):
    """Opportunity is learned from favourable samples alone, so it closes more slowly."""
    data = people(2500)
    fair, idle = (
        stream.evaluate(
            stream.FABBOO(**ROLES, favourable="yes", metric=metric, n_models=2, tolerance=t), data
        ).scores[metric]
        for t in (0.001, 0.99)
    )
    assert abs(fair) < left * abs(idle)


def test_fabboo_owes_as_many_as_its_buffer_holds_above_the_threshold():
    """The account that the book gives of FABBOO-EQOP's gap."""
    rng = np.random.default_rng(0)
    privileged = rng.random(10_000) < 0.8
    scores = rng.uniform(0, 0.7, 10_000) + 0.3 * privileged
    scores[:2000] = rng.random(2000) + 0.1 * ~privileged[:2000]  # early on, nothing is owed

    def owed_and_held(buffer_size):
        boundary = _Boundary("eod", buffer_size, 0.001)
        for side, score in zip(privileged.tolist(), scores, strict=True):
            boundary.update(side, True, score)
        rates = np.divide(boundary._accepted, boundary._seen)
        held = sum(miss > boundary.threshold for miss in boundary._misses)
        return (rates[1] - rates[0]) * boundary._seen[0], held

    owed, held = owed_and_held(2000)
    assert owed > 50
    assert owed == pytest.approx(held, abs=1)
    assert owed_and_held(200)[0] < owed / 4
