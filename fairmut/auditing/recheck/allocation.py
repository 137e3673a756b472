"""How a recheck's rows are shared among its strata. A *stratum* is a group and a recorded label."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

LEAST_SHARE = 1 / 3
"""No stratum weighs less than this share of the mean. Raters err in all, and a repair must know."""


def allocate(rows: int, importance: Any, sizes: Any, drawn: Any = 0) -> NDArray[np.intp]:
    """How many rows to take from each stratum, counting those that are `drawn` already.

    With n rows, a stratum adds importance² / n to the variance. Each further row goes where it
    takes most from that sum, which is Neyman's allocation in whole numbers. So a larger sample
    holds the smaller one.
    """
    shape = np.shape(sizes)
    sizes = np.ravel(sizes)
    drawn = np.broadcast_to(drawn, shape).ravel().astype(np.intp)
    importance = np.ravel(importance)
    importance = np.maximum(importance, LEAST_SHARE * (importance[sizes > 0].mean() or 1))

    # List every row that could be added, with what it would gain.
    further = max(rows - drawn.sum(), 0)
    room = np.minimum(sizes - drawn, further)
    stratum = np.repeat(np.arange(len(sizes)), room)
    before = drawn[stratum] + np.concatenate([np.arange(own) for own in room])
    gains = np.where(before > 0, importance[stratum] ** 2 / (before * (before + 1)).clip(1), np.inf)
    best = stratum[np.argsort(-gains, kind="stable")[:further]]
    return np.reshape(drawn + np.bincount(best, minlength=len(sizes)), shape)
