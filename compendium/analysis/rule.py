"""The one rule that holds a published number against ours, and the controls of that rule."""

import numpy as np
import pandas as pd

from fairmut.studies import Results

VERDICTS = REPRODUCED, MISSED, OPEN = "reproduced", "not reproduced", "can't be compared"
PLACE = ["source", "table", "dataset", "statistic", "metric"]
"""With the learner, these name a published number."""
BLUNT = 0.75
"""The rule can't discriminate where wrong learners pass this often, relative to the right one."""


def can_judge(runs: Results) -> bool:
    """A quick run is another experiment than the paper's, so it neither matches nor misses."""
    return runs.complete and "quick" not in list(runs.protocol.get("scale", []))


def judge(table: pd.DataFrame) -> pd.Series:
    """Reproduced: within twice our spread, plus half the last printed digit."""
    allowed = 2 * table["spread"] + 0.5 * 10.0 ** -table["digits"] + 1e-9
    near = (table["published"] - table["ours"]).abs() <= allowed
    return near.map({True: REPRODUCED, False: MISSED}).where(table["complete"].astype(bool), OPEN)


def repeats(board: pd.DataFrame) -> pd.Series:
    """For a number that the thesis prints twice, where it first stands; else nothing.

    That is a learner's whole row of Table 6 that equals its row of Table 5, or its row of Table 8
    for parity that equals the one for opportunity, because one mutant won both.
    """
    first_printed = {("6", "baseline"): ("5", "baseline"), ("8", "best spd"): ("8", "best eod")}
    keys = ["dataset", "learner", "table", "statistic"]
    rows = dict(list(board[board["source"] == "herbay"].groupby(keys)))
    found = pd.Series("", index=board.index)
    for (dataset, learner, *place), again in rows.items():
        if first := first_printed.get(tuple(place)):
            before = rows[dataset, learner, *first]
            if before["published"].tolist() == again["published"].tolist():
                found[again.index] = f"Table {first[0]}"
    return found


def wrong_learners(board: pd.DataFrame) -> pd.Series:
    """For each published score, the share of the table's other learners whose runs pass for it."""
    scores = board[(board["kind"] == "scores") & board["complete"].astype(bool)]
    theirs = scores[[*PLACE, "learner", "published", "digits"]].reset_index(names="row")
    ours = scores[[*PLACE, "learner", "ours", "spread", "complete"]]
    pairs = theirs.merge(ours, on=PLACE, suffixes=("", " other"))
    pairs = pairs[pairs["learner"] != pairs["learner other"]]
    return (judge(pairs) == REPRODUCED).groupby(pairs["row"]).mean().reindex(board.index)


def counted(board: pd.DataFrame) -> pd.DataFrame:
    """The published scores, each once."""
    return board[(board["kind"] == "scores") & (board["repeats"] == "")]


def controls(board: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """How many scores are reproduced, and the share that right and wrong learners pass."""
    scores = counted(board).query("verdict != @OPEN")
    groups = scores.assign(passes=scores["verdict"] == REPRODUCED).groupby(by, sort=False)
    right, wrong = groups["passes"].mean(), groups["wrong_learners"].mean()
    return pd.DataFrame(
        {
            "scores": groups.size(),
            "reproduced": groups["passes"].sum(),
            "right learner": right,
            "wrong learner": wrong,
            "tells learners apart": np.where(wrong < BLUNT * right, "yes", "no"),
        }
    )
