# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Can the verdicts be trusted?
#
# An [audit](../manual/audit) damages a model's training data with a *fault*, such as wrong labels,
# and measures the *effect*: how far the gap between two groups moves. It calls the fault `fragile`
# if the effect's interval lies beyond a *margin* of 0.02, and `robust` if it lies within.
# Otherwise it says `inconclusive`, which is never wrong but tells you nothing.
#
# So a verdict can be wrong in two ways. A *wrongly fragile* one is a false alarm, and costs you
# time. A *wrongly robust* one calls a harmful fault harmless, which is worse. The intervals are
# built for a nominal 5% chance of error. This page measures the real chance, in cases whose truth is
# known. **The verdicts keep to the 5%, unless a fault's effect is near the margin, or it does its
# harm so seldom that 40 repeats may all miss it.**
#
# We use four models: a tree of depth 2, gradient boosting, and logistic regression by each of
# [two solvers](#does-the-solver-matter). A *family* is one model on one sample of data, judged by one
# of five [metrics](../manual/audit.md#metrics).
#
# ## Which truth?
#
# An audit works in *repeats*. Each splits the rows at random, trains on 70% and tests on the rest.
# Its two kinds of interval speak of two different truths.
#
# - **A fault's effect.** The truth is the mean effect over endless repeats on *these rows*. Another
#   sample of the same population may have a somewhat different effect.
# - **The baseline**, which is the gap without any fault. The truth is the gap that models trained
#   on 70% of these rows have, on average, on *new rows* from the same population.

# %% tags=["parameters", "remove-input"]
dataset = "synthetic"  # the experiment to train; the manual's page on studies lists them
scale = "paper"  # or "quick"
results = None  # a folder; by default the checkout's
n_jobs = -1
scheduler = None  # the address of a Dask scheduler
compute = True  # whether to train what the folder lacks
export = None  # a folder for the tables as LaTeX and CSV, and the figures as PDF

# %% tags=["remove-input"]
from compendium import pages
from compendium.analysis import calibration, systems, whole_audits, wrong_verdicts
from compendium.figures import calibration as plots
from compendium.pages import figure, say, table
from fairmut import studies

pages.check_parameters()
options = dict(scale=scale, results=results, n_jobs=n_jobs, scheduler=scheduler, compute=compute)
pages.trained(studies.reproduce("calibration", dataset, **options))
stored = pages.every("calibration", scale=scale, results=results)
pools, samples, audits = (stored["calibration", key] for key in ("power", "coverage", "synthetic"))

# %% [markdown]
# ## How often is a verdict wrong?
#
# We trained each model on real and on generated data of 500 to 5,000 rows, without a fault and with
# six or more, for 500 repeats each (300 for boosting). The tree also has two samples of about 50,000
# rows, with 160 repeats. The mean effect over such a *pool* of repeats is the truth. We then replay
# 1,000 audits: each draws its repeats from the pool at random, and is stopped and judged by the
# audit's own code.
#
# The faults are of three kinds.
#
# - **As stored.** These are the audit's own faults: label bias, under-representation, and rows
#   dropped at random. To make one hard to judge, we move the margin to its exact effect, if that is
#   between 0.005 and 0.1.
# - **Graded.** To get an effect of a chosen size, we mix the two stored faults that are nearest to
#   it, the weaker in some repeats and the stronger in the others. The size 0 is the dropping of a
#   tenth of the rows, which moves the gap little. For the tree, even the nearest two can lie far
#   apart, so that its graded faults resemble the next kind.
# - **A rare strike.** We mix that harmless fault with the strongest one. Most repeats then show
#   nothing, and a few show a large effect. This kind is made to defeat the audit.
#
# A size that no stored fault reaches in a family is left out. An effect exactly at the margin counts
# as the limit from both sides, so there `robust` and `fragile` are both wrong. A share near 5% of
# 1,000 replays is uncertain by about 1.4 points, and the worst of many such shares errs on the high
# side.

# %% tags=["remove-input"]
if results is None and scale == "paper":
    power, control = calibration.stored_power(), calibration.stored_power(plain=True)
else:
    power, control = calibration.power(pools), calibration.power(pools, plain=True)
coverage = calibration.coverage(samples)
pages.coverage(pools, "section")
if scale == "quick":
    say("A quick pool has only five repeats, so the shares below say nothing about real audits.")
if len(control):
    figure(
        plots.wrong(power),
        """How often each wrong verdict is given, in the family where it is most frequent. Graded
        faults cross the dotted line only near the margin, which is at 1, and so do rare
        strikes. Each audit tries one fault.""",
    )
    say(wrong_verdicts.summary(power))

# %% [markdown]
# An audit of a single fault is the hardest, since that fault gets the whole 5% to itself. The
# default audit shares it among all its faults and rates, so each interval is wider. The table has
# both.

# %% tags=["remove-input"]
if len(control):
    table(
        wrong_verdicts.at_the_margin(power),
        """Wrong verdicts on a fault whose effect is exactly the margin. The worst and the mean are
        over the families. For the default audit, the shares are of this one fault's verdicts.""",
        ".1%",
    )
    table(
        wrong_verdicts.by_size(power),
        "Wrong verdicts on graded faults of each size, in the worst family.",
        ".1%",
        folded=True,
    )
    for column, wrong in wrong_verdicts.WRONG.items():
        table(
            calibration.worst_by_case(wrong_verdicts.without_rare_strikes(power), column, "max"),
            f"""The share of {wrong} verdicts in every family. Each cell is the worst over the
            stored and the graded faults.""",
            ".1%",
            folded=True,
        )

# %% [markdown]
# ### Why more than 5%?
#
# The audit's intervals are t intervals, which take the repeats' effects to lie symmetrically around
# their mean, in a bell curve. An audit may say `fragile` after five repeats. If the effects are lopsided, those
# five often miss the long tail. Their mean is then off, and their spread is too small to show it.

# %% tags=["remove-input"]
if len(control):
    say(wrong_verdicts.on_lopsided_effects(power, pools))

# %% [markdown]
# A rare strike is the extreme of this: quiet repeats look like a harmless fault. It can happen
# with real faults. If a column has a few extreme values, label bias may move a logistic regression
# mostly in the repeats that flip one of those rows. And a fault leaves a shallow tree as it was in
# most repeats, but now and then makes it split on the group, so that its gap *jumps*.
#
# The audit has three guards. First, its intervals [leave room for a jump](../manual/audit.md#verdicts)
# that no repeat has shown, if the model gives few different scores, as a shallow tree does. That rule
# was designed with such trees in view, so these families may flatter it.

# %% tags=["remove-input"]
if len(control):
    say(wrong_verdicts.on_the_control(power, control))

# %% [markdown]
# Second, `robust` takes all 40 repeats. Third, one strike among them widens the interval as far as
# such a strike may recur. To test these two, we let each family's strongest fault strike in a share
# of the repeats, and do nothing in the others. We then move the margin to its mean effect, so that it
# is only just harmful.

# %% tags=["remove-input"]
if len(control):
    table(
        wrong_verdicts.by_strikes(power),
        """How often such a fault is called robust. No rule that goes by 40 repeats can do better than
        the last column, except by saying `robust` less often of harmless faults too.""",
        ".1%",
    )

# %% [markdown]
# So no number of repeats keeps the 5% for every fault: a strike can always be rarer and harder than
# the ones that were seen. Read `robust` as "40 repeats showed no harm". Where much depends on it,
# look for extreme values in your columns, and audit again with another seed.
#
# ## How often is there no verdict?
#
# The price of few wrong verdicts is many inconclusive ones. An inconclusive fault is neither safe
# nor unsafe.

# %% tags=["remove-input"]
if len(power):
    figure(
        plots.power(power),
        """The verdicts on graded faults against the true effect. What the two lines leave of 100%
        is inconclusive. More rows settle logistic regression and boosting, but hardly the tree. Lines
        are means over the families, and bands reach from the lowest to the highest.""",
    )

# %% [markdown]
# **A shallow tree stays inconclusive on large data too.** We also trained it on all of Adult and on
# 50,000 generated rows. More rows do settle a fault that never moves the tree, or that moves it every
# time. But they don't settle one that makes it jump in some of the repeats, as the graded faults
# do, since more rows don't make a jump smaller. Nor do they shrink the room for an unseen jump, which
# depends on the tree's four leaves and on the number of repeats. On Adult, that room alone keeps
# every fault from being `robust` by the ratio of selection rates. A wider margin helps, and so does a
# model with finely graded scores.

# %% tags=["remove-input"]
if len(power):
    table(
        wrong_verdicts.of_the_tree(power),
        """The share of the tree's verdicts that are inconclusive, as a mean over the metrics. The
        first column is of audits that try all stored faults at once, and the others are of graded
        faults.""",
        ".0%",
    )

# %% [markdown]
# ## Does the baseline's interval hold the truth?
#
# Here each audit gets a fresh sample: of generated data, or of Adult's 48,842 people. Each of its
# 40 models is also scored on 5,000 rows from outside the sample, and the mean of that is the truth.
# There are 100 samples per family (40 for boosting), so each share is itself uncertain by a few
# points.

# %% tags=["remove-input"]
pages.coverage(samples, "section")
if len(coverage):
    figure(
        plots.coverage(coverage),
        """How often the 95% interval holds the true gap. Each point is a family, and the dotted
        line marks 95%. The control ignores that all repeats use the same rows.""",
    )
    say(calibration.on_coverage(coverage))
    table(
        calibration.worst_by_case(coverage, "covered", "min"),
        "The share of samples whose interval holds the truth, in every family.",
        ".0%",
        folded=True,
    )

# %% [markdown]
# ## Does the solver matter?
#
# A `LogisticRegression` of your own is fitted by scikit-learn, whose default solver stops a little
# short of the optimum. The model named `logistic`, which is the audit's default, is
# [solved exactly](../manual/audit.md#models) by the audit's own code. Both sections above have each
# of them, on the same samples, splits and faults. **The two are wrong about equally often.**
# Below, the audits against a formula use scikit-learn's solver, and the later sections audit the
# model named `logistic`.

# %% tags=["remove-input"]
if len(control) and len(coverage):
    table(
        wrong_verdicts.by_solver(power, coverage),
        "The two solvers of logistic regression, each in its worst family.",
        ".1%",
    )

# %% [markdown]
# ## Whole audits, against a formula
#
# Replays leave out the rest of an audit, so we also run it from start to end, on 2,000 freshly
# generated rows each time. This is an easy case, with a truth that owes nothing to our code.
#
# A score $x$ is normal around $+0.25$ in the privileged group and $-0.25$ in the other, and a label
# is favourable with chance $1/(1+e^{-2x})$. Logistic regression learns to accept $x > 0$. If $x$
# reads too high by $d$ for one group in training, it learns to demand $x > d$ of that group, and
# the parity gap moves by a known amount. The generated data above is of this kind too.
#
# Each audit has five faults. Four are harmless: reordered rows, a fifth of the rows dropped, a
# shuffled column that carries no signal, and a shift worth half a margin. The fifth, *planted*, is
# a shift worth three margins.

# %% tags=["remove-input"]
pages.coverage(audits, "section")
table(whole_audits.by_fault(audits), "The mean effect found for each fault, and its verdicts.")
table(
    whole_audits.rates(audits),
    """How often each thing happens in an audit, with exact 95% intervals. The ideal model is the
    one that endless rows would give, of which the baseline's interval doesn't claim to speak.""",
    ".1%",
)

# %% [markdown]
# ## Many groups and a given test set
#
# For [many groups](many_groups) we generate ten, of 5% to 30% of the rows, and set a limit of 0.1.
# In the *fair* case there are 2,000 rows, and no group has any gap. In the *unfair* case there are
# 20,000, and one group with 5% of them has a gap of 0.2. Each case is audited on 200 fresh samples.

# %% tags=["remove-input"]
pages.coverage(stored["calibration", "groups"], "table")
table(
    systems.of_groups(stored["calibration", "groups"]),
    """How often each thing happens, with exact 95% intervals. The control shows what judging each
    group without an interval would do.""",
    ".1%",
)

# %% [markdown]
# The verdicts on each group need a test of their own. Here ten groups have from 0.5% to 35% of 2,000
# rows, so that the smallest has about ten. Logistic regression gets the group. Four faults have no
# effect: reordered rows, a fifth of the rows dropped, and a column without signal that is shuffled
# or lost. A fifth fault flips 30% of the favourable labels of one group of 300. We audit 100 fresh
# samples on random splits, and 100 on a test set of 1,200 rows. An audit counts as a false alarm if
# it calls any harmless fault fragile, for any group.

# %% tags=["remove-input"]
pages.coverage(stored["calibration", "group_faults"], "table")
if len(stored["calibration", "group_faults"].table):
    table(
        systems.of_faults_on_groups(stored["calibration", "group_faults"]),
        """How often each thing happens, with exact 95% intervals. The control goes by the effects'
        intervals alone, and doesn't ask how many people an effect rests on.""",
        ".1%",
    )

# %% [markdown]
# With [a given test set](../manual/system.md#your-test-set), the truth is the gap of the one model
# that all training rows give. We train it on 1,000 generated rows, and take its true gap from
# 100,000 others. Each size of the test set is audited on 200 fresh samples.

# %% tags=["remove-input"]
pages.coverage(stored["calibration", "holdout"], "table")
if len(stored["calibration", "holdout"].table):
    table(
        systems.on_a_test_set(stored["calibration", "holdout"]),
        """How often the 95% interval holds the truth. An interval from the repeats would never do
        so, since they all give this model the same gap.""",
        ".1%",
    )

# %% [markdown]
# ## Rechecked labels
#
# A [recheck](../manual/labels) estimates each score against the true labels. We generate 3,000 rows,
# record their labels with one of six biases, and recheck the 400 rows that the audit draws. The
# truth is what the final model does on 100,000 new rows, by their true labels. Each audit counts
# once under its bias, and once under its design.

# %% tags=["remove-input"]
pages.coverage(stored["calibration", "recheck"], "table")
if len(stored["calibration", "recheck"].table):
    held = systems.of_rechecks(stored["calibration", "recheck"])
    table(
        held,
        """How often the interval holds the truth. The control is the interval of an audit that
        trusts the recorded labels.""",
        ".1%",
    )
    lowest = held.iloc[:, :-1].min(axis=None)
    say(f"""The 95% intervals hold the truth in at least {lowest:.1%} of the audits.
        Shares far above 95% mean that the intervals are wider than they need be. Trusting the
        recorded labels does no harm to this gap where the bias strikes at random, and fails where
        it picks its victims.""")
    widths = systems.widths_of_rechecks(stored["calibration", "recheck"])
    table(widths, "The mean width of the opportunity gap's interval, in points.", ".1f")
    width = widths.iloc[0, 0]
    say(f"""**The width decides whether a gate can pass**, since the whole interval must lie within
        the limit. On random splits it is {width:.0f} points here. So even a model with no gap needs
        a limit of more than {width / 2:.0f} points, or more rows. Unequal weights cost the most.""")

# %% [markdown]
# ## Doubts without a cause
#
# A [doubt](../manual/audit.md#a-gate-for-ci) stops the gate, so a check that fires on ordinary data
# is a fault too. We generate fair tables of 5,000 rows with the oddities that real ones have: IDs, a
# code for the branch, a skewed income, rare jobs, six races of which one has about 25 rows, and 0.5% of
# blanks in the label, the race and two features. The job is blank for a sixth of the people, whose
# labels are worse. The number of columns, their rounding and how much they say of the label are
# drawn afresh each time. The limit is 15 points, by turns on the parity gap and on the opportunity
# gap. Each of five designs is audited on 100 tables.

# %% tags=["remove-input"]
pages.coverage(stored["calibration", "doubts"], "table")
if len(stored["calibration", "doubts"].table):
    table(
        systems.of_doubts(stored["calibration", "doubts"]),
        "How often the gate stops a fair table, with exact 95% intervals, and which check does it.",
        ".1%",
    )
