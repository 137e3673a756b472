"""The mutants that a choice of faults and rates comes to."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, Self

from fairmut import models
from fairmut import operators as op
from fairmut.auditing.faults import DEFAULT, NAMED, RATES, WORST_CASE, Faults, Mutation
from fairmut.auditing.options import Options
from fairmut.data.dataset import Dataset
from fairmut.data.selection import parts
from fairmut.errors import InputError, require_choice
from fairmut.findings import Finding, doubt, note
from fairmut.guided.search import Search
from fairmut.guided.worst import WorstCase, group_behind
from fairmut.operators.base import steps_of


@dataclass(frozen=True)
class Mutant:
    """A fault at one rate."""

    fault: str
    operator: Mutation
    meaning: str
    own: bool = False
    """Whether the operator is the user's. Its meaning then spells it out."""

    @property
    def rate(self) -> float | None:
        """None for a function, and for a chain that has one and no rate to vary."""
        steps = [step for step, _ in steps_of(self.operator, 0)]
        operators = [step for step in steps if isinstance(step, op.Operator)]
        if len(operators) < len(steps) and not any(own.has_a_rate for own in operators):
            return None
        return getattr(self.operator, "rate", None)

    @property
    def key(self) -> dict[str, Any]:
        """The columns that name its rows in a table."""
        aims = {name: getattr(self.operator, name, None) for name in ("column", "group", "label")}
        return {"fault": self.fault, **aims, "rate": self.rate}

    @property
    def lacks_column(self) -> bool:
        """Whether it is a named column fault that still waits for its column."""
        return getattr(self.operator, "column", "") is None

    def at_rates(self, rates: Iterable[float]) -> list[Self]:
        """One mutant per rate. A fault that has no rate to vary stays one mutant."""
        operator = self.operator
        if not (isinstance(operator, op.Operator) and operator.has_a_rate):
            return [self]
        return [replace(self, operator=operator._at_rate(rate)) for rate in rates]

    def on_first_of(self, ranked: list[Hashable], numeric: list[Hashable]) -> Self | None:
        """On the first of the `ranked` columns that suits it; None if none does."""
        if not self.lacks_column:
            return self
        operator: Any = self.operator
        suited = numeric if operator.needs_numbers else ranked
        return replace(self, operator=replace(operator, column=suited[0])) if suited else None


def asked_for(options: Options, training: Dataset, hidden: tuple[Hashable, ...]) -> list[Mutant]:
    """All mutants of an audit. Those of a named column fault still lack their column."""
    criteria = options.criteria
    rates = None if options.rates is None else parts(options.rates)
    mutants = [_name_proxy(mutant, training) for mutant in choose(options.faults, rates)]
    if options.worst_case:
        # The search takes one direction for all repeats, or their effects could cancel.
        search = Search(training, metric=criteria.metric, hide=hidden, seed=options.seed)
        worst = WorstCase(rate=1, metric=criteria.metric, against=group_behind(search), hide=hidden)
        mutants += Mutant("worst_case", worst, WORST_CASE).at_rates(sorted(set(rates or RATES)))
    return _also_at(criteria.tolerate, mutants) if criteria.tolerate else mutants


def on_idle_options(options: Options, mutants: list[Mutant]) -> Iterator[Finding]:
    """Those that none of these faults takes."""
    steps = (step for mutant in mutants for step, _ in steps_of(mutant.operator, 0))
    if options.aim and not any(getattr(step, "group", None) == "unprivileged" for step in steps):
        yield note("option_idle", flag="--aim", reason="no fault aims at the unprivileged group")
    if options.worst_case and (parts(options.by) or options.weights is not None):
        yield (note if options.criteria.tolerate is None else doubt)("worst_case_of_the_sides")
    if options.rates is not None and all(mutant.at_rates([]) for mutant in mutants):
        yield note("option_idle", flag="--rate", reason="no fault has a rate to vary")


def choose(faults: Faults | None, rates: Iterable[float] | None) -> list[Mutant]:
    """These faults at these rates. An own operator keeps its own rate unless rates are given."""
    asked = None if rates is None else sorted(set(rates))
    if asked is not None and not (asked and all(0 < rate <= 1 for rate in asked)):
        raise InputError(f"Rates are shares above 0 and up to 1, such as 0.05, not {asked}.")

    mutants: list[Mutant] = []
    for name, fault in _with_names(faults):
        if name == "none":
            raise InputError("The name 'none' is the baseline's. Give the fault another.")
        if isinstance(fault, str):
            require_choice("fault", fault, NAMED)
            found = Mutant(name or fault, *NAMED[fault]).at_rates(asked or RATES)
        elif callable(fault) and not isinstance(fault, type):
            steps = (step for step, _ in steps_of(fault, 0))
            title = " | ".join(getattr(step, "__name__", type(step).__name__) for step in steps)
            meaning = repr(fault) if isinstance(fault, op.Operator) else f"the function {title}"
            # A function's name mustn't pass for one of ours.
            title = name or (f"own {title}" if title in ("none", *NAMED) else title)
            own = Mutant(_unused_name(title, fault, mutants), fault, meaning, own=True)
            found = own.at_rates(asked) if asked else [own]
        else:
            raise InputError(f"A fault is a name or an instance of an operator, not {fault!r}.")
        mutants += [mutant for mutant in found if mutant not in mutants]
    return mutants


def _with_names(faults: Faults | None) -> list[tuple[str | None, str | Mutation]]:
    """Each fault, after the user's own name for it if there is one."""
    if faults is None:
        faults = DEFAULT
    elif isinstance(faults, str) or callable(faults):
        faults = [faults]
    pairs = faults.items() if isinstance(faults, Mapping) else ((None, own) for own in faults)
    # "none" asks for the baseline, which is always there.
    return [(name, models.imported(fault, "fault")) for name, fault in pairs if fault != "none"]


def _also_at(rate: float, mutants: list[Mutant]) -> list[Mutant]:
    """The mutants, with each fault at this rate too, and in the order of its rates."""
    further = [added for mutant in mutants for added in mutant.at_rates([rate])]
    by_fault: dict[str, list[Mutant]] = {}
    for mutant in [*mutants, *further]:
        known = by_fault.setdefault(mutant.fault, [])
        if all(other.operator != mutant.operator for other in known):
            known.append(mutant)
    return [m for known in by_fault.values() for m in sorted(known, key=lambda m: m.rate or 0)]


def _unused_name(name: str, operator: Mutation, mutants: list[Mutant]) -> str:
    """The name, numbered if it already stands for an operator that differs in more than rate."""

    def kind(operator: Mutation) -> Mutation:
        return operator._at_rate(1) if isinstance(operator, op.Operator) else operator

    taken = {mutant.fault for mutant in mutants if kind(mutant.operator) != kind(operator)}
    names = (name if n == 1 else f"{name} {n}" for n in range(1, len(taken) + 2))
    return next(free for free in names if free not in taken)


def _name_proxy(mutant: Mutant, data: Dataset) -> Mutant:
    """Among numbered columns `proxy` takes the next number, as scikit-learn refuses a mixture."""
    operator: Any = mutant.operator
    if mutant.own or not isinstance(operator, op.Proxy):
        return mutant
    numbers: list[Any] = [name for name in data.frame if isinstance(name, Integral)]
    return replace(mutant, operator=replace(operator, name=max(numbers) + 1)) if numbers else mutant
