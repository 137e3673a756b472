"""How often audits of many groups, and on a given test set, are wrong."""

import pandas as pd

from compendium.analysis.whole_audits import shares
from fairmut import metrics
from fairmut.studies import Results
from fairmut.studies.protocols.calibration import rechecks
from fairmut.studies.protocols.calibration.whole_audits import GAPS

BIASES = {
    "none": "No bias",
    "rare": "2% at random",
    "random": "30% at random",
    "refused": "Against those with low scores",
    "feature": "Against one town",
    "both": "In both directions",
}
DESIGNS = {
    "splits": "Random splits",
    "groups": "Random splits, by town and group",
    "test": "One test set, with weights",
    "relabel": "One test set, after the repair",
}
FAIR = {
    "splits": "Random splits",
    "groups": "Random splits, by town",
    "latest": "The latest rows as the test set",
    "decisions": "Recorded decisions",
    "trained": "A tree that is trained already",
}


def of_groups(results: Results) -> pd.DataFrame:
    columns = ["planted", "failed", "named", "accused", "missed_zero", "estimate_beyond"]
    rows = results.table.reindex(columns=columns)
    fair, unfair = rows[rows["planted"] == 0], rows[rows["planted"] > 0]
    return shares(
        {
            "Fair model: the gate fails": fair["failed"],
            "Fair model: some group's interval misses its true gap of 0": fair["missed_zero"],
            "Fair model, control: some group's bare estimate is beyond": fair["estimate_beyond"],
            "Unfair model: the group is named": unfair["named"],
            "Unfair model: another group is named": unfair["accused"],
        }
    )


def of_faults_on_groups(results: Results) -> pd.DataFrame:
    events: dict[str, pd.Series] = {}
    for is_fixed, rows in results.table.groupby(results.table["test_rows"] > 0):
        design = "One test set" if is_fixed else "Random splits"
        events |= {
            f"{design}: a harmless fault is called fragile": rows["false_alarm"],
            f"{design}, control: some interval of one is beyond the margin": rows["beyond_margin"],
            f"{design}: the harm to the one group is found": rows["found"],
        }
    return shares(events)


def on_a_test_set(results: Results) -> pd.DataFrame:
    """By metric and test rows: the share of audits whose interval holds the truth."""
    held = {}
    for name in GAPS:
        ends = results.table[[f"{end}_{name}" for end in ("low", "true", "high")]]
        low, true, high = (column for _, column in ends.items())
        held[metrics.METRICS[name].title] = (low <= true) & (true <= high)
    by_rows = pd.DataFrame(held).groupby(results.table["rows"]).mean()
    return by_rows.rename("{:,} test rows".format).T.rename_axis(index="metric", columns=None)


def of_rechecks(results: Results) -> pd.DataFrame:
    """By bias and by design: the share of audits whose interval holds the truth."""
    rows = results.table
    held = {
        metrics.METRICS[name].title: rows[f"true_{name}"].between(
            rows[f"low_{name}"], rows[f"high_{name}"]
        )
        for name in rechecks.SCORES
    }
    trusting = rows["true_eod"].between(rows["recorded_low"], rows["recorded_high"])
    table = pd.DataFrame(held | {"control: the first, by recorded labels": trusting})
    cases = {words: rows["bias"] == bias for bias, words in BIASES.items()}
    cases |= {words: rows["design"] == design for design, words in DESIGNS.items()}
    cases["Labels are wrong, and the sample finds none"] = (rows["bias"] != "none") & (
        rows["found_wrong"] == 0
    )
    found = {f"{words} ({chosen.sum()})": table[chosen].mean() for words, chosen in cases.items()}
    return pd.DataFrame(found).T.rename_axis("case (audits)")


def widths_of_rechecks(results: Results) -> pd.DataFrame:
    """By design: the mean width of the opportunity gap's interval, in points."""
    rows = results.table
    widths = {
        "by true labels": rows["high_eod"] - rows["low_eod"],
        "trusting the recorded ones": rows["recorded_high"] - rows["recorded_low"],
    }
    return 100 * pd.DataFrame(widths).groupby(rows["design"].map(DESIGNS), sort=False).mean()


def of_doubts(results: Results) -> pd.DataFrame:
    """How often a fair table's gate is stopped, by design and by cause."""
    rows = results.table.fillna({"against": ""})
    events = {words: rows["against"][rows["design"] == key] != "" for key, words in FAIR.items()}
    events["All designs"] = rows["against"] != ""
    kinds = rows["against"].str.get_dummies(" ").drop(columns="", errors="ignore")
    events |= {f"… by the check {kind}": fired for kind, fired in kinds.items()}
    return shares(events)
