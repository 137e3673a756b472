# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Blind mutation
#
# Does a model's fairness move when a few values in its training data change at random? This is the
# first research question, RQ1, of the thesis {cite}`herbay2022`. It calls the change *blind*
# because it pays no attention to groups or labels. The thesis finds that the gaps do move (RQ1.1),
# and that no {term}`learner` is the most sensitive on all data sets (RQ1.2).
#
# ## The experiment
#
# We take COMPAS, a data set of defendants, and change a fifth of the values in one column of the
# training rows. The test rows stay as they are. This is one run of the study, to the last digit.

# %%
import pandas as pd
from sklearn.linear_model import LogisticRegression

from fairmut import metrics, operators, studies

data = studies.encoded("compas")  # the thesis's features, as numbers from 0 to 1
train, test = data.split(seed=0)
operator = operators.ColumnChange("race", rate=0.2)
mutant = operator(train, seed=66106871)  # the study's seed for this rate and fold

scores = {}
for name, rows in {"no mutation": train, "race changed": mutant}.items():
    model = LogisticRegression().fit(rows.features, rows.is_favourable)
    decisions = model.predict(test.features)
    scores[name] = metrics.score(test.is_favourable, decisions, test.is_privileged, privileged=True)
one_run = pd.DataFrame(scores).T[["accuracy", "spd", "eod"]]

# %% tags=["remove-input"]
from compendium import pages
from compendium.analysis import chance, names, retraining, thesis
from compendium.figures import across
from compendium.pages import figure, say, table

table(
    one_run.rename_axis("training rows"),
    "One mutant of COMPAS beside its baseline. SPD is the parity gap, and EOD the opportunity gap.",
)

# %% [markdown]
# ## The full study
#
# The [protocol](method) does this for every column, at four rates, five times over and with four
# learners. Its scores are stored, one row per trained model, so a table is a few lines of pandas.

# %% tags=["parameters"]
scale = "paper"  # or "quick"
results = None  # a folder; by default the checkout's
export = None  # a folder for the tables as LaTeX and CSV, and the figures as PDF

# %%
options = dict(scale=scale, results=results, compute=False)
tables = {
    dataset: studies.reproduce("blind", dataset, **options).table
    for dataset in ["adult", "compas", "bank"]
}
rows = pd.concat(tables, names=["dataset"]).reset_index("dataset")
mutants = rows[rows["rate"] > 0]
cases = [mutants["dataset"], mutants["learner"]]
gaps = mutants["spd"].abs().groupby(cases, sort=False)
summary = gaps.agg(["mean", "std", "min", "max"])

# %% tags=["remove-input"]
table(
    summary,
    "The absolute parity gap over all mutants. On Bank it favours the unprivileged group.",
)
stored = pages.every("blind", "noise", scale=scale, results=results)
blind = pages.by_dataset("blind", scale=scale, results=results)

# %% [markdown]
# ## How far fairness moves
#
# Any retraining on slightly different rows moves a gap a little. So each share below stands beside
# that of a {term}`placebo`, and only the difference between the two is the mutation's doing.

# %% tags=["remove-input"]
figure(
    across.moved(blind, pages.by_dataset("noise", scale=scale, results=results)),
    """How often a gap moves, by learner. Where the grey bar is about as high as the red one,
    retraining alone moves the gap as often as a mutation does. The placebos are far fewer than the
    mutants, so their bars are rough.""",
)
say(
    "\n".join(
        f"- **[{names.name(d)}](rq1_blind_mutation-{d}).** "
        + chance.sensitivity(found, stored["noise", d])
        for d, found in blind.items()
    )
)

# %% [markdown]
# ## The most sensitive learner
#
# The thesis picks, for each learner and gap, the mutant with the smallest gap. It then ranks the
# learners by how much that *best mutant* narrows the gap.

# %% tags=["remove-input"]
table(
    pd.concat({d: thesis.ranking(d, found) for d, found in blind.items()}, names=["dataset"]),
    "Table 9 of the thesis. The learners by the best change of each gap, in points.",
    source="The rows “published” are the thesis's.",
    retrain=[
        retraining.of_study("blind", d, found, f"To retrain {names.name(d)}")
        for d, found in blind.items()
    ],
)
say(thesis.common_leader(blind))

# %% [markdown]
# The best of hundreds of runs is partly luck, so this ranking rewards a learner for being noisy. [A
# later chapter](noise_across) measures how much, and on fresh splits [the ranking
# changes](thesis_verdicts).
#
# ## The column behind it
#
# The thesis pools all columns. A mean over the five {term}`folds <fold>` of one mutation is less a
# matter of luck, and shows which column moves a gap.

# %% tags=["remove-input"]
table(
    pd.concat({d: thesis.movers(found) for d, found in blind.items()}, names=["dataset"]),
    """The strongest mutation at the highest rate. Its effect is what it adds to the absolute gap.
    The last column is the size of a typical mutant's effect.""",
)
