"""What every stream learner must do."""

import pickle

import pytest
from river import checks, compose, evaluate, forest, metrics, tree
from support import people

from fairmut import stream

ROLES = dict(protected="sex", privileged="m")
SAMPLES = list(stream.samples(people(600)))


def base():
    return tree.HoeffdingAdaptiveTreeClassifier(seed=0)


LEARNERS = {
    "CFSMOTE": lambda yes, **roles: stream.CFSMOTE(base(), **roles, warm_up=100, seed=0),
    "CSMOTE": lambda yes, **roles: stream.CSMOTE(base(), seed=0),
    "FAHT": lambda yes, **roles: stream.FAHT(**roles, favourable=yes),
    "FABBOO": lambda yes, **roles: stream.FABBOO(**roles, favourable=yes, n_models=2),
    "FairLogistic": lambda yes, **roles: stream.FairLogistic(**roles, favourable=yes),
    "GroupThresholds": lambda yes, protected, privileged: stream.GroupThresholds(
        base(), protected=protected, favourable=yes
    ),
    "recommended": lambda yes, **roles: stream.recommended(**roles, seed=0),
}


@pytest.fixture(params=LEARNERS)
def make(request):
    return lambda yes="yes", **roles: LEARNERS[request.param](yes, **(roles or ROLES))


def follow(model, samples):
    chances = []
    for x, y in samples:
        chances.append(model.predict_proba_one(x))
        model.learn_one(x, y)
    return chances


def accuracy(model, samples):
    follow(model, samples)
    return sum(model.predict_one(x) == y for x, y in samples) / len(samples)


def test_rivers_estimator_checks(make):
    checks.check_estimator(make(1, protected="is_popular", privileged=0))


def test_a_pickle_and_a_clone_carry_on_identically(make):
    model = make()
    first = follow(model, SAMPLES[:150])
    copy, clone = pickle.loads(pickle.dumps(model)), model.clone()
    assert follow(copy, SAMPLES[150:]) == follow(model, SAMPLES[150:])
    assert follow(clone, SAMPLES[:150]) == first


def test_it_ends_a_pipeline_under_progressive_validation(make):
    pipeline = compose.Discard("age") | make()
    assert evaluate.progressive_val_score(SAMPLES, pipeline, metrics.Accuracy()).get() > 0.6


@pytest.mark.parametrize(
    "compiled", [tree.HoeffdingTreeClassifier(), forest.ARFClassifier(2, seed=0)]
)
def test_text_is_nominal_even_for_a_base_learner_that_declares_none(compiled):
    assert accuracy(stream.CSMOTE(compiled.clone(), seed=0), SAMPLES) > 0.65
    assert accuracy(stream.CFSMOTE(compiled.clone(), **ROLES, seed=0), SAMPLES) > 0.65


def without(x, *names):
    return {name: value for name, value in x.items() if name not in names}


AWKWARD = {
    "absent": lambda n, x: without(x, "age", "town") if n % 3 else x,
    "late": lambda n, x: x | {"new": n % 7, "newer": "ab"[n % 2]} if n > 150 else x,
    "None and NaN": lambda n, x: x | {"age": None, "town": float("nan")} if n % 2 else x,
    "new categories": lambda n, x: x | {"town": f"town {n // 20}"},
    "only nominal": lambda n, x: {"sex": x["sex"], "skill": str(round(x["skill"]))},
    "only numeric": lambda n, x: {"skill": x["skill"]},
    "constant": lambda n, x: x | {"age": 1},
    "one group": lambda n, x: x | {"sex": "m"},
    "group missing": lambda n, x: x | {"sex": None} if n % 4 == 0 else x,
}


@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_features(make, case):
    assert accuracy(make(), [(AWKWARD[case](n, x), y) for n, (x, y) in enumerate(SAMPLES)]) > 0.6


@pytest.mark.parametrize("labels", [(True, False), (False, True), (1, 0), (-1, 7), ("a", "b")])
def test_any_two_labels_with_either_one_rare(make, labels):
    samples = [(x, labels[x["skill"] < 0.8]) for x, _ in SAMPLES]
    assert accuracy(make(labels[0]), samples) > 0.85


def test_a_caller_may_reuse_one_dict(make):
    def reused():
        shared = {}
        for x, y in SAMPLES:
            shared.clear()
            shared.update(x)
            yield shared, y

    assert follow(make(), reused()) == follow(make(), SAMPLES)


@pytest.mark.parametrize(
    ("change", "label", "cause"),
    [
        ({}, "maybe", "third label"),
        ({}, None, "label is None"),
        ({"age": "old"}, "yes", "one type"),
        ({"age": float("inf")}, "yes", "finite"),
    ],
)
def test_a_refused_sample_leaves_the_model_intact(make, change, label, cause):
    model, control = make(), make()
    follow(model, SAMPLES[:100]), follow(control, SAMPLES[:100])
    with pytest.raises(ValueError, match=cause):
        model.learn_one(SAMPLES[0][0] | change, label)
    assert follow(model, SAMPLES[100:150]) == follow(control, SAMPLES[100:150])
