"""The opening page's sentences."""

from collections.abc import Iterator

import pandas as pd

from fairmut.analysis import claims, editing, scoreboard, streams
from fairmut.analysis.claims import Stored
from fairmut.analysis.names import join, name

STUDIES = ("blind", "redistribution", "noise", "streams", "guided", "repair")


def summary(stored: Stored) -> str:
    """A list of the findings that the stored runs support."""
    return "\n".join(f"- {line}" for line in _lines(stored))


def _lines(stored: Stored) -> Iterator[str]:
    yield f"[Scoreboard](scoreboard). {scoreboard.headline(scoreboard.board(stored))}"

    winners = claims.winners(stored)
    if len(winners):
        real = (winners["beyond chance"] & winners["keeps a gain"]).sum()
        yield (
            f"[Blind mutation](thesis_verdicts). Of the thesis's {len(winners)} best-mutant "
            "gains that "
            f"we have retested, **{real} beat chance and survive a new split**."
        )

    pair = streams.compare("adult", stored["streams", "adult"], streams.TABLE_2)["ours"].unstack()
    if pair["eod"].notna().all():
        fair, plain = (pair.loc[learner] for learner in streams.TABLE_2)
        yield (
            "[CFSMOTE](cfsmote_vs_csmote-adult). On Adult its opportunity gap is "
            f"**{fair['eod']:.1f} "
            f"points against C-SMOTE's {plain['eod']:.1f}**, at a balanced accuracy of "
            f"{fair['balanced_accuracy']:.1f}% against {plain['balanced_accuracy']:.1f}%."
        )

    repairs = {
        dataset: editing.repair_targets(found)
        for (study, dataset), found in stored.items()
        if study == "repair" and found.complete
    }
    if repairs:
        cases = pd.concat(repairs)
        closed = (cases["gap left"].abs() < editing.CLOSED).sum()
        yield (
            f"[Guided repair](repair-compas). Flipping chosen labels brings the mean gap under "
            f"{editing.CLOSED} in **{closed} of {len(cases)} cases** on "
            f"{join(map(name, repairs))}, in "
            f"{cases['met'].sum()} of them at no more cost in accuracy than fairlearn's "
            "`ExponentiatedGradient`."
        )
