"""How the studies' keys and counts are written for readers."""

import re
from collections.abc import Iterable
from typing import Any

from fairmut.metrics import METRICS
from fairmut.studies import Results

DATASETS = {
    "adult": "Adult",
    "compas": "COMPAS",
    "bank": "Bank",
    "bank-full": "Bank by date",
    "german": "German",
    "kdd": "KDD",
    "acs-income": "ACS Income",
    "acs-coverage": "ACS Coverage",
    "student-judged": "Judged students",
    "compas-source": "COMPAS",
    "generated": "Generated",
    "student-internet-era": "Internet era",
    "student-grade-inflation": "Grade inflation",
    "student-grade-category-adjusted": "Grade category adjusted",
    "student-females-more-support": "More support for women",
    "student-males-more-support": "More support for men",
}
LEARNERS = {
    "lr": "LR",
    "rf": "RF",
    "svc": "SVC",
    "mlp": "MLP",
    "logistic": "Logistic",
    "logistic-exact": "Logistic, solved exactly",
    "boosting": "Boosting",
    "lightgbm": "LightGBM",
    "tree": "Tree",
    "cfsmote-hat": "CFSMOTE-HAT",
    "cfsmote-arf": "CFSMOTE-ARF",
    "csmote-hat": "C-SMOTE-HAT",
    "fabboo-sp": "FABBOO-SP",
    "fabboo-eqop": "FABBOO-EQOP",
    "faht": "FAHT",
    "hat": "HAT",
    "forest": "Forest alone",
    "recommended": "Cheaper CFSMOTE",
    "linear": "Linear",
    "fairlogistic-eod": "FairLogistic-EOD",
    "fairlogistic-spd": "FairLogistic-SPD",
    "fairlogistic-eod-late": "FairLogistic-EOD, late",
    "fairlogistic-spd-late": "FairLogistic-SPD, late",
    "thresholds-eod": "Thresholds-EOD",
    "thresholds-spd": "Thresholds-SPD",
    "fairlogistic-unsteered": "Unsteered",
    "fabboo-eqop-short": "FABBOO-EQOP, buffer 200",
    "faht-port": "FAHT as ported",
    "cfsmote-hat-untested": "No situation test",
    "cfsmote-hat-reset-error": "Reset on rising error",
    "cfsmote-hat-no-reset": "No reset",
    "cfsmote-hat-sides": "CFSMOTE-HAT, sides alone",
    "hat-threshold": "HAT with a threshold",
    "forest-threshold": "Forest with a threshold",
    "logistic-weights": "river's regression, four weights",
    "fairlogistic-eod-forest": "FairLogistic-EOD with a forest",
    "fabboo-sp-reversed": "FABBOO-SP, helping men",
    "fabboo-eqop-reversed": "FABBOO-EQOP, helping men",
}
SCORES = {key: metric.title.capitalize() for key, metric in METRICS.items()} | {
    # As the two papers shorten them.
    "spd": "SPD",
    "eod": "EOD",
    "fpr_difference": "FPR gap",
    "disparate_impact": "1 − ratio",
    "flip_rate": "Flip rate",
}
COLUMNS = {
    **{
        f"{key}_{when}": f"{words} {when}"
        for key, words in SCORES.items()
        for when in ("before", "after")
    },
    **{f"{key}_rolling": f"{words}, rolling" for key, words in SCORES.items()},
    "dataset": "data set",
    "std": "deviation",
    "sd": "deviation",
    "label_bias": "label bias",
    "under_representation": "under-representation",
    "misrecorded_group": "misrecorded group",
    "placebo_95": "placebo 95%",
    "fresh_seeds": "fresh seeds",
    "fresh_splits": "fresh splits",
    "beyond_chance": "beyond chance",
    "keeps_gain": "keeps a gain",
    "test_rows": "test rows",
    "best eod": "mutant with the least EOD",
    "best spd": "mutant with the least SPD",
    "accuracy_lost": "accuracy lost",
    "sd_default": "sd, default",
    "sd_other": "sd, other",
}
OPERATORS = {"cc": "Change", "cs": "Shuffle"}
PAPERS = {"herbay": "Thesis", "lammers": "Stream paper"}
NAMES = DATASETS | LEARNERS | SCORES | COLUMNS | OPERATORS | PAPERS


def name(key: Any) -> Any:
    return NAMES.get(key, key)


def code(text: Any) -> str:
    """A user's name or value in Markdown, where it stays text."""
    return "`" + " ".join(str(text).replace("`", "'").split()) + "`"


def plain_text(text: str) -> str:
    """A sentence that may hold a user's words, with all that Markdown would act on escaped."""
    return re.sub(r"([\\`*_<>\[\]{}$&~|])", r"\\\1", " ".join(text.split()))


def join(words: Iterable[Any], *, empty: str = "none") -> str:
    """As in "LR, RF and MLP"."""
    *first, last = [str(name(word)) for word in words] or [empty]
    return f"{', '.join(first)} and {last}" if first else last


def runs(results: Results) -> str:
    return f"{len(results.table):,} of {len(results.protocol):,}"
