"""Why a number is not reproduced. A cause is given only where its test passes on our runs."""

from typing import Any

import pandas as pd

NOTES = {
    "Other rows": """The thesis counted on other rows than it describes. Its value is exactly ours
        for Adult's complete rows, or for the full Bank file.""",
    "Misprint": """No selection of rows that we tried gives this value. It is a slip in the thesis
        (see below) or in the machine-read text.""",
    "The split": """The published value lies within what other splits give us. For Tables 7 and 8
        that was tested by rerunning one fold of logistic regression's mutants on ten other splits.
        For Table 7's deviations and Table 8 the rule takes the spread from the folds alone, which
        is too strict.""",
    "Encoding": """No split gives this value with label encoding, but one does with one-hot
        categories, which the thesis may have used.""",
    "Untested": """A statistic of Table 7 or 8, for which the split is the likely cause. Rerunning
        the mutants on other splits was affordable for logistic regression alone.""",
    "Their spread": """Ours lies within two of the paper's own standard deviations.""",
    "Another learner": """Our learner differs by design, as the [manual](../manual/streams) lists.
        C-SMOTE and FABBOO were published on MOA's trees, and FAHT with a merit that ignores
        fairness for nominal features. We didn't rebuild those to confirm the cause.""",
    "Not found": """None of these causes explains it. It may be one of the rule's chance misses, or
        the source's features or preprocessing may differ from our reading.""",
}


def note(row: Any) -> str:
    """The key in `NOTES` for a row of the scoreboard."""

    def between(least: float, most: float) -> bool:
        slack = 0.5 * 10.0**-row.digits
        return bool(least - slack <= row.published <= most + slack)

    if row.kind == "data facts":
        return "Other rows" if row.published == row.elsewhere else "Misprint"
    if row.source == "lammers":
        if abs(row.published - row.ours) <= 2 * row.published_sd:
            return "Their spread"
        return "Not found" if row.learner.startswith("cfsmote") else "Another learner"
    if between(row.least, row.most):
        return "The split"
    if between(row.least_one_hot, row.most_one_hot):
        return "Encoding"
    return "Untested" if pd.isna(row.least) else "Not found"


def explain(board: pd.DataFrame) -> str:
    counts = board["note"].value_counts()
    found = [key for key in NOTES if key in counts]
    return "\n".join(
        f"- **{key}** ({counts[key]}). {' '.join(NOTES[key].split())}" for key in found
    )
