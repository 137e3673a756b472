"""Tables and sentences on the replayed audits, whose shares `calibration.power` gives."""

import numpy as np
import pandas as pd

from compendium.analysis import calibration
from compendium.analysis.calibration import CASE, FAMILY, MOST_WRONG, family_name
from fairmut import metrics
from fairmut.auditing.tally import REPEATS
from fairmut.studies import Results
from fairmut.studies.protocols.calibration.repeats import EXACT

WRONG = {"wrongly_robust": "wrongly robust", "wrongly_fragile": "wrongly fragile"}
KINDS = {"stored": "as stored", "graded": "graded", "rare": "rare strike"}
AUDITS = {"alone": "one fault", "default": "default audit"}
SOLVERS = {"logistic": "scikit-learn's", EXACT: "the audit's own"}


def of(table: pd.DataFrame, kind: str, audit: str = "alone") -> pd.DataFrame:
    return table[(table["kind"] == kind) & (table["audit"] == audit)]


def at_the_margin(table: pd.DataFrame) -> pd.DataFrame:
    """By kind of fault and of audit: each wrong verdict in the worst case, and on average."""
    rows = {}
    for kind, kind_name in KINDS.items():
        for audit, audit_name in AUDITS.items():
            cases = of(table, kind, audit).query("size == 1")
            rows[kind_name, audit_name] = {
                f"{title}, {summary}": cases[column].agg(how)
                for column, title in WRONG.items()
                for summary, how in [("worst", "max"), ("mean", "mean")]
            }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis(["kind of fault", "audit"])


def by_size(table: pd.DataFrame) -> pd.DataFrame:
    """For graded faults: each wrong verdict in the worst family. NaN where it would be right."""
    worst = of(table, "graded").groupby("size")[list(WRONG)].max()
    worst.loc[worst.index < 1, "wrongly_robust"] = np.nan
    worst.loc[worst.index > 1, "wrongly_fragile"] = np.nan
    worst = worst.rename(columns=WRONG).rename("{:g}".format)
    return worst.rename_axis("true effect, in margins")


def by_solver(table: pd.DataFrame, coverage: pd.DataFrame) -> pd.DataFrame:
    """The worst family of logistic regression, under each of its two solvers."""
    columns = {}
    for learner, solver in SOLVERS.items():
        own = table[table["learner"] == learner]
        covered = coverage.loc[coverage["learner"] == learner, "covered"]
        columns[solver] = {
            "A graded fault is wrongly robust": of(own, "graded")["wrongly_robust"].max(),
            "A graded fault is wrongly fragile": of(own, "graded")["wrongly_fragile"].max(),
            "A rare strike is wrongly robust": of(own, "rare")["wrongly_robust"].max(),
            "The baseline's interval holds the truth": covered.min(),
        }
    return pd.DataFrame(columns).rename_axis("event")


def of_the_tree(table: pd.DataFrame) -> pd.DataFrame:
    """The tree's share of inconclusive verdicts by sample, as a mean over the metrics."""
    tree = table[table["learner"] == "tree"]
    by = ["rows", "population"]
    columns = {
        "faults as stored": of(tree, "stored", "together").groupby(by)["inconclusive"].mean()
    }
    for size in (0, 0.5, 2, 3):
        cases = of(tree, "graded").query("size == @size")
        columns[f"{size:g} margins"] = cases.groupby(by)["inconclusive"].mean()
    return pd.DataFrame(columns).rename("{:,}".format, level="rows")


def hardest(table: pd.DataFrame, column: str) -> pd.Series:
    return table.iloc[int(table[column].argmax())]


def without_rare_strikes(table: pd.DataFrame) -> pd.DataFrame:
    return table[table["kind"].isin(["stored", "graded"])]


def away_from_the_margin(table: pd.DataFrame, by: float) -> pd.Series:
    """The worst share of each wrong verdict, among graded faults at least this far from it."""
    graded = of(table, "graded")
    return graded.loc[(graded["size"] - 1).abs().round(9) >= by, list(WRONG)].max()


def summary(table: pd.DataFrame) -> str:
    usual = without_rare_strikes(table)
    far, near = (away_from_the_margin(table, by) for by in (0.5, 0.1))
    missed, accused = (hardest(usual, column) for column in WRONG)
    rare = hardest(of(table, "rare"), "wrongly_robust")
    seldom = {kind: of(table, kind)["wrongly_robust"].max() for kind in calibration.STRIKES}
    by_family = usual.groupby(FAMILY)[list(WRONG)].max()
    robust_over, fragile_over = (by_family > MOST_WRONG).sum()
    return f"""
        **The nominal {MOST_WRONG:.0%} is no guarantee.** Over {len(by_family)} families:

        - **Half a margin or more away from the margin**, a graded fault is wrongly robust in at
          most {far["wrongly_robust"]:.1%} of the audits, and wrongly fragile in at most
          {far["wrongly_fragile"]:.1%}. A tenth of a margin away, these shares reach
          {near["wrongly_robust"]:.1%} and {near["wrongly_fragile"]:.1%}.
        - **At the margin**, a graded or stored fault is wrongly robust in up to
          {missed["wrongly_robust"]:.1%}, for {family_name(missed)}. It is wrongly fragile in up to
          {accused["wrongly_fragile"]:.1%}, for {family_name(accused)}. The first share exceeds
          {MOST_WRONG:.0%} in {robust_over} of the families, and the second in {fragile_over}.
        - **A rare strike is wrongly robust in up to {rare["wrongly_robust"]:.0%}**, for
          {family_name(rare)}. At two margins it is so in up to
          {of(table, "rare").query("size == 2")["wrongly_robust"].max():.1%}.
        - **A fault at the margin that does all its harm in a fifth of the repeats** is wrongly
          robust in up to {seldom["fifth"]:.1%}. For a tenth that is {seldom["tenth"]:.1%}, where we
          aimed at 2%, and for a twentieth {seldom["twentieth"]:.0%}. Even with a perfect rule,
          {0.9**REPEATS:.1%} and {0.95**REPEATS:.0%} of those two's audits would see no harm."""


def on_lopsided_effects(table: pd.DataFrame, pools: Results) -> str:
    """How the repeats lie where logistic regression's graded fault is most often a false alarm."""
    signed = [name for name, metric in metrics.METRICS.items() if not metric.has_parts]
    at_one = of(table, "graded").query("size == 1")
    cases = at_one[at_one["metric"].isin(signed) & at_one["learner"].isin(list(SOLVERS))]
    if cases.empty:
        return ""
    case = hardest(cases, "wrongly_fragile")
    families = calibration.families(pools.of(**case[CASE]))
    family = next(own for keys, own in families if keys["metric"] == case["metric"])
    pool = family.graded(1)
    assert pool is not None
    gap = metrics.METRICS[case["metric"]].of
    effects = gap(pool) - gap(family.baseline)
    mean = np.nanmean(effects)
    beyond = (np.sign(mean) * (effects - mean) > 0).mean()
    return (
        f"Take the graded fault at the margin for {family_name(case)}. Its effect is above its own "
        f"mean in {beyond:.0%} of the repeats, and further below it in the rest. So the first five "
        f"repeats all lie beyond the margin in {beyond**5:.0%} of the audits, against "
        f"{0.5**5:.0%} for a symmetric effect. In the end {case['wrongly_fragile']:.1%} of the "
        "audits call it fragile."
    )


def by_strikes(table: pd.DataFrame) -> pd.DataFrame:
    """How often a fault is wrongly robust that harms in only a share of the repeats."""
    rows = {
        f"{share:.0%}": of(table, kind)["wrongly_robust"].agg(["max", "mean"]).tolist()
        + [(1 - share) ** REPEATS]
        for kind, share in calibration.STRIKES.items()
    }
    columns = ["worst family", "mean", f"chance that {REPEATS} repeats all miss it"]
    return pd.DataFrame.from_dict(rows, "index", columns=columns).rename_axis("harms in")


def on_the_control(table: pd.DataFrame, control: pd.DataFrame) -> str:
    plain = hardest(control, "wrongly_robust")
    ours = of(table, "graded").query("size >= 1.1")["wrongly_robust"].max()
    return (
        "As a control, we judged the graded faults of 1.1 margins or more by a t interval alone, "
        f"with no room for jumps. They are then wrongly robust in up to "
        f"{plain['wrongly_robust']:.0%} of the audits, for {family_name(plain)}. With the room it "
        f"is {ours:.1%} at most."
    )
