"""The rows that a `Dataset` sets aside because of a blank cell. An audit still allows for them."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from fairmut.data.selection import Mask


@dataclass(frozen=True, eq=False)
class Incomplete:
    """Rows that lack a label, a group, or a cell that a filter asks for."""

    frame: pd.DataFrame
    is_sure: Mask
    """For each, whether it surely belongs to the table. A blank filter cell leaves that open."""
    is_current: bool = True
    """False once the table's other rows have been changed or selected, and these have not."""

    @classmethod
    def of(cls, frame: pd.DataFrame, is_sure: Any = True) -> Self:
        return cls(frame, np.full(len(frame), is_sure, dtype=bool))

    def __len__(self) -> int:
        return len(self.frame)

    def plus(self, other: Self) -> Self:
        if not (len(self) and len(other)):
            return self if len(self) else other
        frame = pd.concat([self.frame, other.frame])
        return replace(self, frame=frame, is_sure=np.append(self.is_sure, other.is_sure))

    def where(self, kept: Mask) -> Self:
        return replace(self, frame=self.frame[kept], is_sure=self.is_sure[kept])

    def left_behind(self) -> Self:
        """Nobody can tell which of them a part of the table would have, or what they would hold."""
        return type(self)(self.frame, np.zeros(len(self), dtype=bool), is_current=False)
