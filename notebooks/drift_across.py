# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Streams that change
#
# A shuffled table looks the same from start to end, but a real {term}`stream`
# {term}`drifts <drift>`. The stream paper {cite}`lammers2025` ends by asking for benchmarks that
# do. Mutation supplies them: for a while the learner gets flawed samples, and it is scored on the
# true ones throughout.
#
# ## A small version
#
# In the middle third of this stream, half of the women with a high income are recorded as having a
# low one. That is {term}`label bias`. A *rolling* score covers only the latest samples, so it shows
# when the harm comes and whether it goes.

# %%
import pandas as pd

from fairmut import datasets, operators, stream

adult = datasets.load("adult").take(range(24_000))
label_bias = operators.LabelFlip(rate=0.5, group="unprivileged", label="favourable")
faults = {
    "without the fault": {},
    "with it": dict(operator=label_bias, schedule=stream.Abrupt(start=1 / 3, stop=2 / 3)),
}
small = pd.DataFrame()
for name, fault in faults.items():
    model = stream.FairLogistic(protected="sex", privileged="Male", favourable=">50K", tolerance=1)
    small[name] = stream.evaluate(model, adult, every=8000, **fault).rolling(1)["eod"]

# %% tags=["remove-input"]
from compendium import pages
from compendium.analysis import drift, learners, names, retraining, steering
from compendium.figures import streams as plots
from compendium.pages import figure, say, table
from fairmut.datasets.catalogue import STUDENTS

table(
    small.set_axis(pd.Index(["before", "during", "after"], name="third")),
    "The opportunity gap of an unsteered logistic regression, in each third of the stream.",
)

# %% [markdown]
# ## The full study
#
# On Adult, one fault at a time strikes from 40% to 60% of the stream, in five
# {term}`shuffles <shuffle>`:
#
# - `label_bias` flips half of the unprivileged group's favourable labels.
# - `under_representation` loses 80% of that group's favourable samples.
# - `misrecorded_group` gives 30% of all samples the other group.
#
# The full Bank file gets no fault. We take it in the order of its dates, in which its share of
# favourable outcomes rises tenfold.
#
# CFSMOTE around a full forest is too slow for this many runs. A [cheaper form of
# it](fairlogistic.ipynb#cfsmote-at-a-lower-cost),
# `stream.recommended`, stands in, and FABBOO has three trees, not ten.
# [`FairLogistic` and `GroupThresholds`](fairlogistic) are our own learners, and only the second decides by
# the group. "HAT" and "Forest alone" are the plain
# {term}`base learners <base learner>`. A rolling score covers the last 6% of the stream.

# %% tags=["parameters"]
scale = "paper"  # or "quick"
results = None  # a folder; by default the checkout's
export = None  # a folder for the tables as LaTeX and CSV, and the figures as PDF

# %%
from fairmut import studies

runs = studies.reproduce("drift", "adult", scale=scale, results=results, compute=False).table
summary = runs.pivot_table("eod", "learner", "fault", sort=False)

# %% tags=["remove-input"]
table(
    summary, "The opportunity gap over the whole of Adult, by the fault that struck a fifth of it."
)
stored = pages.by_dataset("drift", scale=scale, results=results)
if len(drift.harm(stored["adult"])):
    figure(
        plots.harm(stored["adult"], "label_bias"),
        """The harm of label bias on Adult, one learner per row. Each line is a rolling score minus
        that of the same shuffle without the fault, which lasts through the grey area. A line that
        stays at 0 is unharmed.""",
    )
    table(
        drift.peak_table(stored["adult"]),
        """The largest change of each rolling score under each fault, and the time to recover. That
        is the number of samples after the fault until SPD stays within 0.02 of the run without
        it.""",
        folded=True,
    )
for dataset, found in stored.items():
    say(f"On {names.name(dataset)}:\n\n{drift.advice(found)}")
figure(
    plots.rolling(stored["bank-full"]),
    """Rolling scores on Bank by date. No learner keeps a gap near 0 all the way. A line breaks off
    where the latest samples lack a group, or for EOD its favourable cases.""",
)
table(
    drift.levels(stored["bank-full"]),
    "Bank by date. Scores over the whole stream, and the mean size of the rolling ones.",
)

# %% [markdown]
# ## Which to trust
#
# - **If labels may be biased or samples lost,** `stream.recommended` and `FairLogistic` hold up.
#   The first refills the starved {term}`cell` with synthetic samples, and its opportunity gap moves
#   a tenth as far as that of its forest alone. That of `FairLogistic` moves further, but by about
#   0.07 at most, and it always recovers. `GroupThresholds` fares much the same. These faults pick their victims at random; bias that doesn't
#   [is worse](fairlogistic.ipynb#it-believes-its-labels).
# - **If the group may be misrecorded,** trust no fair learner blindly. The opportunity gap of
#   CFSMOTE, `stream.recommended` and FABBOO moves by about 0.1 or more, and that of `FairLogistic`
#   by about half as much. That of the plain learners barely moves. Those that decide by the group suffer
#   most. While the fault lasts, the parity gap of FABBOO-SP moves by 0.17, and that of Thresholds-SPD by 0.24.
# - **If the stream really drifts,** take `FairLogistic`, and read its rolling gaps. On Bank it has
#   the best rolling balanced accuracy, `GroupThresholds` comes next, and `stream.recommended` is among the worst. Over the
#   whole stream, both of ours keep the gap that they hold within 2 points. But **no learner keeps a gap closed at every moment there**, and
#   holding parity opens a wide opportunity gap. The unprivileged group is small and comes mostly
#   late, when many subscribe. So the parity gap over the whole stream is mostly the drift's doing,
#   and a rolling opportunity gap rests on few samples. FABBOO leaves a parity gap because that gap
#   favours the unprivileged group, which it never holds back.
#
# Any disturbance makes a tree grow differently from then on. So late swings in either direction,
# and with them the times to recover, are partly chance. A learner that ignores a fault may simply
# be slow to learn anything, so read the harm beside its scores without a fault.
#
# ## The authors' drifting streams
#
# The stream paper's authors have since published streams that drift {cite}`benchmarks2025`. They hold
# made-up students, and the favourable outcome is a good final grade. Male students count as
# privileged, though they get a good grade less often.
#
# A stream starts with 2,000 students from one table. Then come 3,000 from the table of a
# *scenario*, in which the grades follow other rules. There are five scenarios, and we run ten
# shuffles of each. Each table is shuffled by itself, so the change stays in its place.
# `datasets.load("student-internet-era")` downloads one such stream.
#
# FABBOO only ever lowers the bar for the side that it is told is unprivileged. Here that side is
# ahead already, so it would correct nothing. We therefore also run it the other way round, *helping
# men*.
#
# The authors' notebook `drift_results_exploration.ipynb` has means for one scenario. These are no
# part of the stream paper, so we don't count them on the [scoreboard](scoreboard).

# %% tags=["remove-input"]
students = pages.by_dataset("streams", datasets=list(STUDENTS), scale=scale, results=results)
first = "student-internet-era"
everyone = learners.planned(students[first])
table(
    steering.overview({first: students[first]}, everyone).droplevel("dataset"),
    "Internet era. Means over the shuffles, in percent, with gaps taken without their sign.",
    source="The authors' values stand in brackets.",
    retrain=[retraining.of_study("streams", first, students[first])],
)

# %% [markdown]
# FAHT and HAT accept nearly everyone. Such a learner has a balanced accuracy near 50%, and gaps
# near 0 for that reason alone. Our C-SMOTE leaves wider gaps than the authors', and we don't know why.
#
# **FABBOO comes close to the authors' figures only when it helps the men.** So they probably ran it
# that way, but we couldn't confirm that, since we found no FABBOO in their repository.
#
# ### All five scenarios

# %% tags=["remove-input"]
for metric, words in [
    ("balanced_accuracy", "Balanced accuracy"),
    ("eod", "The size of the opportunity gap"),
    ("spd", "The size of the parity gap"),
]:
    table(
        steering.by_scenario(students, metric),
        f"{words}, in percent.",
        ".1f",
        folded=metric != "balanced_accuracy",
    )

# %% [markdown]
# In four scenarios, FairLogistic-EOD has a better {term}`balanced accuracy` than any other but `GroupThresholds`,
# though by under two points. Those two are level, and both keep the gap that they hold under half a point. FABBOO, when it helps the men, keeps
# its gap within 4 points, and pays for that with up to 3 points of balanced accuracy.
# `FairLogistic` has an advantage: its setting was chosen partly on other shuffles of some of these
# streams. The fifth scenario, "grade category adjusted", needs a closer look.
#
# ### When good grades become rare
#
# In that scenario, the share of good grades falls from 85% to 30% after the first 2,000 students.
# So most good students come before the change, and most others after it. A learner that accepts
# everyone before and nobody after then scores well over the whole stream, without telling one
# student from another. HAT does nearly that: it is little better than a coin in any fifth of the
# stream, and yet has the best score overall.

# %% tags=["remove-input"]
adjusted = students["student-grade-category-adjusted"]
for metric, words in [
    ("balanced_accuracy", "Balanced accuracy"),
    ("recall", "Recall, the share of good students that are accepted"),
    ("eod", "The opportunity gap, which is below 0 where women have the lower recall"),
]:
    caption = f"{words}. In percent. The change comes after the second fifth."
    table(steering.by_fifth(adjusted, metric), caption, ".1f", folded=metric != "balanced_accuracy")

# %% [markdown]
# **By balanced accuracy after the change, FABBOO is the best learner, and our two and
# CFSMOTE-HAT come next.** `FairLogistic` accepts a student whose predicted chance of a good grade
# is above the recent share of good grades. That bar follows the fall within a few hundred students,
# so its recall dips in the third fifth, but stays above 40%.
