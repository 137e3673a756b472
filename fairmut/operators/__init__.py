"""How rows are changed.

An operator is a small frozen value. It addresses rows by position, leaves its input alone, and
gives the same mutant for the same seed. Rows keep their index labels, and a dtype widens only to
hold a new value.
"""

from fairmut.operators.base import Chain, NoChangeWarning, Operator
from fairmut.operators.changes import changed_cells
from fairmut.operators.columns import (
    ColumnChange,
    ColumnShuffle,
    DropColumn,
    MissingValues,
    Noise,
    Shift,
)
from fairmut.operators.roles import GroupFlip, LabelFlip, Proxy, Redistribute
from fairmut.operators.rows import DropRows, DuplicateRows, ShuffleRows

__all__ = [
    "Chain",
    "ColumnChange",
    "ColumnShuffle",
    "DropColumn",
    "DropRows",
    "DuplicateRows",
    "GroupFlip",
    "LabelFlip",
    "MissingValues",
    "NoChangeWarning",
    "Noise",
    "Operator",
    "Proxy",
    "Redistribute",
    "Shift",
    "ShuffleRows",
    "changed_cells",
]
