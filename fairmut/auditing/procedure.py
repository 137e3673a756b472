"""The audit: train with and without each fault until every verdict is in."""

import os
from collections.abc import Hashable, Iterable
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from fairmut import models, runner
from fairmut.auditing import breakdown, screening, verdicts
from fairmut.auditing import faults as catalogue
from fairmut.auditing.faults import Faults, Mutant
from fairmut.auditing.lab import Lab
from fairmut.auditing.result import COLUMNS, Audit
from fairmut.auditing.trial import Trial, fingerprint
from fairmut.auditing.verdicts import LOOKS, Rules
from fairmut.data.dataset import Dataset, checksum, is_numeric
from fairmut.data.selection import parts
from fairmut.errors import InputError, require_choice
from fairmut.guided.search import Search
from fairmut.guided.worst import WorstCase, behind
from fairmut.jobs import Row
from fairmut.operators.base import check_seed
from fairmut.store import Store

VERSION = 1
"""Of the procedure. Raise it when the same settings would give other scores."""


def audit(
    data: Dataset,
    model: Any = "logistic",
    *,
    faults: Faults | None = None,
    rates: Iterable[float] | None = None,
    worst_case: bool = False,
    metric: str = "spd",
    margin: float = 0.02,
    limit: float | None = None,
    tolerate: float | None = None,
    hide: Iterable[Hashable] = (),
    categorical: Iterable[Hashable] = (),
    split_by: Hashable | None = None,
    cross: Hashable | None = None,
    out: str | os.PathLike[str] | None = None,
    seed: int = 0,
    n_jobs: int = 1,
    scheduler: str | None = None,
    progress: bool = False,
) -> Audit:
    """Find out which flaws in its training data would break a model's fairness.

    Parameters
    ----------
    data
        The rows. Every repeat splits them afresh, and only training rows are mutated.
    model
        Any scikit-learn classifier or Pipeline, which gets a DataFrame and is never changed; or
        `"logistic"`, `"forest"`, `"boosting"`, `"svc"` or `"mlp"`, which take any table.
    faults
        Names of faults, operators, or a mapping from your own names to operators. Any function
        `f(data, seed)` that returns a `Dataset` serves as an operator.
    rates
        Shares of the rows that a fault aims at. By default 1, 5, 10 and 20% for a named fault, and
        its own rate for an operator.
    worst_case
        Add the fault `worst_case`: the label flips that widen the gap most.
    metric
        The gap to judge: one of the last five scores of `metrics.score`.
    margin
        The smallest change of the gap that matters.
    limit, tolerate
        A gate: the absolute gap must be at most `limit`, also under faults up to `tolerate`,
        which is added to the rates.
    hide
        Columns that the model doesn't get. The protected one may be among them.
    categorical
        Columns whose numbers are codes.
    split_by
        A column, hidden from the model, whose rows stay on one side of each split.
    cross
        A column to cross with the protected one in `Audit.groups`.
    out
        A folder for the report and the scores. An interrupted audit resumes from it.
    seed, n_jobs, scheduler, progress
        The same seed gives the same result in any number of processes (-1 is one per core), or on
        the Dask cluster at `scheduler`.

    Examples
    --------
    >>> from fairmut import datasets
    >>> result = audit(datasets.load("compas"), faults=["label_bias", "row_order"], rates=[0.2])
    >>> result.table[["fault", "rate", "verdict"]]
            fault  rate  verdict
    0  label_bias   0.2  fragile
    1   row_order   0.2   robust
    """
    if not isinstance(data, Dataset):
        raise InputError("audit needs a Dataset: Dataset(frame, target=..., favourable=..., ...).")
    check_seed(seed)
    if out is not None and Path(out).is_file():
        raise InputError(f"{out} is a file. Name a folder for the report and the scores.")
    rules, estimator = Rules(metric, margin, limit, tolerate), models.resolve(model)
    rates = None if rates is None else parts(rates)
    mutants = [catalogue.name_proxy(m, data.frame) for m in catalogue.choose(faults, rates)]
    hide, categorical = parts(hide), parts(categorical)
    for name in [*hide, *categorical, *(c for c in (split_by, cross) if c is not None)]:
        require_choice("column", name, data.features.columns)
    screening.require_enough_rows(data)
    screening.require_plain_cells(data)
    if split_by is not None:
        _require_many(data, split_by)
        hide.append(split_by)
    data = data.with_frame(data.frame.astype(dict.fromkeys(categorical, "category")))
    # A user's own pipeline may refer to any column, so none is taken from it unasked.
    keep = categorical if isinstance(model, str) else list(data.frame)
    screened = screening.screen(data, hidden=set(hide), keep=keep)
    hidden = tuple(dict.fromkeys([*hide, *screened.set_aside]))
    if worst_case:  # one direction for all repeats, or their effects could cancel
        against = behind(Search(data, metric=metric, hide=hidden, seed=seed))
        operator = WorstCase(rate=1, metric=metric, against=against, hide=hidden)
        worst = Mutant("worst_case", operator, catalogue.WORST_CASE)
        mutants += catalogue.at_rates(worst, sorted(set(rates or catalogue.RATES)))
    if tolerate:
        mutants = catalogue.with_rate(mutants, tolerate)

    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()) if out is None else out)
        folder.mkdir(parents=True, exist_ok=True)
        dispatch = stack.enter_context(runner.workers(data, n_jobs=n_jobs, scheduler=scheduler))
        trial = Trial(models.seeded(estimator, 0), hidden, split_by)
        lab = Lab(trial, dispatch, Store(folder / "scores.csv"), checksum(data), seed, progress)
        lab.context = [VERSION, lab.checksum, data.frame.dtypes.astype(str).tolist(), seed]
        lab.context += [fingerprint(trial.model), repr(hidden), repr(split_by)]
        mutants, column_notes = _aim_at_columns(mutants, data, lab)
        if tolerate is not None and not any(rules.gates(m.key["rate"]) for m in mutants):
            raise InputError(f"No fault can be tried at a rate up to {tolerate:g}. Add another.")
        baseline = lab.baseline(cross)
        table = _settle(mutants, baseline, rules, lab)

    notes = [*screened.notes, *column_notes]
    if idle := int((table["rows"] == 0).sum()):
        notes.append(f"{idle} mutant(s) touch no row at their rate, so their verdict says nothing.")
    if reused := sum(map(len, lab.runs.values())) - lab.trained:
        notes.append(f"{reused:,} fits come from an earlier run into the same folder.")
    notes += [f"{count:,} × {kind} in training." for kind, count in sorted(lab.warnings.items())]
    result = Audit(
        table=table,
        baseline=verdicts.baseline_table(baseline, len(data)),
        groups=breakdown.table(data, cross, baseline["cells"]),
        scores=pd.concat(lab.runs.values()).reset_index().drop(columns="cells"),
        notes=tuple(notes),
        _data=data,
        _rules=rules,
        _settings=dict(
            model=model if isinstance(model, str) else " ".join(repr(model).split()),
            faults=list(dict.fromkeys(mutant.fault for mutant in mutants)),
            operators=list(dict.fromkeys(m.meaning for m in mutants if m.own)) or None,
            rates=rates or "the default",
            hide=list(hidden),
            categorical=categorical,
            split_by=split_by,
            cross=cross,
            seed=seed,
            checksum=lab.checksum,
        ),
        _meanings={mutant.fault: mutant.meaning for mutant in mutants},
    )
    if out is not None:
        result.save(out)
    return result


def _require_many(data: Dataset, split_by: Hashable) -> None:
    if (distinct := data.frame[split_by].nunique()) < 10:
        raise InputError(
            f"Column {split_by!r} has {distinct} value(s), too few to split by. "
            "Name a column that identifies people or other small clusters."
        )


def _aim_at_columns(
    mutants: list[Mutant], data: Dataset, lab: Lab
) -> tuple[list[Mutant], list[str]]:
    """Give each named column fault the column that the model leans on most, and say which."""
    if not any(map(catalogue.lacks_column, mutants)):
        return mutants, []
    ranked = list(lab.reliance().sort_values(ascending=False, kind="stable").index)
    numeric = [name for name in ranked if is_numeric(data.frame[name])]
    notes = []
    if ranked:
        also = (
            f", and among numbers on {numeric[0]!r}" if numeric[:1] not in ([], ranked[:1]) else ""
        )
        notes.append(
            f"The model leans most on {ranked[0]!r}{also}. The column faults strike there."
        )
    aimed = [(mutant, catalogue.aim(mutant, ranked, numeric)) for mutant in mutants]
    for fault in dict.fromkeys(mutant.fault for mutant, found in aimed if found is None):
        notes.append(f"Left out {fault}: the model has no column that suits it.")
    return [found for _, found in aimed if found], notes


def _settle(mutants: list[Mutant], baseline: pd.DataFrame, rules: Rules, lab: Lab) -> pd.DataFrame:
    """Look after 5, 10, 20 and 40 repeats, and give more only to the undecided mutants."""
    rows: dict[int, Row] = {}
    undecided = dict(enumerate(mutants))
    for repeats in LOOKS:
        causes = lab.train(undecided, repeats)
        for n, mutant in list(undecided.items()):
            row: Row = mutant.key | {"metric": rules.metric, "repeats": len(lab.runs[n])}
            if n in causes:
                row["cause"] = causes[n]
            else:
                row |= verdicts.judge(lab.runs[n], baseline, rules, mutants=len(mutants))
            if row["cause"]:
                row |= {"verdict": "error", "direction": "none", "within_limit": False}
            gated = rules.gates(row["rate"])
            if row["verdict"] != "inconclusive" and not (gated and row["within_limit"] is None):
                del undecided[n]
            rows[n] = row | {"within_limit": bool(row["within_limit"]) if gated else None}
    table = pd.DataFrame(rows.values(), columns=COLUMNS)
    table["column"] = pd.Series([row["column"] for row in rows.values()], dtype=object)
    return table.astype({"rows": "Int64", "rate": float, "within_limit": "boolean"})
