"""What goes into the id of a stored fit. A fit is reused only if all of it is the same.

An audit's fits are a cache. Those with other ids stay in the folder, and are not used.
"""

from dataclasses import replace
from typing import Any

import joblib
import numpy as np

from fairmut.auditing.plan.plan import Plan
from fairmut.auditing.plan.settings import settings_of
from fairmut.engine.fingerprints import fingerprint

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
