# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Four fair stream learners
#
# How does CFSMOTE compare with [learners that were built for
# fairness](how_cfsmote_works.ipynb#the-rivals)? This is the second experiment of the stream paper
# {cite}`lammers2025`. FABBOO has ten trees, so CFSMOTE gets a forest of ten, an ARF, as its
# {term}`base learner`.
#
# ## A small version
#
# FABBOO is told which gap to close. With two trees and 2,000 rows, it already closes the parity
# gap. The opportunity gap takes longer, since it rests on the few women with a high income.

# %%
import pandas as pd

from fairmut import datasets, stream

adult = datasets.load("adult").take(range(2000))
roles = dict(protected="sex", privileged="Male")
roles["favourable"] = ">50K"
models = {
    "faht": stream.FAHT(**roles),
    "fabboo-sp": stream.FABBOO(**roles, metric="spd", n_models=2),
    "fabboo-eqop": stream.FABBOO(**roles, metric="eod", n_models=2),
}
runs = {name: stream.evaluate(model, adult) for name, model in models.items()}
small = pd.DataFrame({name: run.scores for name, run in runs.items()})

# %% tags=["remove-input"]
from compendium import pages
from compendium.analysis import comparison, moa, names, streams
from compendium.figures import across
from compendium.pages import compared, figure, table

table(
    streams.at_a_glance(small),
    """One pass over the first 2,000 rows of Adult, in percent. SPD is the parity gap, and EOD the
    opportunity gap. The flip rate is the share of decisions that change with a person's sex.""",
    ".1f",
)

# %% [markdown]
# ## The full study
#
# The streams and the scores are those of [the first experiment](cfsmote_across).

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
rows = rows[rows["learner"].isin(["cfsmote-arf", "fabboo-eqop", "fabboo-sp", "faht"])]
scores = rows[["balanced_accuracy", "recall", "spd", "eod", "flip_rate"]].abs() * 100
summary = scores.groupby([rows["dataset"], rows["learner"]]).mean()

# %% tags=["remove-input"]
table(summary, "Means over the shuffles, in percent.", ".1f")
stored = pages.by_dataset("streams", scale=scale, results=results)
figure(
    across.trade_off(stored, streams.RIVALS),
    """Accuracy against each gap. The best learner would be at the top left. Each dot is our mean
    with its deviation over the shuffles, and a dotted line leads to the published value.""",
)
on_moa = {dataset: moa.stored(dataset) for dataset in stored}


def on_each_set(found, learners, caption):
    for dataset, runs in found.items():
        shown = comparison.of_streams(dataset, runs, learners)
        compared(shown, f"{caption}, on {names.name(dataset)}.", folded=dataset != "adult")


# %% [markdown]
# The pages on [Adult](fair_stream_learners-adult) and [KDD](fair_stream_learners-kdd) set every
# score beside the paper's. CFSMOTE's are mostly reproduced, and many of its rivals' are not. The
# rest of this chapter looks for the reasons.
#
# ## FABBOO on the paper's trees
#
# FABBOO was published on the trees of MOA {cite}`bifet2010`, a Java library, and ours uses river's.
# To see what that accounts for, we put MOA's trees into our FABBOO, and kept the shuffles and
# settings. On KDD we ran the first three shuffles. The trees are those of a current MOA, which give
# each sample a random weight. The trees in
# [FABBOO's own code](https://github.com/iosifidisvasileios/FABBOO/tree/63f969d)
# (`iosifidisvasileios/FABBOO`, commit 63f969d) do not. These runs are [made
# apart](../manual/studies.md#on-moas-trees), and always shown at paper scale.

# %% tags=["remove-input"]
on_each_set(on_moa, ["fabboo-eqop", "fabboo-sp"], "Our FABBOO on MOA's trees")

# %% [markdown]
# ## Why FABBOO-EQOP leaves a gap
#
# FABBOO remembers its scores for the last 2,000 unprivileged people whom it wrongly refused.
# Suppose that this group is 30 acceptances short of a closed gap. FABBOO then lowers the group's
# bar until 30 of the remembered scores lie above it.
#
# So the bar stays low only while the group stays short. As the gap closes, the bar rises again, and
# some shortfall always remains. For the opportunity gap, that shortfall is divided by the group's
# few favourable samples, and so it shows. For the parity gap it is divided by all of the group's
# samples, and comes much closer to 0.
#
# On neither data set does the group collect 2,000 wrong refusals, so none is ever forgotten. If
# this account is right, a shorter memory, or *buffer*, must narrow the gap. We chose 200 after
# seeing the gap on Adult, and then ran it unchanged on KDD. Every comparison with the paper keeps
# the 2,000 of FABBOO's own code.

# %% tags=["remove-input"]
on_each_set(stored, streams.BUFFERS, "FABBOO-EQOP with two buffers")

# %% [markdown]
# ## Which FAHT did the paper run?
#
# FAHT's own description {cite}`zhang2019` rates each question that a tree might ask by what it
# tells about the label, times the discrimination that it removes. Ours does the same. The paper's
# authors ported FAHT to Python, and in [their
# port](https://github.com/Ka-La/fair_stream_learning_evaluation/tree/4dc312d/experiments_and_eval/tree)
# (`Ka-La/fair_stream_learning_evaluation`, commit 4dc312d) the second factor is miscalculated. It
# no longer depends on how a question treats the groups. We gave our tree that rating too. A
# published figure that only the port meets says little about FAHT itself.

# %% tags=["remove-input"]
on_each_set(stored, streams.MERITS, "FAHT as described and as ported")
