"""What the user asks an audit to judge by: a metric and its margin, and the gate's limits."""

from dataclasses import dataclass
from numbers import Real

from fairmut.errors import InputError, require_choice, require_count
from fairmut.metrics import GAPS

RATIO = "disparate_impact"


@dataclass(frozen=True)
class Limit:
    """How far one gap may be from fair."""

    metric: str
    most: float
    """The largest size that passes. For a ratio r, the size is 1 - min(r, 1/r)."""


@dataclass(frozen=True)
class Criteria:
    metric: str
    margin: float
    limit: float | None = None
    tolerate: float | None = None
    min_ratio: float | None = None
    strict: bool = True
    min_rows: int | None = None

    def __post_init__(self) -> None:
        require_choice("metric", self.metric, GAPS)
        require_choice("value of strict", self.strict, [True, False])
        for name in ("margin", "limit", "tolerate", "min_ratio"):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, Real) and 0 <= float(value) <= 1):
                example = 0.8 if name == "min_ratio" else 0.05
                raise InputError(
                    f"{name} is a fraction from 0 to 1, such as {example}, not {value!r}."
                )
        if self.min_rows is not None:
            require_count("min_rows", self.min_rows, 0)
        if not self.margin:
            raise InputError("The margin must be above 0, or no mutant could be called robust.")
        if self.tolerate is not None and not self.limits:
            raise InputError(
                "--tolerate says how far a limit must hold. Add --limit or --min-ratio."
            )
        if self.metric == RATIO and self.limit is not None and self.limit >= 0.5:
            raise InputError(
                f"On a ratio, --limit {self.limit:g} would pass every ratio down to "
                f"{1 - self.limit:.3g}. To demand at least {self.limit:g}, use --min-ratio "
                f"{self.limit:g} (min_ratio= in Python)."
            )

    @property
    def limits(self) -> list[Limit]:
        """The gate passes if all of them hold."""
        found = [] if self.limit is None else [Limit(self.metric, self.limit)]
        if self.min_ratio is not None:
            found.append(Limit(RATIO, 1 - self.min_ratio))
        return found

    @property
    def metrics(self) -> list[str]:
        """The gaps that are judged: the audit's own, and that of each limit."""
        return list(dict.fromkeys([self.metric, *(limit.metric for limit in self.limits)]))

    def tolerates(self, rate: float | None) -> bool:
        """Whether the limits must hold under a mutant of this rate. One without a rate counts."""
        return self.tolerate is not None and (rate is None or rate <= self.tolerate)
