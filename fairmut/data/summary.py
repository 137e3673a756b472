"""Counts and ranges that describe a table without disclosing a row of it."""

import pandas as pd

from fairmut.data.dataset import Dataset, is_numeric


def columns(frame: pd.DataFrame) -> pd.DataFrame:
    """One row per column: its type, number of distinct values, range and missing cells."""

    def describe(column: pd.Series) -> dict[str, object]:
        distinct = column.nunique()
        ranged = is_numeric(column) and distinct > 2
        return {
            "type": "numerical" if ranged else "binary" if distinct == 2 else "categorical",
            "distinct": distinct,
            "min": column.min() if ranged else None,
            "max": column.max() if ranged else None,
            "missing": column.isna().sum(),
        }

    described = {name: describe(column) for name, column in frame.items()}
    return pd.DataFrame.from_dict(described, orient="index").rename_axis("column")


def groups(data: Dataset) -> pd.DataFrame:
    """For each group, its rows and how many of them are favourable."""
    sides = {"privileged": data.is_privileged, "unprivileged": ~data.is_privileged}
    counted = {name: (rows.sum(), data.is_favourable[rows].sum()) for name, rows in sides.items()}
    table = pd.DataFrame.from_dict(counted, orient="index", columns=["rows", "favourable"])
    return table.rename_axis("group")
