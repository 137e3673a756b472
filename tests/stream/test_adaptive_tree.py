import random

import pytest
from river import tree

from fairmut.stream.adaptive_tree import AdaptiveTree


@pytest.mark.parametrize(
    "limits", [{}, {"max_depth": 2}, {"max_size": 0.03, "memory_estimate_period": 200}]
)
def test_the_tree_predicts_as_rivers_own_where_samples_recur_and_the_rule_drifts(limits):
    settings = dict(limits, grace_period=30, delta=0.01, nominal_attributes=["a", "b"], seed=0)
    ours, rivers = AdaptiveTree(**settings), tree.HoeffdingAdaptiveTreeClassifier(**settings)
    rng = random.Random(0)
    for seen in range(3000):
        x = {"a": rng.randrange(3), "b": rng.randrange(2), "number": rng.randrange(4)}
        y = (rng.random() < (2 * x["a"] + 2 * x["b"] + x["number"]) / 9) == (seen < 1500)
        for asked in (x, x | {"b": 1 - x["b"]}, x):
            assert ours.predict_proba_one(asked) == rivers.predict_proba_one(asked)
        ours.learn_one(x, y)
        rivers.learn_one(x, y)
    assert ours.summary == rivers.summary
    assert ours.n_branches
    assert bool(ours.n_inactive_leaves) == bool(limits)
