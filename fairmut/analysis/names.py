"""How the studies' keys and counts are written for readers."""

from collections.abc import Iterable
from typing import Any

from fairmut.studies import Results

NAMES = {
    **{"adult": "Adult", "compas": "COMPAS", "bank": "Bank", "bank-full": "Bank (full)"},
    **{"german": "German", "kdd": "KDD"},
    **{"lr": "LR", "rf": "RF", "svc": "SVC", "mlp": "MLP"},
    **{"logistic": "Logistic", "boosting": "Boosting"},
    **{"cfsmote-hat": "CFSMOTE-HAT", "cfsmote-arf": "CFSMOTE-ARF", "csmote-hat": "C-SMOTE-HAT"},
    **{"fabboo-sp": "FABBOO-SP", "fabboo-eqop": "FABBOO-EQOP", "faht": "FAHT"},
    **{"hat": "HAT alone", "forest": "Forest alone", "recommended": "Recommended"},
    "fabboo-eqop-short": "FABBOO-EQOP, buffer 200",
    "faht-port": "FAHT as ported",
    "cfsmote-hat-untested": "No situation test",
    "cfsmote-hat-reset-error": "Reset on rising error",
    "cfsmote-hat-no-reset": "No reset",
    **{"spd": "SPD", "eod": "EOD", "fpr_difference": "FPR gap", "disparate_impact": "1 − ratio"},
    **{"accuracy": "Accuracy", "recall": "Recall", "precision": "Precision"},
    **{"balanced_accuracy": "Balanced accuracy", "geometric_mean": "Geometric mean"},
    **{"flip_rate": "Flip rate", "cc": "Change", "cs": "Shuffle"},
    **{"herbay": "Thesis", "lammers": "Paper"},
}


def name(key: Any) -> Any:
    return NAMES.get(key, key)


def join(words: Iterable[Any], *, empty: str = "none") -> str:
    """As in "LR, RF and MLP"."""
    *first, last = [str(name(word)) for word in words] or [empty]
    return f"{', '.join(first)} and {last}" if first else last


def runs(results: Results) -> str:
    return f"{len(results.table):,} of {len(results.protocol):,}"
