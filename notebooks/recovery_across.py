# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # How many rechecked labels buy the truth back?
#
# A model that learns from biased labels repeats the bias. A repair that [closes the
# gap](repair_across) doesn't undo that, since it can't tell which part of the gap the bias made.
# But suppose that someone *rechecks* a few hundred rows, and finds out their true labels. Can that
# give us back the model that true labels would have given?
#
# [Mutation](primer) lets us find out. We take a data set's labels as the truth, plant {term}`label
# bias` in the training rows, and recheck some of them by looking up what they were. Every model is
# scored on clean test rows. The *clean model* is the one that the unbiased training rows give.
#
# ## A small version
#
# Here 30% of the favourable labels of the unprivileged group are made unfavourable.

# %%
import pandas as pd

from fairmut import audit, datasets, operators

train, test = datasets.load("compas").split(test_size=0.3, seed=0)
bias = operators.LabelFlip(rate=0.3, group="unprivileged", label="favourable")
biased = bias(train, seed=0)

options = dict(test=test, metric="eod", faults=[])
first = audit(biased, **options)
sample = first.recheck(rows=600)  # a third of them are training rows
truth = pd.concat([train.frame, test.frame]).loc[sample.index, train.target]

small = {
    "true labels": audit(train, **options),
    "biased labels": first,
    "biased labels, relabelled": audit(biased, rechecked=truth, repair="relabel", **options),
}

# %% tags=["remove-input"]
from compendium import pages
from compendium.analysis import recovery, relabel
from compendium.figures import relabel as plots
from compendium.pages import say, table

scores = pd.DataFrame({words: 100 * own.baseline["estimate"] for words, own in small.items()})
table(
    scores.T[["accuracy", "spd", "eod"]].rename_axis(index="trained on", columns=None),
    """Logistic regression on COMPAS, scored on clean test rows, in percent. SPD is the parity gap,
    and EOD the opportunity gap.""",
    ".1f",
)

# %% [markdown]
# On this split, 200 rechecked training rows win back nearly all of the accuracy. They overshoot the
# gap, since a sample that small is itself noisy. So how many does it take?
#
# ## The method
#
# 1. **Draw** rows at random from each {term}`cell` of group and recorded label. A cell gets more
#    rows if its labels matter more to the gap, and none is left out.
# 2. **Learn which labels are wrong.** In each cell where one proved wrong, a logistic regression
#    gives every row its chance of a wrong label. It starts from the biased model's score: a row
#    that is recorded as unfavourable, but looks like the favourable ones, is suspect. The sample
#    sets how many are wrong. Single columns count only where the sample gives clear evidence.
# 3. **Train** on each row twice, once with each label, weighted by that label's chance. A rechecked
#    row gets its true label.
#
# Much of this is known. To train on a doubtful row under both labels is the method of Elkan and
# Noto {cite}`elkan2008`, and to estimate label noise from a few trusted rows that of Hendrycks and
# others {cite}`hendrycks2018`. Blum and Stangl {cite}`blum2020` prove that closing the opportunity
# gap recovers the best classifier under some models of bias. Jiang and Nachum {cite}`jiang2020`
# correct label bias by weights, which our [tuned weights](repair_across) build on. Both of these take
# the unbiased model to be fair, which on our data it isn't. What we add is a sample that is drawn
# for the gap, a chance that depends on the group and on the row, and this measurement.
#
# We fixed the method on other splits of Adult, COMPAS, Bank and German, *the first four sets*. Only then did we run it on
# ACS Income and ACS Coverage, *the two ACS sets*, and on the students below. There are six controls:
#
# | Control | Uses | Does |
# |---|---|---|
# | No repair | | trains on the biased labels |
# | Correct the rechecked rows | the sample | changes their labels, and no others |
# | Train on those rows alone | the sample | drops all other rows |
# | Close the gap | | closes the opportunity gap with ExponentiatedGradient, the best of [our 16 repairs](#repairs-that-use-no-sample) against this bias; for boosting, with ThresholdOptimizer |
# | Guess the rate | | assumes that each group's best 5% are truly favourable equally often, takes the shortfall for the rate of bias, and then does as step 3 |
# | Be told the rate | what nobody knows | gets each cell's true share of wrong labels, and then does as step 3 |

# %% tags=["parameters"]
scale = "paper"  # or "quick"
results = None  # a folder; by default the checkout's
export = None  # a folder for the tables as LaTeX and CSV, and the figures as PDF

# %% tags=["remove-input"]
stored = pages.by_dataset("relabel", scale=scale, results=results)
if not (scale == "paper" and all(found.complete for found in stored.values())):
    raise ValueError("This page needs all runs of the study `relabel`, at paper scale.")
shifts = relabel.shifts(stored)
main = shifts[shifts["bias"] == relabel.MAIN]
first_four = shifts[shifts["dataset"].isin(relabel.FIRST_FOUR)]

# %% [markdown]
# ## How many rows it takes
#
# The *distance* is how far a model's {term}`opportunity gap` lies from the clean model's on the same
# split, in {term}`points <point>`. Each data set has ten {term}`splits <split>`. To save time,
# boosting has five on Adult, and only one bias on the ACS sets.
#
# **The counts here are of training rows.** In an audit with a fixed test set, only a third of the rechecked
# rows are training rows. For 400, pass `--recheck 1200`.

# %% tags=["remove-input"]
pages.figure(
    plots.budgets(first_four[first_four["bias"] == relabel.MAIN]),
    """The distance from the clean model, as a mean over the first four sets, when 30% of the labels are
    made unfavourable at random. The dotted lines are the controls that use no sample. German has only 700
    training rows.""",
)
at_400 = relabel.with_400_rows(shifts)
table(
    at_400,
    """Logistic regression on the first four sets, with 400 rechecked training rows. The first column lets
    a set's splits cancel each other before it drops the sign, and so shows what is systematic.
    The second is what to expect of a single run.""",
    ".1f",
)
systematic, single, _ = at_400.loc["Relabel"]
say(f"""With 400 rechecked training rows, a single run ends **{single:.1f} points** from the clean model's
    gap, as a mean over these four sets. The systematic part of that is {systematic:.1f}.""")
table(
    relabel.by_method(main, "dataset"),
    "The distance on each data set, with 400 rechecked training rows.",
    ".1f",
)

# %% [markdown]
# **A few hundred labels are enough, and 50 are not.** With 50, logistic regression ends further off
# than if we close the gap, on three of the four sets. With 200 it ends nearer on all four.
# With 400, relabelling ends at most about three points further off than being told the rate,
# and wins back nearly all of the accuracy.
#
# - **The gain comes from what the sample says of the other rows.** Correcting the same 400 rows
#   and no others leaves half of the harm or more, except on German.
# - **Training on the sample alone is the nearest rival.** It gets the gap roughly right, but it
#   throws the other rows away, and so loses accuracy: about five points with boosting.
# - **Guessing the rate needs no sample, and works on Adult**, where the best-scored people are
#   nearly sure to be favourable. It does worse on most other sets, and nothing in the data says
#   which case you are in.
# - **Closing the gap can do as well** where the clean model has little gap of its own, as for boosting
#   on Adult and ACS Income.
# - **German flatters every method with a sample.** There 400 rows take in all of the biased cell.
#   Without German, the mean distance is about 3 points.
#
# ## Is the lead clear?
#
# The first four sets may flatter the method, since we developed it on them. So we hold it against
# its three nearest rivals on the two ACS sets too, run by run. The intervals are {term}`corrected
# <corrected interval>` for splits that overlap, which makes them over twice as wide as plain ones.

# %% tags=["remove-input"]
held_out = shifts.drop(first_four.index)
parts = {"the first four": first_four, "the two ACS sets": held_out}
leads = pd.concat({words: relabel.leads(own) for words, own in parts.items()}, names=["data"])
table(
    leads.map(relabel.with_reach),
    """By how many points each rival ends further from the clean model's gap than relabelling does,
    and by how many it is less accurate. Each mean has its 95% interval.""",
)

# %% [markdown]
# **On the gap, the lead over the sample alone is not clear on the ACS sets. The clear gain is
# accuracy.** With boosting, the lead over closing the gap isn't clear there either. Nor is that over
# guessing the rate, which needs no sample.
#
# ## A rechecker who errs
#
# So far every rechecked label was right. Now the rechecker gives the wrong answer for 5% or 10% of
# the rows, at random, and the method believes it.

# %% tags=["remove-input"]
table(
    pd.concat({words: relabel.with_errors(own) for words, own in parts.items()}, names=["data"]),
    "The distance with 400 rechecked training rows, by the share of answers that are wrong.",
    ".1f",
)

# %% [markdown]
# **One wrong answer in ten makes the distance about two to three times as large.** That is still far nearer than no repair. But for
# logistic regression on the ACS sets, it leaves little of the lead over the sample alone, or over closing the gap.
#
# ## Other kinds of bias
#
# Real bias picks its victims. *Borderline* strikes the 30% whom the clean model is least sure of.
# *By a feature* strikes those at one end of a column, or with some of its values, and each split
# draws another column. *Both ways* also favours as many privileged people wrongly.

# %% tags=["remove-input"]
table(
    relabel.by_method(first_four, "bias"),
    "The distance under each bias, as a mean over the first four sets, with 400 rechecked training rows.",
    ".1f",
)
table(
    relabel.by_method(first_four, "bias", "accuracy_lost"),
    "The points of accuracy that are lost against the clean model, for the same runs.",
    ".1f",
    folded=True,
)
table(
    relabel.by_method(held_out.query("learner == 'logistic'"), "bias"),
    "The distance on 10,000 rows of each ACS set, on which the method wasn't developed.",
    ".1f",
)

# %% [markdown]
# **It doesn't much matter whom the bias picks.** Guessing the rate fails against borderline cases
# and against a bias by a feature, and it moves the model even when there is no bias. Relabelling
# holds up under both. With no bias it finds no wrong label, and leaves the model exactly as it is.
#
# On the first four sets, its weakest case is a bias in both directions. The sample is spent where labels matter most to the
# gap, which leaves few rows for the privileged group's unfavourable ones.
#
# ## Real human bias
#
# So far we planted the bias ourselves. Lenders and Calders {cite}`lenders2023` had people estimate
# from a description how well 856 real students did, and kept the true results. By those estimates,
# 105 of the 346 boys who passed would have failed, and 54 of the 361 girls. The raters also passed
# 7 boys and 17 girls who had failed. We train on the raters' labels, and score on the true ones, on
# 20 splits.
#
# Five in six of these students pass, so the clean model accepts nearly everyone, and has next to no
# gap for that reason. We therefore also let each model accept the 70% that it scores highest.

# %% tags=["remove-input"]
students = relabel.of_the_students(stored["student-judged"])
table(
    relabel.student_table(
        students,
        {
            ("none", "none", 0): "true labels",
            ("real", "none", 0): "the raters' labels",
            ("real", "corrected", 100): "100 rows corrected",
            ("real", "alone", 100): "those 100 alone",
            ("real", "relabel", 100): "relabelled, from 100",
            ("real", "relabel", 400): "relabelled, from 400",
            ("real", "rate guessed", 0): "the rate guessed",
            ("real", "rate given", 0): "the rate given",
        },
    ),
    """Boys minus girls, in points, and the accuracy in percent. Means over the splits, with 95%
    intervals. There are 599 training rows.""",
)

# %% [markdown]
# **The repair works on real bias too.** The raters' labels open a gap of over 20 points against the
# boys. A hundred rechecked labels close nearly all of that, and win back nearly all of the accuracy.
# At the top 70%, the results from 100 rows are too noisy to judge, and those from 400 are close.
#
# But this data can't show that relabelling is the best use of the sample. The features say so little
# that no model beats accepting everyone, which is right 83% of the time. So training on the 100 rows
# alone does about as well.
#
# ### Is our planted bias lifelike?
#
# The thesis leaves open how much its mutants resemble real flaws. Here we can check one. We plant
# the audit's `label_bias` in the true labels, at the 30% by which the raters wronged the boys. And
# we plant all four of the raters' rates of error, each at random within its cell.

# %% tags=["remove-input"]
table(
    relabel.student_table(
        students,
        {
            ("none", "none", 0): "true labels",
            ("real", "none", 0): "the raters' labels",
            ("random", "none", 0): "label_bias at 30%",
            ("matched", "none", 0): "all four rates, at random",
        },
    ),
    "The same scores, without any repair.",
)

# %% [markdown]
# **The planted bias gets the direction right, mostly overstates the gap, and understates the accuracy
# lost.** For logistic regression at
# the usual threshold, it predicts the real gap well. At a fixed share it widens the gap over twice
# as much, and for boosting it overstates it by both measures. Planting all four rates comes
# close for boosting, but not for logistic regression. So the raters also seem to differ from our
# fault in *whom* they wrong. The intervals are wide, so take the factor as rough.
#
# ## Repairs that use no sample
#
# The control that closes the gap was picked from this study. It plants the same bias at random in
# the first four sets, applies [each repair](repair_across) that needs no true labels, and scores
# logistic regression on clean test rows. None of them comes within 5 points of the clean model on
# either gap, as a mean over the sets.

# %% tags=["remove-input"]
unaided = pages.by_dataset("recovery", scale=scale, results=results)
table(
    recovery.across(unaided),
    "The distance of the mean from the clean model's, in points, as a mean over the four sets.",
    ".1f",
    folded=True,
)
table(
    pd.concat({key: recovery.distances(own) for key, own in unaided.items()}, names=["dataset"]),
    f"The same for each set. {recovery.CAPTION}",
    ".1f",
    folded=True,
)

# %% [markdown]
# ## What this doesn't show
#
# Our rechecker errs at random, and a real person may share the bias of the record. Relabelling gives back the
# clean model with its own gap, which may be wide, so you may still want to close that. And the
# students are one small data set, judged in an experiment.
#
# The [manual](../manual/labels) says how to do this on your own data.
