"""Guided mutation: the few edits of labels and protected values that move a gap the most."""

from fairmut.guided.edits import Edits
from fairmut.guided.worst import WorstCase, worst_case

__all__ = ["Edits", "WorstCase", "worst_case"]
