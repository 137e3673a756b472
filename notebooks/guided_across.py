# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Guided mutation
#
# [Blind mutation](rq1_across) changes rows at random, and mostly achieves little. The thesis
# {cite}`herbay2022` ends by asking for smarter {term}`operators <operator>`. So how far can a few
# changes move a gap, if they are chosen for it? Our search finds bad changes, but not surely the
# worst: it shows that a gap can be moved at least this far.
#
# ## A small version
#
# We flip 1% of the training labels of COMPAS: once those that `guided.worst_case` chooses, and once
# as many at random.

# %%
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from fairmut import datasets, guided, metrics, operators

train, test = datasets.load("compas").split(seed=0)
features = ["sex", "age_cat", "race", "priors_count", "c_charge_degree"]


def scores(train, test):
    """Train on some rows, and score on others."""
    model = make_pipeline(OneHotEncoder(handle_unknown="ignore"), LogisticRegression(max_iter=500))
    model.fit(train.frame[features], train.is_favourable)
    predicted = model.predict(test.frame[features])
    found = metrics.score(test.is_favourable, predicted, test.is_privileged, privileged=True)
    return found[["accuracy", "spd", "eod"]]


versions = {
    "as recorded": train,
    "random flips": operators.LabelFlip(rate=0.01)(train, seed=0),
    "guided flips": guided.worst_case(train, rate=0.01, metric="spd").data,
}
small = pd.DataFrame({name: scores(version, test) for name, version in versions.items()}).T

# %% tags=["remove-input"]
from compendium import pages
from compendium.analysis import editing, names
from compendium.figures import editing as plots
from compendium.pages import figure, say, table

table(
    small.rename_axis("training rows"),
    "Logistic regression on COMPAS. SPD is the parity gap, and EOD the opportunity gap.",
)

# %% [markdown]
# ## How the rows are chosen
#
# Retraining once for every possible change would take too long. *Influence functions*
# {cite}`koh2017` estimate the effect of a change without retraining. They need a simple model, so
# the search fits a logistic regression as a stand-in for yours.
#
# Changing one training row changes the gradient of the log-likelihood by some $d$. With $H$ for the
# Hessian, which is the curvature of the loss, the fitted weights then move by about $H^{-1} d$. A
# smooth version $g$ of the gap therefore moves by about
#
# $$\Delta g \approx \nabla g^\top H^{-1} d.$$
#
# The search ranks all changes by this estimate. It takes the gap on rows that the stand-in wasn't
# fitted on: the training rows form three parts, and each judges a stand-in fitted on the other two.
# It makes its changes in four rounds, and refits after each. Only then is the real model retrained,
# and scored on test rows that the search never saw.
#
# ## The full study
#
# Random flips are an easy rival. A harder one flips labels at random, but only where it should
# hurt: it takes favourable labels from the *group behind*, which the model accepts less often, or
# gives them to the *group ahead*. Each run has a fresh {term}`split` into 70% for training and 30%
# for testing. Boosted trees get the same changes as logistic regression.

# %% tags=["parameters"]
scale = "paper"  # or "quick"
results = None  # a folder; by default the checkout's
export = None  # a folder for the tables as LaTeX and CSV, and the figures as PDF

# %%
from fairmut import studies

options = dict(scale=scale, results=results, compute=False)
tables = {d: studies.reproduce("guided", d, **options).table for d in ["adult", "compas", "bank"]}
runs = pd.concat(tables, names=["dataset"]).reset_index("dataset").query("rate in [0, 0.01]")
gaps = runs.pivot_table("spd", ["dataset", "learner", "split"], "method", sort=False).abs()
widening = gaps.drop(columns="none").sub(gaps["none"], axis="index")
summary = widening.groupby(["dataset", "learner"], sort=False).mean()

# %% tags=["remove-input"]
table(
    summary.rename(columns=editing.EDITS),
    "What changing 1% of the training rows adds to the absolute parity gap.",
)
stored = pages.by_dataset("guided", scale=scale, results=results)
figure(
    plots.shifts_by_dataset(stored),
    """How far the parity gap widens with the share of rows that are changed. Random flips leave it
    nearly where it was, and chosen ones don't. Bands span the splits.""",
)
for dataset, found in stored.items():
    say(f"On {names.name(dataset)}:\n\n{editing.shift_reading(found)}")
shifts = {dataset: editing.shift_table(found) for dataset, found in stored.items()}
table(
    pd.concat(shifts, names=["dataset"]).rename(editing.EDITS, level="method"),
    "Every method with 1% of the training rows changed, with its standard error and its cost.",
    folded=True,
)

# %% [markdown]
# "About as much" means within two standard errors, split by split.
#
# The search can also change a person's group, but by default it flips labels alone. That default
# was chosen after these results were known, and then checked on other splits. The
# [manual](../manual/repair) shows how to list the chosen rows, and whom they concern.
