"""The groups that an audit counts its decisions by."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from fairmut import grouping
from fairmut.auditing.options import Options
from fairmut.auditing.plan.rows import AuditedRows
from fairmut.data.dataset import is_numeric
from fairmut.data.groups import Groups
from fairmut.data.selection import parts
from fairmut.errors import InputError, require_choice
from fairmut.findings import Finding, note
from fairmut.grouping import MOST_GROUPS, Grouping
from fairmut.operators.base import Rows

MOST_SHOWN = 15
"""`Audit.groups` lists so many values of a text column, and joins the rarer ones."""


@dataclass(frozen=True)
class AuditedGroups:
    """All codes are of `AuditedRows.everyone`."""

    sides: Grouping
    by: Grouping | None
    pooled: Grouping | None
    """The protected values that a side pools, unless `by` holds them against the privileged one."""
    shown: Groups
    """The rows of `Audit.groups`, by side and protected value."""
    shown_codes: pd.DataFrame
    """For each of those, the code of its side as `group`, and its `value`."""
    kinds: Groups
    """Rows of one kind are alike in all that the gate asks. Each fit's decisions are counted so."""
    examples: Rows
    """One row of each kind."""
    findings: list[Finding]

    @classmethod
    def of(cls, rows: AuditedRows, options: Options) -> Self:
        data = rows.everyone
        columns = list(dict.fromkeys(parts(options.by)))
        reference = options.reference or {}
        bands = options.bands or {}
        for name in columns:
            require_choice("column", name, data.features.columns)
        for flag, given in (("--reference", reference), ("--bands", bands)):
            if strays := [name for name in given if name not in columns]:
                raise InputError(f"{flag} names the column {strays[0]!r}. Add --by for it.")

        # 1. The groups. The complete rows alone say where a band starts, as they do for a repair.
        starts = {
            name: grouping.band_starts(rows.data, name, bands.get(name))
            for name in [*columns, data.protected]
        }
        sides = Grouping.two_sides(data)
        by = Grouping.by(data, {n: starts[n] for n in columns}, reference) if columns else None
        # The user's bands may straddle the sides, and so hide what a side pools.
        usual = grouping.band_starts(rows.data, data.protected, None)
        values = grouping.values_of(data, data.protected, usual)
        pooled = Grouping.within_sides(data, _commonest(values, MOST_GROUPS))
        values = grouping.values_of(data, data.protected, starts[data.protected])
        if not is_numeric(data.frame[data.protected]) or len(values.labels) > MOST_GROUPS:
            values = _commonest(values, MOST_SHOWN)
        shown, codes = grouping.intersect([sides.cells, values])
        shown_codes = pd.DataFrame(
            dict(group=codes[:, 0], value=np.take(values.labels, codes[:, 1]))
        )

        # 2. The kinds of row that those and the blanks make.
        blanks = [Groups(np.asarray(own, dtype=np.intp), ()) for own in (rows.labels, rows.is_sure)]
        kinds, _ = grouping.intersect([pooled.cells, shown, *blanks, (by or sides).cells])
        _, examples = np.unique(kinds.codes, return_index=True)

        findings = []
        for name in columns:
            if count := int(data.frame[name].isna().sum()):
                findings.append(note("group_unknown", column=name, rows=count))
            if starts[name] is not None:
                labels = grouping.values_of(data, name, starts[name]).labels
                findings.append(note("cut_into_bands", column=name, bands=labels))
        if options.criteria.min_rows is not None and not columns:
            findings.append(note("option_idle", flag="--min-rows", reason="there is no --by"))
        is_judged = data.protected in set(columns) - {*reference, *bands}
        is_needed = pooled.pairs and not is_judged
        return cls(
            sides, by, pooled if is_needed else None, shown, shown_codes, kinds, examples, findings
        )


def _commonest(values: Groups, most: int) -> Groups:
    """Those first, and all others as one. Among values of one size, the earlier comes first."""
    by_size = np.argsort(-values.sizes, kind="stable")
    labels = [values.labels[code] for code in by_size]
    if len(labels) > most + 1:
        labels[most:] = ["(rarer values)"]
    return Groups(np.minimum(np.argsort(by_size)[values.codes], most), tuple(labels))
