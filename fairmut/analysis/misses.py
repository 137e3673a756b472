"""Why a number is not reproduced. A cause is given only where its test passes on our runs."""

import pandas as pd

READINGS = {"one-hot": "One-hot", "ranks": "Ranks", "apart": "Scaled apart"}
"""The experiments of the noise study that preprocess in another way, and their notes."""
NOTES = {
    "Other rows": """The thesis counted on other rows than it describes. Its value is exactly ours
        for Adult's complete rows, or for the full Bank file.""",
    "Misprint": """No selection of rows that we tried gives this value. It is a slip in the thesis
        (see below) or in the machine-read text.""",
    "The split": """The published value lies within what other splits give us. For Tables 7 and 8
        that was tested on ten other splits, with one fold of logistic regression's mutants and
        every learner's winning mutations. For Table 7's deviations and Table 8 the rule takes the
        spread from the folds alone, which is too strict.""",
    "Ranks": """No split gives this value as we read the thesis, but one does if its label encoder
        also ran over the numeric columns, which turns them into ranks.""",
    "Scaled apart": """No split gives this value as we read the thesis, but one does if training
        and test rows are each scaled by their own extremes.""",
    "One-hot": """No split gives this value with the label encoding that the thesis names, but one
        does with one-hot categories.""",
    "Sign": """It is ours to the digit, with the other sign. As printed, it contradicts its own
        row (see below).""",
    "Untested": """A statistic of Table 7 for RF, SVC or MLP. Rerunning all mutants on other splits
        was affordable for logistic regression alone, where the split explains most such misses.""",
    "Their spread": """Ours lies within two of the paper's own standard deviations.""",
    "The port's merit": """The paper's FAHT is a port whose splits ignore fairness. Our shuffles
        with that merit lie on both sides of the published value.""",
    "MOA's trees": """C-SMOTE and FABBOO were published on MOA's trees, and ours run on river's.
        With MOA's in their place, the same code meets the rule.""",
    "Not found": """None of these causes explains it. It may be one of the rule's chance misses, or
        the source's features or preprocessing may differ from our reading.""",
}


def note(row: pd.Series) -> str:
    """The key in `NOTES` for a row of the scoreboard."""
    slack = 0.5 * 10.0**-row.digits

    def between(least: float, most: float) -> bool:
        return bool(least - slack <= row.published <= most + slack)

    if row.kind == "data facts":
        return "Other rows" if row.published == row.elsewhere else "Misprint"
    if row.source == "lammers":
        if abs(row.published - row.ours) <= 2 * row.published_sd:
            return "Their spread"
        if between(row.least, row.most):
            return "The port's merit"
        on_moa = abs(row.published - row["ours on MOA"]) <= 2 * row["sd on MOA"] + slack
        return "MOA's trees" if on_moa else "Not found"
    if between(row.least, row.most):
        return "The split"
    if abs(row.published + row.ours) <= slack:
        return "Sign"
    for reading, key in READINGS.items():
        if between(row[f"least {reading}"], row[f"most {reading}"]):
            return key
    return "Untested" if pd.isna(row.least) else "Not found"


def explain(board: pd.DataFrame) -> str:
    counts = board["note"].value_counts()
    found = [key for key in NOTES if key in counts]
    return "\n".join(
        f"- **{key}** ({counts[key]}). {' '.join(NOTES[key].split())}" for key in found
    )
