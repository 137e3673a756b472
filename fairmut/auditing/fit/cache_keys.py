"""What goes into the id of a stored fit. A fit is reused only if all of it is the same.

An audit's fits are a cache. Those with other ids stay in the folder, and are not used.
"""

import inspect
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import cloudpickle
import joblib
import numpy as np

from fairmut.auditing.plan.plan import Plan
from fairmut.auditing.plan.settings import settings_of

VERSION = 2
"""Of the procedure. Raise it when the same settings would give other scores."""

BESIDE_THE_FITS = """faults rates worst_case metric margin limit tolerate min_ratio strict min_rows
    reference max_minutes""".split()
"""These options choose fits or judge them. Any other, a new one too, is taken to change them."""


def context(plan: Plan) -> list[Any]:
    """What all fits of an audit have in common."""
    rows = plan.rows
    splits = rows.splits
    repair = plan.repair
    known = repair.known if repair else None
    arrays: list[Any] = [splits.clusters, rows.unscored, plan.groups.kinds.codes]
    if known:
        arrays += [plan.sample.is_rechecked, known.is_favourable, known.stands_for]
    shaping = set(plan.options.keywords) - set(BESIDE_THE_FITS)
    return [
        VERSION,
        plan.checksum,
        rows.everyone.frame.dtypes.astype(str).tolist(),
        repr({name: own for name, own in settings_of(plan).items() if name in shaping}),
        fingerprint(plan.learner.model),
        repr(replace(plan.learner, model=None)),
        [splits.rows, splits.training_rows],
        repair and [repair.metric, fingerprint(repair.function or repair.name)],
        [None if own is None else joblib.hash(np.asarray(own, dtype=float)) for own in arrays],
    ]


def fingerprint(value: Any) -> str:
    """A hash of a model or operator that changes with its settings, and with a user's own code."""
    sources = []
    for part in [value, *getattr(value, "get_params", dict)().values()]:
        while isinstance(part, partial):
            part = part.func
        code = part if inspect.isfunction(part) else type(part)
        if code.__module__.partition(".")[0] not in ("builtins", "sklearn", "fairmut", "numpy"):
            for scope in (code, inspect.getmodule(code)):  # the file holds helpers and constants
                with suppress(OSError, TypeError):
                    sources.append(inspect.getsource(scope))  # type: ignore[arg-type]
    try:
        return str(joblib.hash([value, sources]))
    except Exception:  # a lambda or a local class, which only cloudpickle takes
        return str(joblib.hash([cloudpickle.dumps(value), sources]))
