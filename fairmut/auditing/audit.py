"""The public function `audit`."""

import inspect
import os
import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

from fairmut.auditing import folder, stages
from fairmut.auditing.faults import Faults
from fairmut.auditing.invocation import Call, Command
from fairmut.auditing.options import Options
from fairmut.auditing.plan.decisions import Recorded
from fairmut.auditing.plan.plan import Plan
from fairmut.auditing.result import Audit
from fairmut.data.dataset import Dataset
from fairmut.data.selection import Selection, repeatable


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
    min_ratio: float | None = None,
    strict: bool = True,
    min_rows: int | None = None,
    hide: Iterable[Hashable] = (),
    categorical: Iterable[Hashable] = (),
    plain_text: bool = False,
    split_by: Hashable | None = None,
    by: Iterable[Hashable] = (),
    reference: Mapping[Hashable, Selection] | None = None,
    bands: Mapping[Hashable, Sequence[float]] | None = None,
    aim: Mapping[Hashable, Selection] | None = None,
    test: Dataset | None = None,
    order_by: Hashable | None = None,
    threshold: float | None = None,
    top: float | None = None,
    weights: Hashable | None = None,
    repair: Any = None,
    rechecked: Any = None,
    decisions: Hashable | None = None,
    accepted: Selection | None = None,
    max_minutes: float | None = None,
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
        `"logistic"`, `"forest"`, `"boosting"`, `"svc"` or `"mlp"`, which take any table. The
        copies of a trained one get the columns that it was trained on, and are checked against it.
    faults
        Names of faults, operators, or a mapping from your own names to operators. Any function
        `f(data, seed)` that returns a `Dataset` serves as an operator, and may be named as
        `"module:function"`. With `[]` or `"none"`, the model is judged without any fault.
        The manual :ref:`lists the faults <faults>`.
    rates
        Shares of the rows that a fault aims at. By default 1, 5, 10 and 20% for a named fault, and
        its own rate for an operator.
    worst_case
        Add the fault `worst_case`: the label flips that widen the gap most.
    metric
        The gap to judge, by :ref:`its name <metrics>`.
    margin
        The smallest change of the gap that matters.
    limit, tolerate
        A gate: the absolute gap must be at most `limit`, also under faults up to `tolerate`,
        which is added to the rates. That goes for the two sides, and for each group of `by`.
    min_ratio
        A gate on the selection rates: the lower must be at least this share of the higher, such as
        0.8. It may stand beside `limit`, and `tolerate` applies to it too. With `by` and no
        `reference`, each group is held against the one that is selected most.
    strict
        Pass the gate only if that is proven: every 95% interval is within the limits, and nothing
        casts doubt on the data, the model or the test set. With `False`, it is enough that nothing
        is shown to be beyond them, and that the two sides' estimate is within.
    min_rows
        A group with fewer scored rows is `not judged`: it is listed, but counts for neither the
        gate nor the headline.
    hide
        Columns that the model doesn't get. The protected one may be among them.
    categorical
        Columns whose numbers are codes.
    plain_text
        Give the model categories as text of the dtype `object`, for a Pipeline that selects its
        columns by that dtype.
    split_by
        A column, hidden from the model, whose rows stay on one side of each split.
    by
        Columns whose every value, and every combination of values, is judged as a group of its own.
    reference
        For a column of `by`, the value to compare with, as in `{"race": "White"}`. By default it is
        the privileged value, and else the commonest.
    bands
        For a numeric column of `by`, the numbers at which a new band starts, as in
        `{"age": [25, 60]}`. By default they are the ends of the privileged range, or quartiles.
    aim
        The rows that stand in for the unprivileged group where a fault aims at it, as in
        `{"race": "Asian"}`.
    test, order_by
        One fixed test set in place of random splits: given rows, or the latest 30% by a column.
    threshold, top
        Accept from this chance of the favourable outcome on, or this share of the test rows.
    weights
        A column of sample weights, for fitting and for scoring. The model doesn't get it.
    repair
        Mend each training set, after the fault: `"weights"` for the two sides, `"group_weights"`
        for every group of `by`, `"relabel"` for wrong labels, `"reweigh"`, `"guided"`,
        `"fair_smote"`, `"redistribute"`, or a function from a `Dataset` to another or to weights.
    rechecked
        The true labels of the sample that `Audit.recheck(rows=...)` drew: a Series under its index,
        or the filled-in file. The gate then goes by `Audit.true_scores`.
    decisions, accepted
        Judge the decisions in this column on all rows, and train nothing. `accepted` names the
        values that are acceptances. For scores, `threshold` or `top` may take its place. If the
        table has no labels, make this column its target.
    max_minutes
        Stop after about this time. What is undecided by then is `inconclusive`, and fails the gate
        if it is tolerated.
    out
        A folder for the report and the scores. An interrupted audit resumes from it.
    seed, n_jobs, scheduler, progress
        The same seed gives the same result in any number of processes (-1 is one per core), or on
        the Dask cluster at `scheduler`.

    Returns
    -------
    Audit
        The unmutated model's scores, a verdict on each fault at each rate, and the gate's outcome.

    References
    ----------
    The baseline's interval has the correction of Nadeau and Bengio, "Inference for the
    Generalization Error", Machine Learning 52, 2003.

    Examples
    --------
    >>> from fairmut import audit, datasets
    >>> result = audit(datasets.load("compas"), faults=["label_bias", "row_order"], rates=[0.2])
    >>> result.table[["fault", "rate", "verdict"]]
            fault  rate  verdict
    0  label_bias   0.2  fragile
    1   row_order   0.2   robust
    """
    keywords = {name: value for name, value in locals().items() if name not in ("data", "model")}
    folder.mark_as_outdated(out)
    return carry_out(data, model, options_of(keywords, call="audit(data, model"))


DEFAULTS = dict(audit.__kwdefaults__ or {})


def carry_out(data: Dataset, model: Any, options: Options) -> Audit:
    if options.decisions is None:
        until = stages.deadline(options.max_minutes)
        [(result, *_)] = stages.run([Plan.of(data, model, options)], until)
    else:
        result = stages.judge(Recorded.of(data, model, options)).audit
    if options.out is not None:
        result.save(options.out)
    return result


def options_of(
    keywords: Mapping[str, Any], *, call: str = "", words: Sequence[str] = ()
) -> Options:
    """From some keywords of `audit`, and the start of the Python `call` or a command's `words`."""
    keywords = repeatable(dict(keywords))
    inspect.signature(audit).bind(None, **keywords)  # it refuses an unknown one
    invocation = Command(words) if words else Call(call, _spelt_out(keywords))
    return Options(DEFAULTS | keywords, invocation)


def _spelt_out(keywords: Mapping[str, Any]) -> dict[str, str]:
    """The keywords that differ from their defaults and may change the result."""
    spelt = {}
    for name, value in keywords.items():
        if name not in ("out", "n_jobs", "progress") and repr(value) != repr(DEFAULTS[name]):
            is_table = name == "test" or hasattr(value, "iloc")
            code = re.sub(r"<function (?:\S*\.)?(\S+) at 0x\w+>", r"\1", repr(value))
            spelt[name] = name if is_table else code
    return spelt
