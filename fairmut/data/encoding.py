"""Tables as numbers."""

import pandas as pd

from fairmut.data.dataset import Dataset, is_numeric


def as_numbers(data: Dataset) -> pd.DataFrame:
    """Label encoding, with target and protected column as 0/1 flags. Missing stays missing."""
    columns = {
        name: column.to_numpy(dtype=float, na_value=float("nan"))
        if is_numeric(column)
        else (column.astype("string").rank(method="dense") - 1).astype(float).to_numpy()
        for name, column in data.frame.items()
    }
    columns |= {data.protected: data.is_privileged, data.target: data.is_favourable}
    return pd.DataFrame(columns, index=data.frame.index, dtype=float)
