# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # What makes CFSMOTE work
#
# [CFSMOTE](how_cfsmote_works) does two things at once. It evens out four {term}`cells <cell>` where
# its parent, {term}`C-SMOTE`, evens out two, and it does so with synthetic samples. Its third part,
# the situation test, [changes too little for us to
# measure](cfsmote_across.ipynb#what-each-part-of-cfsmote-adds). So is it the synthesis that helps,
# or just the even cells? The paper doesn't ask, and this chapter is our own.
#
# There are three ways to even out cells, from the simplest up:
#
# - **Weights.** A sample's weight is the size of the largest cell, divided by the size of its own.
#   Nothing is stored.
# - **Copies.** A short cell is topped up with copies of its stored samples.
# - **SMOTE.** It is topped up with blends of its stored samples, as in CFSMOTE.
#
# ## A small version
#
# Weights take only a few lines around any learner that accepts them.

# %%
from collections import Counter

import pandas as pd
from river import tree

from fairmut import datasets, metrics, stream

adult = datasets.load("adult").take(range(4000))
cells = {"two cells": lambda x, y: y, "four cells": lambda x, y: (x["sex"], y)}
small = {}
for name, cell_of in cells.items():
    model, sizes, decisions = tree.HoeffdingAdaptiveTreeClassifier(seed=0), Counter(), []
    for x, y in stream.samples(adult):
        decisions.append(model.predict_one(x) == ">50K")
        sizes[cell_of(x, y)] += 1
        model.learn_one(x, y, w=max(sizes.values()) / sizes[cell_of(x, y)])
    small[name] = metrics.score(
        adult.is_favourable, decisions, adult.is_privileged, privileged=True
    )

# %% tags=["remove-input"]
from compendium import pages
from compendium.analysis import balancing, names
from compendium.figures import balancing as plots
from compendium.pages import figure, say, table

table(
    100 * pd.DataFrame(small).T[balancing.SHOWN].rename_axis("weights over"),
    """A tree on 4,000 rows of Adult, in percent. SPD is the parity gap, and EOD the opportunity
    gap.""",
    ".1f",
)

# %% [markdown]
# ## The full study
#
# We cross the three ways with two cells and with four, and add a run without balancing. All seven
# go before two {term}`base learners <base learner>`: the paper's adaptive tree ({term}`HAT`), and a
# linear one, which is [`FairLogistic`'s](fairlogistic) regression without its steering. The tree
# sees the protected column, as in the paper, and the linear learner doesn't. There is no situation
# test, the learner is never started afresh, and all else is equal.

# %% tags=["parameters"]
scale = "paper"  # or "quick"
results = None  # a folder; by default the checkout's
export = None  # a folder for the tables as LaTeX and CSV, and the figures as PDF

# %%
from fairmut import studies

rows = studies.reproduce("balancing", "adult", scale=scale, results=results, compute=False).table
scores = rows[["balanced_accuracy", "spd", "eod"]].abs() * 100
summary = scores.groupby([rows["learner"], rows["method"], rows["cells"]], sort=False).mean()

# %% tags=["remove-input"]
table(
    summary.rename(balancing.METHODS, level="method"),
    "Adult. Means over the shuffles, in percent.",
    ".1f",
)
stored = pages.every(
    "balancing", "streams", datasets=["adult", "kdd"], scale=scale, results=results
)
for dataset in ["adult", "kdd"]:
    found = stored["balancing", dataset]
    said = balancing.reading(found)
    say(f"On {names.name(dataset)}, {names.runs(found)} runs are stored.\n\n{said}")
figure(
    plots.trade_off(stored["balancing", "adult"], stored["streams", "adult"]),
    """Every stream learner on Adult. The best is at the top left. Hollow marks even out two cells
    and filled ones four. Stars are the complete methods.""",
)

# %% [markdown]
# ## One step at a time
#
# All runs share their {term}`shuffles <shuffle>`, so we can go from a plain learner to CFSMOTE in
# four steps, and measure each.

# %% tags=["remove-input"]
steps = balancing.steps(stored["balancing", "adult"])
table(
    balancing.step_table(steps),
    "What each step adds on Adult. Points, with a 95% interval. For a gap, less is better.",
)
table(
    balancing.step_table(balancing.steps(stored["balancing", "kdd"])),
    "The same on KDD, where two shuffles give wide intervals.",
    folded=True,
)

# %% [markdown]
# ## It is the cells
#
# **On Adult, the four cells do the work, and the synthetic samples add nothing.**
#
# - Evening out the two labels buys the {term}`balanced accuracy`. It leaves the opportunity gap
#   nearly as it was, and widens the parity gap, because more people are accepted.
# - Going from two cells to four closes nearly all of the opportunity gap, for a point or two of
#   balanced accuracy.
# - Copies in place of weights, and SMOTE in place of copies, each move no score by more than two
#   points. With the tree, none of those moves can be told from chance.
#
# So four counters can do what CFSMOTE needs a window of samples and a search for neighbours to do.
# Synthetic samples or copies remain of use for a learner that takes no weights.
#
# KDD points the same way, but its runs are slow, and we have only two shuffles. On both, four cells in place of two close most of the opportunity gap. For the tree, two shuffles are
# too few to tell even that from chance. SMOTE in place of weights leaves the tree a little better
# on average, and the linear learner a little worse.
#
# Every way of balancing leaves the parity gap wider than no balancing does. Even cells make the
# learner about equally good at recognising each group's high earners, and the groups differ in how
# many they have. And even cells [don't close the opportunity gap everywhere](other_streams). To choose the gap, you must [steer it](fairlogistic).
