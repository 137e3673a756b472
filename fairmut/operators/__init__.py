"""How rows are changed.

An operator is a small frozen value. It addresses rows by position, leaves its input alone, and
gives the same mutant for the same seed. Rows keep their index labels, and a dtype widens only to
hold a new value.
"""

from fairmut.operators.base import NoChangeWarning, Operator, changed_cells
from fairmut.operators.columns import ColumnChange, ColumnShuffle

__all__ = ["ColumnChange", "ColumnShuffle", "NoChangeWarning", "Operator", "changed_cells"]
