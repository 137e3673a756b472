"""A user's own operator or strategy in the thesis's studies, named as `module:callable`."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from fairmut import models
from fairmut.engine.fingerprints import fingerprint
from fairmut.errors import InputError


@dataclass(frozen=True)
class OwnOperator:
    """It stands in a job's settings, where its name and `code` go into the row's id."""

    name: str
    code: str
    column: Hashable = None
    rate: float = 0.0
    folders: tuple[Path, ...] = field(default=(), init=False)
    """Where its module is looked for. It is no argument, and so no part of an id."""

    @classmethod
    def imported(cls, name: str, folders: Collection[Path]) -> Self:
        if not (isinstance(name, str) and ":" in name):
            raise InputError(
                f"Name your own operator or strategy as module:callable, not {name!r}."
            )
        code = fingerprint(models.imported(name, "operator", folders))
        return cls(name, f"c{code[:10]}")._from(folders)

    def at(self, rate: float, column: Hashable = None) -> Self:
        """Made once here, so that a wrong signature shows before any training."""
        found = replace(self, column=column, rate=rate)._from(self.folders)
        found.made()
        return found

    def made(self) -> Any:
        column = () if self.column is None else (self.column,)
        call = f"{self.name}({'column, ' * len(column)}rate=...)"
        try:
            operator = models.find(self.name, self.folders)(*column, rate=self.rate)
        except Exception as error:
            raise InputError(
                f"{call} failed with {type(error).__name__}: {error}. "
                "That call must make an operator, as a subclass of Operator does."
            ) from error
        if not callable(operator):
            raise InputError(f"{call} must give one operator, not {operator!r}.")
        return operator

    def _from(self, folders: Collection[Path]) -> Self:
        object.__setattr__(self, "folders", tuple(folder.resolve() for folder in folders))
        return self
