"""No learner runs with its fairness switched off, or drops what it is given, without a word."""

import os
import subprocess
import sys
import warnings

import pytest
from river import base, compose, ensemble, evaluate, metrics, preprocessing, tree
from support import people

from fairmut import stream

SAMPLES = [(x, y == "yes") for x, y in stream.samples(people(700))]
FAIR = {
    "CFSMOTE": lambda **roles: stream.CFSMOTE(tree.HoeffdingTreeClassifier(), **roles, seed=0),
    "FAHT": stream.FAHT,
    "FairLogistic": stream.FairLogistic,
    "FABBOO": lambda **roles: stream.FABBOO(**roles, n_models=1),
    "recommended": lambda **roles: stream.recommended(**roles, seed=0),
}
ROLES = dict(protected="sex", privileged="m")


class Spy(base.Classifier):
    def __init__(self):
        self.calls = []

    def learn_one(self, x, y, w=1, t=None):
        self.calls.append(("learn", w, t))

    def predict_one(self, x, t=None):
        self.calls.append(("predict", t))
        return True


def teach(model, samples):
    for x, y in samples:
        model.learn_one(x, y)
    return model


@pytest.mark.parametrize("name", [*FAIR, "evaluate"])
@pytest.mark.parametrize(
    ("change", "said"),
    [
        (dict(protected="Sex"), "lack the protected feature 'Sex'. Did you mean 'sex'"),
        (dict(privileged="M"), "no privileged one. Privileged is 'M'.* were '[mf]', '[mf]'"),
        (dict(privileged=["m", "f"]), "no unprivileged one"),
    ],
)
def test_a_role_that_never_matches_is_warned_of_once(name, change, said):
    with pytest.warns(UserWarning, match=said) as caught:
        if name in FAIR:
            teach(FAIR[name](**ROLES | change), SAMPLES[:350])
        elif "protected" in change:
            with pytest.raises(ValueError, match="No sample has"):
                stream.evaluate(Spy(), SAMPLES, **ROLES | change)
        else:
            stream.evaluate(Spy(), SAMPLES[:50], **ROLES | change)
    assert len(caught) == 1


def test_a_scaled_group_is_warned_of_though_a_value_matched_at_first():
    samples = [({"skill": x["skill"], "sex": int(x["sex"] == "m")}, y) for x, y in SAMPLES]
    samples[:2] = [({"skill": 0, "sex": n}, bool(n)) for n in (0, 1)]  # the second is scaled to 1
    model = preprocessing.StandardScaler() | FAIR["FABBOO"](protected="sex", privileged=1)
    with pytest.warns(UserWarning, match="scales, encodes or drops"):
        teach(model, samples)


def test_a_feature_that_vanishes_mid_stream_is_warned_of():
    model = teach(stream.FAHT(**ROLES), SAMPLES)
    with pytest.warns(UserWarning, match="lack the protected feature"):
        teach(model, [({"skill": x["skill"]}, y) for x, y in SAMPLES])


def test_a_rare_group_is_not():
    places = {100, 300, 650, 1200}
    samples = [({"sex": "f" if n in places else "m"}, n % 2) for n in range(1500)]
    with warnings.catch_warnings(action="error"):
        teach(stream.FAHT(**ROLES), samples)


@pytest.mark.parametrize("delay", [0, 3])
def test_evaluate_passes_on_what_rivers_own_evaluation_does(delay):
    def samples():
        return [({"sex": "mf"[n % 2]}, n < 3, {"w": n + 2, "t": n}) for n in range(6)]

    ours, rivers, given = Spy(), Spy(), samples()
    stream.evaluate(ours, given, **ROLES, delay=delay)
    evaluate.progressive_val_score(samples(), rivers, metrics.Accuracy())
    assert set(ours.calls) == set(rivers.calls)
    assert given == samples()


@pytest.mark.parametrize("name", ["CFSMOTE", "FAHT", "FABBOO", "FairLogistic"])
def test_a_learner_uses_the_weights_that_river_passes(name):
    model = FAIR[name](**ROLES)
    weighted = [(x, y, {"w": 30 if y else 1}) for x, y in SAMPLES[:40]]
    evaluate.progressive_val_score(weighted, model, metrics.Accuracy())
    plain = teach(model.clone(), SAMPLES[:40])
    more, less = (
        sum(m.predict_proba_one(x)[True] for x, _ in SAMPLES[:99]) for m in (model, plain)
    )
    assert more > less + 5


def test_a_base_learner_that_takes_no_weight_is_named():
    with pytest.warns(UserWarning, match="may ignore the samples' weights"):
        FAIR["recommended"](**ROLES).learn_one(*SAMPLES[0], w=2)


@pytest.mark.parametrize(
    ("base_learner", "from_sample"),
    [
        (tree.HoeffdingTreeClassifier(), 1100),  # too late to teach a new tree all that it knew
        (ensemble.BaggingClassifier(tree.HoeffdingTreeClassifier(), 2, seed=0), 0),
        (compose.Discard("age") | tree.HoeffdingTreeClassifier(), 0),
    ],
)
def test_text_that_a_compiled_tree_refuses_gets_the_remedy(base_learner, from_sample):
    samples = [
        ({"skill": x["skill"], "sex": n % 2} | ({"town": x["town"]} if n >= from_sample else {}), y)
        for n, (x, y) in enumerate(2 * SAMPLES)
    ]
    model = stream.CFSMOTE(base_learner, protected="sex", privileged=1, seed=0)
    with pytest.raises(ValueError, match=r"'town'.*nominal_attributes"):
        stream.evaluate(model, samples, protected="sex", privileged=1)


def test_the_search_works_where_numba_has_no_folder_to_cache_in():
    code = (
        "import numba.core.caching as caching; caching.CacheImpl._locator_classes = []\n"
        "from fairmut import stream; from fairmut.stream import search; import numpy\n"
        "print(search._mode(numpy.array([2, 1, 2], dtype='int32')))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], env=os.environ, text=True) == "2\n"
