"""How far mutants move the gaps under other settings. The chapter `open_questions` trains them."""

from itertools import product

import pandas as pd

from compendium.analysis import chance
from compendium.analysis.names import name
from compendium.analysis.thesis import GAPS
from compendium.analysis.verdicts import NOT_RUN, Bound, Claim
from fairmut.studies.planning import Folder, results_folder
from fairmut.studies.protocols.thesis import DATASETS

DEFAULTS = {
    **{f"LR, C = {c}": "LR, C = 1" for c in (0.01, 100)},
    **{f"RF, depth {depth}": "RF, depth unlimited" for depth in (2, 4, 8)},
}
"""By each other setting."""


def stored(results: Folder = None) -> dict[str, pd.DataFrame]:
    paths = {key: results_folder(results) / "settings/own" / f"{key}.csv" for key in DATASETS}
    return {key: pd.read_csv(path) for key, path in paths.items() if path.exists()}


def deviations(runs: pd.DataFrame) -> pd.DataFrame:
    """By learner and split: each gap's standard deviation over the changed columns, in points."""
    changed = runs[runs["mutant"].str.startswith("change ")]
    return 100 * changed.groupby(["learner", "split"])[list(GAPS)].std()


def claim(by_dataset: dict[str, pd.DataFrame]) -> Claim:
    """What is bounded is half the deviation by default, less that with the other setting."""
    found = {key: deviations(runs) for key, runs in by_dataset.items()}
    cases = {}
    for dataset, (other, default), gap in product(DATASETS, DEFAULTS.items(), GAPS):
        shortfall = NOT_RUN
        if dataset in found:
            own = found[dataset][gap]
            shortfall = chance.over_splits(own[default] / 2 - own[other])
        cases[f"{name(dataset)} {other} {name(gap)}"] = Bound(shortfall, 0)
    text = "With other regularisation or depth, the gaps move at least half as much"
    return Claim("a guess in chapter 6", text, cases)
