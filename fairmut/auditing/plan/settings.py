"""What is needed to repeat an audit, as plain values."""

import datetime
from typing import Any

from fairmut._version import __version__
from fairmut.auditing.plan.plan import Plan
from fairmut.data.selection import as_text, parts
from fairmut.engine.store import versions
from fairmut.estimators import signatures

WITHOUT_EFFECT = ("out", "n_jobs", "scheduler", "progress")
"""The options that can't change a result."""


def settings_of(plan: Plan) -> dict[str, Any]:
    options = plan.options
    rows = plan.rows
    data = rows.data
    description = name = plan.model
    if plan.own_model is not None:
        description = " ".join(repr(plan.own_model).split())
        name = type(signatures.last_step(plan.own_model)[1]).__name__
    has_labels = options.decisions != data.target
    accepted = options.accepted
    if not (has_labels or options.rule) and options.threshold is accepted is None:
        accepted = data.favourable
    rates = "the default" if options.rates is None else parts(options.rates)
    if options.decisions is not None:
        name = f"the decisions in {options.decisions!r}"
        rates = []
    return {
        **data.origin,
        "rows": len(data) if options.test is None else len(rows.training),
        "target": data.target if has_labels else None,
        "favourable": as_text(data.favourable) if has_labels else None,
        "protected": data.protected,
        "privileged": as_text(data.privileged),
        "unprivileged": None if data.unprivileged is None else as_text(data.unprivileged),
        "model": description,
        "model_name": name,
        # Each option as it was given, unless the plan has settled it further below.
        **{n: value for n, value in options.keywords.items() if n not in (*WITHOUT_EFFECT, "test")},
        "accepted": None if accepted is None else as_text(accepted),
        "faults": list(dict.fromkeys(mutant.fault for mutant in plan.mutants)),
        "operators": list(dict.fromkeys(m.meaning for m in plan.mutants if m.own)) or None,
        "repair": plan.repair.name if plan.repair else None,
        "rechecked": int(plan.sample.is_rechecked.sum()) or None,
        "rates": rates,
        "hide": list(rows.hidden),
        "categorical": parts(options.categorical),
        "by": parts(options.by),
        "reference": _as_texts(options.reference),
        "bands": _as_texts(options.bands),
        "aim": _as_texts(plan.aim),
        "order_by": rows.order_by,
        "test_rows": len(data) - len(rows.training) or None,
        "test_share": rows.splits.test_share,
        "command": str(options.invocation),
        "copies_kept_together": rows.keeps_copies_together,
        "checksum": plan.checksum,
        "date": datetime.date.today().isoformat(),
        "versions": {
            **signatures.library_versions(plan.learner.model),
            "fairmut": __version__,
            **versions(),
        },
    }


def _as_texts(by_column: Any) -> dict[str, str] | None:
    return {str(name): as_text(value) for name, value in (by_column or {}).items()} or None
