"""Which columns a model gets. Audits and repairs settle that in this one way."""

from collections.abc import Collection, Hashable
from typing import Any

from fairmut.checks import screening
from fairmut.data.dataset import Dataset
from fairmut.data.schema import with_truth_values
from fairmut.errors import require_choice
from fairmut.estimators import inputs
from fairmut.estimators.cloning import is_trained
from fairmut.findings import Finding, doubt, note


def settle(
    data: Dataset, model: Any, hide: Collection[Hashable], categorical: Collection[Hashable]
) -> tuple[Dataset, tuple[Hashable, ...], list[Finding]]:
    """The data as the model takes it, the columns that the model doesn't get, and any findings."""
    asked = list(dict.fromkeys([*data.hide, *hide]))
    for name in asked:
        require_choice("column", name, data.features.columns)
    if isinstance(model, str):
        screened = screening.screen(data, hidden=asked, keep=categorical)
        return data, (*asked, *screened.set_aside), screened.findings

    # A user's own model may refer to any column, so it loses only those that it doesn't know.
    known = inputs.trained_columns(model, data, asked) or []
    unknown = [name for name in data.features if known and name not in (*known, *asked)]
    hidden = (*asked, *unknown)
    # Its columns swap places among themselves, so a table that is in order stays as it is.
    in_order = iter(known)
    data = data.with_frame(data.frame[[next(in_order) if n in known else n for n in data.frame]])
    data = with_truth_values(data, [name for name in known if name not in categorical])

    findings = screening.screen(data, hidden=hidden, keep=data.frame).findings
    if ids := screening.id_columns(data, exempt=[*hidden, *categorical]):
        findings.append(note("ids_kept", columns=ids))
    if unknown:
        findings.append(note("columns_unknown_to_the_model", columns=unknown))
    if len(known) > 1 and not inputs.knows_names(model, data):
        # A frozen model has no copy that would show a wrong order.
        findings.append((note if is_trained(model) else doubt)("order_assumed", columns=known))
    if withheld := [name for name in known if name in hidden]:
        findings.append(doubt("trained_columns_hidden", columns=withheld))
    return data, hidden, findings
