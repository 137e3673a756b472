# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Repair
#
# What is the best way to close a gap? If a few chosen labels can [widen one](guided_across), a few
# others should close it. We call that *guided repair*, and set it beside a second method of our own
# and the established ones.
#
# ## A small version
#
# `repair.guided` flips training labels until the model's gap is closed. It prefers rows whose new
# label is plausible. Cross-validation of the real model decides how many to flip.

# %%
from fairmut import datasets, repair

train, test = datasets.load("compas").split(seed=0)
edits = repair.guided(train, "logistic", metric="spd")
small = edits.confirm(test)[["accuracy", "spd", "eod"]]

# %% tags=["remove-input"]
from compendium import pages
from compendium.analysis import editing, trading
from compendium.analysis.names import name
from compendium.figures.editing import standings
from compendium.pages import say, table

table(
    small.rename_axis("the repair"),
    f"""Logistic regression on COMPAS, with {len(edits.changes)} of {len(train):,} labels flipped.
    SPD is the parity gap, and EOD the opportunity gap.""",
)

# %% [markdown]
# On these test rows the repair overshoots: the gap changes sides. The repair saw only the training
# rows, and a test set of this size is itself off by a few points. So one split can't judge a
# repair.
#
# ## The methods
#
# - **Guided** comes in two forms. By default it *spares rows*, and flips as few as it can. The
#   second form *spares accuracy*: it also favours the flips that win some back.
# - **Tuned weights** change no label. Each row gets one of four weights, by its group and label,
#   and the weights are moved apart until the model's cross-validated gap is closed
#   {cite}`jiang2020`.
# - **Dropping the {term}`protected column`** is what people often try first.
# - **[Redistribution](rq2_strategies)** is the thesis's. It relabels the group of some rows until
#   both groups are equally large. With *attributes*, it does so within each value of the columns
#   that the thesis's rule selects or, if none, the one that comes closest.
# - **Fair-SMOTE** {cite}`chakraborty2021` fills the four {term}`cells <cell>` of group and label
#   with synthetic rows. **Reweighing** {cite}`kamiran2012` gives them fixed weights instead.
# - **Massaging** {cite}`kamiran2012` flips the labels nearest the model's line, equally many in
#   each group, until both groups have the same share of favourable ones.
# - **ExponentiatedGradient** {cite}`agarwal2018` and **ThresholdOptimizer** {cite}`hardt2016` come
#   from [fairlearn](https://fairlearn.org) {cite}`weerts2023`, with its default settings. They
#   change the model, and not the data. Both make their decisions partly at random, and the second
#   needs each person's group when it decides.
#
# Our two methods and fairlearn's are told which gap to close. The settings of ours were chosen on
# other splits than these. The guided repair's second form was designed after these results were
# known, so they may flatter it.
#
# ## The full study
#
# A *case* is one data set, one model and one gap. We have four data sets, logistic regression and
# boosted trees, and the parity and the opportunity gap. Each case runs on ten
# {term}`splits <split>` into 70% for training and 30% for testing.
#
# You will deploy one model, and not the mean of ten. So we take each split's gap without its sign
# before we average. Otherwise +0.05 on one split and −0.05 on another would look like a closed gap.

# %% tags=["parameters"]
scale = "paper"  # or "quick"
results = None  # a folder; by default the checkout's
export = None  # a folder for the tables as LaTeX and CSV, and the figures as PDF

# %%
import pandas as pd

from fairmut import studies

options = dict(scale=scale, results=results, compute=False)
sets = ["adult", "compas", "bank", "german"]
tables = {key: studies.reproduce("repair", key, **options).table for key in sets}
runs = pd.concat(tables, names=["dataset"]).reset_index("dataset")
runs = runs.query("metric in ['any', 'spd']").assign(gap=lambda rows: rows["spd"].abs())
summary = runs.pivot_table("gap", "method", "dataset", sort=False)

# %% tags=["remove-input"]
table(
    summary.rename(editing.REPAIRS),
    "The absolute parity gap that each method leaves, as a mean over both models and all splits.",
)

# %% [markdown]
# On German, the smallest set, no method is clearly ahead of simply dropping the column. Even a
# perfectly fair model shows a gap on a finite test set, and more so on a small one. The next figure
# gives that floor as *noise alone*: it is the mean size of the gap's sampling error. No method can
# be expected to get below it.

# %% tags=["remove-input"]
stored = pages.by_dataset("repair", scale=scale, results=results)
cases = editing.cases(stored)
pages.figure(
    standings(cases),
    """Each method, as a mean over all cases. The five that are told which gap to close come near
    the floor, and the others stay far from it.""",
)
table(editing.standing_table(cases), "The same in numbers.", folded=True)
say(editing.repair_reading(cases))
for dataset, found in stored.items():
    by_gap = {metric: editing.repair_table(found, metric) for metric in ("spd", "eod")}
    table(
        pd.concat(by_gap, names=["aimed at"]),
        f"Every case on {name(dataset)}. The time includes training the final model.",
        folded=True,
    )
table(
    pd.concat({key: editing.sparing(found) for key, found in stored.items()}, names=["dataset"]),
    "The guided repair that spares accuracy, minus the one that spares rows. Paired by split.",
    ".2f",
    folded=True,
)

# %% [markdown]
# ## What a closed gap costs
#
# A loss of accuracy means little without its gap, because a method that closes less also loses
# less. Fairea {cite}`hort2021` gives a baseline for that: give a growing share of people, picked at
# random, the commonest outcome. This shrinks the gap and the accuracy in a straight line. A repair
# is worth having only if it loses less than that baseline does for the same share of the gap.
#
# A gap can close in two ways: the group behind is accepted more often, or the group ahead less
# often. The second is called *levelling down*, and the table shows both. Here we keep only the
# cases whose gap is at least 0.05 before the repair. The share that a method closes is that of the
# case's mean gap, with its sign. This keeps the test rows' noise out of it, and so the shares are
# larger than the figure above would suggest for any one model.

# %% tags=["remove-input"]
traded = trading.runs(stored)
table(
    trading.prices(traded),
    """Means over the cases, in points. Overshooting counts as closing less. The columns on the two
    groups say how each one's rate changes.""",
    ".1f",
)

# %% [markdown]
# The five methods that are told which gap to close all close most of it, and lose far less accuracy
# than Fairea's baseline. That is a low bar: even dropping the column clears it. Massaging aims at
# parity alone, and overshoots the opportunity gap so far that on average it closes next to nothing.
#
# **On average, every method closes more of the gap by levelling down than by lifting the group
# behind.** That is most marked on Bank, where the group ahead is small, so that it costs least
# accuracy to move its rate. Adult's opportunity gap is the clearest exception. So look at each
# group's rate before you accept a repair, and not only at the gap.
#
# ## Tuned weights against ExponentiatedGradient
#
# These two both work by weighting rows, and both close most of the gap. To compare them at the same
# gap, we thin out whichever closes more: a random share of its decisions is replaced by those of
# the unrepaired model.

# %% tags=["remove-input"]
level = trading.at_the_same_gap(traded, "weights", "exponentiated")
table(
    trading.difference_table(level),
    """How many more points of accuracy the tuned weights lose, with a 95% corrected interval. Below
    0, they lose fewer.""",
)
say(trading.reading(level))

# %% [markdown]
# ## Many groups
#
# So far there were two sides. But a side may pool groups that lie far apart, and closing its gap
# leaves theirs open. *Group weights* give every group a number of its own: its favourable rows weigh
# more and its others less, or the reverse. Those numbers are tuned until the model, in
# cross-validation, treats each group like everyone else. Weights of this form are due to Jiang and
# Nachum {cite}`jiang2020`. What we add is the tuning on held-out rows, under your decision rule.
#
# ```python
# weights = repair.weights(train, "logistic", by=["race", "sex"])
# ```
#
# We compare them with fairlearn's two methods and with OxonFair {cite}`delaney2024`, which searches
# for a threshold per group. Each case has ten splits into 70% for training and 30% for testing, and
# our method was fixed on other splits than these.
#
# - On **Adult** and **COMPAS**, the groups are those of race and sex together. Logistic regression
#   is to select them all equally often. A group is *large* from 100 test rows.
# - **ACS Coverage** has 227,658 people, and asks who has public health cover {cite}`ding2021`.
#   LightGBM is to find the covered people equally often in nine races, with and without the column
#   for race. A race is large from 2,000 test rows. To try a threshold of the user's, our
#   methods accept from a chance of 0.4. The others can't be given one, and use 0.5. So compare their
#   accuracy with that of *no repair, at 0.5*.
# - ThresholdOptimizer and OxonFair need each person's group when they decide, so we leave them out
#   where it is hidden. Around LightGBM, two slow methods have two splits alone.
# - OxonFair runs with a handicap. Its search grows exponentially with the groups, and asked for 42
#   GB of memory with twelve. So it gets the three largest groups, and one for all others.

# %% tags=["remove-input"]
from compendium.analysis import group_repair
from compendium.figures import group_repair as plots

many = pages.by_dataset("group_repair", scale=scale, results=results)
is_stored = all(found.complete for found in many.values()) and scale == "paper"
rates = group_repair.rates(many)
if is_stored:
    pages.figure(
        plots.rates(rates),
        """Each dot is a large group's rate, as a mean over the splits. The shorter a line is, the
        more alike its method treats the groups.""",
    )
    table(
        group_repair.summary(rates),
        """The range is the highest rate of a large group minus the lowest, in points, as a mean over
        the splits. Noise alone is the range that test sets of this size would show if all groups
        truly had one rate.""",
        ".1f",
    )
    say(group_repair.reading(rates))
else:
    say("This section needs all runs of the study `group_repair`, at paper scale.")

# %% [markdown]
# ### Who was levelled down?

# %% tags=["remove-input"]
if is_stored:
    table(
        group_repair.changes(rates),
        """Each large group's rate before any repair, and how many points each method adds to it.
        A group with a number below 0 is selected less often than before.""",
        ".1f",
    )

# %% [markdown]
# **Equal rates are reached from both ends.** On Adult, every method that closes the gaps selects
# White and Asian men far less often than before, and on COMPAS every group but African-American men.
# On ACS Coverage, Asian people gain most, and Black people lose about ten points: they had been
# found most often. If no group may lose, lower the threshold too, and accept more people in all.
#
# With race hidden, the group weights level everyone *up*, but only because the model then accepts
# many more people. That costs over five points of accuracy.
#
# ## Which to take
#
# For two sides, the five aimed methods leave nearly the same gap at nearly the same price, so choose
# by what you can deploy.
#
# - **Start with the tuned weights.** They change no label, and give one ordinary model that decides
#   the same way each time. With boosted trees they take at most about half of ExponentiatedGradient's
#   [computing time](../benchmarks.md#repair). They are not exact: on Bank's parity gap they
#   overshoot with boosted trees. Where no weights can close a gap, `repair.weights` warns you.
# - **Take ThresholdOptimizer if you may use each person's group when you decide.** It leaves the
#   smallest gap, by a little, and trains the model only once.
# - **Take the guided repair if you need a short list of rows to look at.** If the labels are
#   biased, it can [leave the model inaccurate](recovery_across).
#
# For many groups, weights for two sides are not enough: they leave half of the range or more.
#
# - **Take the group weights if the model gets the group as a column.** On Adult and COMPAS they
#   leave the narrowest range, near that of noise alone, and are as accurate as fairlearn's methods.
# - **ThresholdOptimizer does as well**, and better on ACS Coverage, if you may use each person's
#   group when you decide and can let it decide some cases by lot.
# - **If the group is hidden, try ExponentiatedGradient too.** On its two splits it left a wider
#   range than the group weights, but lost a quarter as much accuracy. It takes some eight times as
#   long.
# - **OxonFair** is on a par for the three groups that it was given. We couldn't run it with all.
#
# Accuracy is measured against the recorded labels. If those are biased, a loss of accuracy is not
# all loss. And a repaired table is for training alone: its changed labels are not claims about the
# people in it.
