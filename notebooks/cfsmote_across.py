# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # CFSMOTE against C-SMOTE
#
# C-SMOTE evens out a stream's two labels, and [CFSMOTE](how_cfsmote_works) its four cells of label
# and group. Is CFSMOTE fairer, and at what price? This is the first experiment of the stream paper
# {cite}`lammers2025`.
#
# ## A small version
#
# Both methods get the same {term}`base learner`, a Hoeffding adaptive tree (HAT). Each sample is
# predicted, predicted again with the other sex, and then learned. The {term}`flip rate` is the
# share of samples for which the two predictions differ.

# %%
import pandas as pd
from river import tree

from fairmut import datasets, stream

adult = datasets.load("adult").take(range(2000))
roles = dict(protected="sex", privileged="Male")
hat = tree.HoeffdingAdaptiveTreeClassifier(seed=0)
models = {
    "csmote-hat": stream.CSMOTE(hat.clone(), seed=0),
    "cfsmote-hat": stream.CFSMOTE(hat.clone(), **roles, seed=0),
}
runs = {name: stream.evaluate(model, adult) for name, model in models.items()}
small = pd.DataFrame({name: run.scores for name, run in runs.items()})

# %% tags=["remove-input"]
from compendium import pages
from compendium.analysis import comparison, moa, names, streams
from compendium.figures import across
from compendium.pages import compared, figure, say, table

table(
    streams.at_a_glance(small),
    """One pass over the first 2,000 rows of Adult, in percent. SPD is the parity gap, and EOD the
    opportunity gap. So few rows are too noisy to decide anything.""",
    ".1f",
)

# %% [markdown]
# ## The full study
#
# The paper uses two census data sets, Adult and KDD, in which a high income is the favourable
# outcome. It turns each into ten streams by {term}`shuffling <shuffle>` the rows. A score counts
# all predictions from the first sample to the last, and gaps are given without their sign.

# %% tags=["parameters"]
scale = "paper"  # or "quick"
results = None  # a folder; by default the checkout's
export = None  # a folder for the tables as LaTeX and CSV, and the figures as PDF

# %%
from fairmut import studies

options = dict(scale=scale, results=results, compute=False)
census = ["adult", "kdd"]
tables = {name: studies.reproduce("streams", name, **options).table for name in census}
rows = pd.concat(tables, names=["dataset"]).reset_index("dataset")
rows = rows[rows["learner"].isin(["cfsmote-hat", "csmote-hat"])]
scores = rows[["balanced_accuracy", "recall", "spd", "eod", "flip_rate"]].abs() * 100
summary = scores.groupby([rows["dataset"], rows["learner"]]).mean()

# %% tags=["remove-input"]
table(summary, "Means over the shuffles, in percent.", ".1f")
stored = pages.by_dataset("streams", scale=scale, results=results)
figure(
    across.trade_off(stored, streams.TABLE_2),
    """What fairness costs. Further left is fairer, and higher is more accurate. Each dot is our
    mean with its deviation over the shuffles, and a dotted line leads to the published value.""",
)

# %% [markdown]
# The pages on [Adult](cfsmote_vs_csmote-adult) and [KDD](cfsmote_vs_csmote-kdd) set every score
# beside the paper's, and the [verdicts](stream_verdicts) test its claims.
#
# ## What each part of CFSMOTE adds
#
# We vary one part at a time, on Adult. The paper's text replaces the base learner when its *error*
# rises. Its authors' code does so when its *accuracy* rises. That looks like a slip, but it made
# the published tables, so [we follow the code](stream_verdicts.ipynb#where-we-had-to-choose) in
# every comparison with them.

# %% tags=["remove-input"]
table(
    streams.differences(stored["adult"]),
    "Each variant minus CFSMOTE-HAT. Points, paired by shuffle, ± the standard error.",
)
say(streams.ablation(stored["adult"]))

# %% [markdown]
# ## C-SMOTE on the paper's tree
#
# Above, both methods wrap river's tree. The paper's C-SMOTE ran on that of MOA {cite}`bifet2010`, a
# Java library, so its two methods differed in their trees too. To see what that accounts for, we
# put MOA's tree into our C-SMOTE, and kept the shuffles and settings. These runs need Java, so they
# are [made apart](../manual/studies.md#on-moas-trees), and always shown at paper scale.

# %% tags=["remove-input"]
for dataset in stored:
    compared(
        comparison.of_streams(dataset, moa.stored(dataset), ["csmote-hat"]),
        f"Our C-SMOTE around MOA's tree, on {names.name(dataset)}.",
    )
