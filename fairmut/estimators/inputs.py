"""The columns that a trained model's copies must get, so that they stand in for it."""

import re
from collections.abc import Collection, Hashable
from typing import Any

from fairmut.data.dataset import Dataset
from fairmut.errors import InputError, listing


def trained_columns(model: Any, data: Dataset, hidden: Collection[Hashable]) -> list[Any] | None:
    """The features that the model was trained on, in that order. None if it doesn't tell."""
    names = list(getattr(model, "feature_names_in_", ()))
    found = [_column_named(str(name), data) for name in names]
    if names and None not in found and len(set(found)) == len(found):
        return found
    if any(column is not None for column in found):
        lacking = [n for n, own in zip(names, found, strict=True) if own is None] or names
        raise InputError(
            f"The model was trained on the column(s) {listing(lacking)}, which are not among the "
            "table's features. Add them, or spell them as the model has them."
        )

    # It knows none of our names, so only the number of columns can settle it.
    count = getattr(model, "n_features_in_", len(names))
    visible = [name for name in data.features if name not in (*hidden, *data.hide)]
    if not count:
        return None
    if count != len(visible):
        raise InputError(
            f"The model was trained on {count} column(s) whose names it doesn't share with the "
            f"table, and it would get {len(visible)}: {listing(visible)}. Use --hide for those "
            "that it wasn't trained on, or train it on a DataFrame with these names."
        )
    return visible


def knows_names(model: Any, data: Dataset) -> bool:
    """Whether its columns are matched by name. An array's are known by their numbers."""
    names = getattr(model, "feature_names_in_", ())
    is_numbered = not any(isinstance(name, str) for name in data.features if name != "group")
    return is_numbered or any(_column_named(str(name), data) is not None for name in names)


def _column_named(name: str, data: Dataset) -> Any:
    """The feature of this name, or else the only one that differs in nothing but punctuation.

    Some libraries rewrite names, as LightGBM makes `credit_score` of `credit score`.
    """
    features = {str(own): own for own in data.frame if own != data.target}
    if name in features:
        return features[name]
    alike = [own for text, own in features.items() if _bare(text) == _bare(name)]
    return alike[0] if len(alike) == 1 else None


def _bare(name: str) -> str:
    return re.sub(r"[\W_]", "", name)
