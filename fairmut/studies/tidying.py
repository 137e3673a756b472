"""What becomes of an arbitrary table before a study: its IDs, its dates, its useless columns."""

from collections import defaultdict
from collections.abc import Hashable

import numpy as np

from fairmut.checks import screening, sentences
from fairmut.data.dataset import Dataset, is_numeric
from fairmut.data.ids import names_rows
from fairmut.data.times import as_days
from fairmut.errors import InputError, listing
from fairmut.findings import spell_out


def tidy(data: Dataset) -> tuple[Dataset, list[str]]:
    """The table with nothing but its target and features, and a sentence for each choice."""
    screening.require_enough_rows(data)
    screening.require_plain_cells(data)
    frame = data.frame.reset_index(drop=True).rename(columns=str)
    target = str(data.target)
    protected = str(data.protected)
    hidden = {str(name) for name in data.hide}
    left_out: dict[str, list[Hashable]] = defaultdict(list)  # by reason
    dates = []
    for name in frame.columns.drop([target, protected]):
        # Learners take neither dates nor infinities.
        days = None if name in hidden else as_days(frame[name])
        if days is not None:
            frame[name] = days
        elif is_numeric(frame[name]):
            frame[name] = frame[name].replace([np.inf, -np.inf], np.nan)

        if name in hidden:
            left_out["the card hides them"].append(name)
        elif name == data.order_by:
            left_out["it gives the time order"].append(name)
        elif frame[name].nunique(dropna=False) < 2:
            left_out["they have a single value"].append(name)
        elif days is not None:
            dates.append(name)
        elif names_rows(frame[name]):
            left_out["they look like IDs or names"].append(name)

    frame = frame.drop(columns=[name for names in left_out.values() for name in names])
    if frame.shape[1] < 3:
        raise InputError(
            "No feature is left beside the protected column, so a study has no model to train."
        )
    tidied = Dataset(
        frame,
        target=target,
        favourable=data.favourable,
        protected=protected,
        privileged=data.privileged,
    )
    tidied.notes = data.notes
    tidied.dropped = data.dropped

    choices = list(
        spell_out(screening.screen(tidied, keep=list(frame)).findings, sentences.SENTENCES)
    )
    choices += [f"Left out {listing(names)}, because {why}." for why, names in left_out.items()]
    if dates:
        choices.append(f"The dates in {listing(dates)} count as days since the earliest.")
    if protected in hidden:
        choices.append(f"The studies act on {protected!r}, so it is a feature though it is hidden.")
    return tidied, choices
