"""What a classifier asks for beside the table: weights, the group, a seed, labels of 0 and 1."""

import inspect
import sys
from typing import Any

import sklearn
from sklearn.neural_network import MLPClassifier

from fairmut.estimators.cloning import deciding, parts_of

GROUP = "sensitive_features"
"""The keyword under which fairlearn's models, and those that follow it, take each row's group."""


def last_step(model: Any) -> tuple[str, Any]:
    """The classifier at the end of any Pipelines, and the prefix that takes a keyword to it."""
    prefix = ""
    while hasattr(model, "steps"):
        name, model = model.steps[-1]
        prefix += f"{name}__"
    return "" if sklearn.get_config()["enable_metadata_routing"] else prefix, model


def weights_keyword(model: Any) -> str:
    """The keyword of `fit` that is most likely to carry weights. Only a trial can tell."""
    prefix, classifier = last_step(model)
    is_search = hasattr(classifier, "refit") and hasattr(classifier, "estimator")
    if is_search and "sample_weight" not in _keywords(classifier.fit):
        return prefix + weights_keyword(classifier.estimator)  # it hands its keywords on
    return f"{prefix}sample_weight"


def names_weights(model: Any) -> bool:
    """Whether any classifier in the model has `sample_weight` in the signature of its `fit`."""
    classifiers = deciding(parts_of(model))
    return any("sample_weight" in _keywords(getattr(part, "fit", None)) for part in classifiers)


def asks_for_groups(model: Any) -> bool:
    _, classifier = last_step(model)
    in_training = GROUP in _keywords(classifier.fit) or _is_from(classifier, "fairlearn")
    return in_training or decides_by_group(model)


def decides_by_group(model: Any) -> bool:
    return GROUP in _keywords(last_step(model)[1].predict)


def for_fit(model: Any, *, weights: Any, groups: Any) -> dict[str, Any]:
    """The keywords for `model.fit`. `groups` is called only if the model asks for them."""
    keywords = {} if weights is None else {weights_keyword(model): weights}
    prefix, classifier = last_step(model)
    if GROUP in _keywords(classifier.fit) or _is_from(classifier, "fairlearn"):
        keywords[prefix + GROUP] = groups()
    return keywords


def for_prediction(model: Any, method: str, *, groups: Any, seed: int) -> dict[str, Any]:
    """The keywords for `predict` or its like. A Pipeline hands them to its last step."""
    asked = _keywords(getattr(last_step(model)[1], method))
    keywords = {GROUP: groups()} if GROUP in asked else {}
    return keywords | ({"random_state": seed} if "random_state" in asked else {})


def keep_to_one_thread(model: Any) -> None:
    """Unless it is told otherwise, LightGBM takes every core, whatever threadpoolctl says."""
    for part in parts_of(model):
        if _is_from(part, "lightgbm") and getattr(part, "n_jobs", 1) is None:
            part.set_params(n_jobs=1)


def needs_zero_and_one(model: Any) -> bool:
    """Whether a part of the model refuses any other labels."""
    return any(
        _is_from(part, "xgboost", "fairlearn") or _is_old_network(part) for part in parts_of(model)
    )


def _is_old_network(part: Any) -> bool:
    """Before scikit-learn 1.9, a network that stops early fails on labels that are text."""
    is_old = sklearn.__version__.startswith(("1.7.", "1.8."))
    return is_old and isinstance(part, MLPClassifier) and bool(part.early_stopping)


def library_versions(model: Any) -> dict[str, str]:
    """Of the packages that the model's parts come from, as far as those tell them."""
    packages = {_package(kind) for part in parts_of(model) for kind in type(part).__mro__}
    found = {name: getattr(sys.modules.get(name), "__version__", None) for name in sorted(packages)}
    return {name: str(version) for name, version in found.items() if version and name != "sklearn"}


def _keywords(method: Any) -> set[str]:
    try:
        return set(inspect.signature(method).parameters)
    except (TypeError, ValueError):  # compiled code may have no signature
        return set()


def _is_from(part: Any, *packages: str) -> bool:
    return any(_package(kind) in packages for kind in type(part).__mro__)


def _package(kind: type) -> str:
    return kind.__module__.partition(".")[0]
