# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Redistribution
#
# In the census data Adult, most people with a high income are men, and a model learns that. Would
# it be fairer if the training rows had as many women as men at each income? This is the second
# research question, RQ2, of the thesis {cite}`herbay2022`.
#
# *Redistribution* gets there by changing the {term}`protected column` alone: some men are recorded
# as women, or the other way round. The thesis has two strategies for it. It finds that the first
# narrows the gaps on Adult and Bank but not on COMPAS (RQ2.1), and that the second does not help
# (RQ2.2).
#
# ## The first strategy: equal groups within each class
#
# A *class* is all rows with one label. As the thesis does, we first reduce two of Adult's columns
# to two values each.

# %%
import numpy as np

from fairmut import datasets, operators, strategies

adult = datasets.load("adult")
rows = adult.frame.dropna().drop(columns=["fnlwgt", "education"])
is_married = rows["relationship"].isin(["Husband", "Wife"])
rows["relationship"] = np.where(is_married, "Married", "Other")
rows["hours-per-week"] = np.where(rows["hours-per-week"] >= 40, ">=40", "<40")
train, test = adult.with_frame(rows).split(seed=0)

first = operators.Redistribute(rate=1.0)(train)

# %% tags=["remove-input"]
from compendium import pages
from compendium.analysis import names, thesis
from compendium.figures import across
from compendium.figures import data as plots
from compendium.pages import figure, say, table
from fairmut.auditing.report.notation import number
from fairmut.studies import sources

figure(
    plots.cells({"Before": train, "After": first}, ["income"]),
    "Figure 16 of the thesis. Within each class the groups end up equal, to one row.",
)
figure(
    plots.correlations(first),
    "Figure 17 of the thesis. After the first strategy, sex no longer correlates with income.",
)

# %% [markdown]
# ## The second strategy: within further columns too
#
# Other columns may still give the group away. The second strategy finds those that correlate with
# the protected column by more than 0.1. It then makes the groups equal within each combination of
# their values and the class.

# %%
selected = strategies.correlated_attributes(train)
second = operators.Redistribute(rate=1.0, attributes=tuple(selected.index))(train)

# %% tags=["remove-input"]
assert set(selected.index) == set(sources.benchmark("adult").attributes)
say(f"""Sex still correlates with
    {names.join(f"`{column}` ({number(r, '.2f')})" for column, r in selected.items())}.
    These are the two columns that the thesis selects.""")
figure(
    plots.cells({"Before": train, "After": second}, ["income", *selected.index]),
    "Figure 18 of the thesis. The second strategy, by income, relationship and hours per week.",
)
figure(
    plots.correlations(second),
    "Figure 19 of the thesis. After the second strategy, the row of sex is nearly blank.",
)

# %% [markdown]
# ## The experiment
#
# We encode the columns as the thesis does, train on each of the three tables, and score on the same
# untouched test rows. These are three runs of the study, to the last digit.

# %%
import pandas as pd
from sklearn.linear_model import LogisticRegression

from fairmut import metrics, studies

train, test = studies.encoded("adult", study="redistribution").split(seed=0)
seed = 152504263  # the study's seed for this rate and fold
versions = {"as recorded": train}
for name, attributes in {"first": [], "second": ["relationship", "hours-per-week"]}.items():
    versions[name] = operators.Redistribute(rate=1.0, attributes=attributes)(train, seed=seed)

scores = {}
for name, rows in versions.items():
    model = LogisticRegression().fit(rows.features, rows.is_favourable)
    decisions = model.predict(test.features)
    scores[name] = metrics.score(test.is_favourable, decisions, test.is_privileged, privileged=True)
three_runs = pd.DataFrame(scores).T[["accuracy", "spd", "eod"]]

# %% tags=["remove-input"]
table(
    three_runs.rename_axis("strategy"),
    "Logistic regression on Adult. SPD is the parity gap, and EOD the opportunity gap.",
)

# %% [markdown]
# Why does the more thorough strategy do less? After the first, the groups are equal overall, but
# among the married, the rows marked as women have high incomes more often than the men. The model
# learns a bonus for women, and that offsets part of the gap. The second strategy evens that out
# too, so the model learns next to nothing from sex. It still learns from `relationship`, and in the
# test rows that column is as tied to sex as ever. So removing a correlation from the training rows
# need not close a gap.
#
# ## The full study
#
# The thesis redistributes in ten steps up to equal sizes, five times over, with four
# {term}`learners <learner>`. A rate of 0 is no redistribution, and 1 is all of it.

# %% tags=["parameters"]
scale = "paper"  # or "quick"
results = None  # a folder; by default the checkout's
export = None  # a folder for the tables as LaTeX and CSV, and the figures as PDF

# %%
options = dict(scale=scale, results=results, compute=False)
tables = {
    dataset: studies.reproduce("redistribution", dataset, **options).table
    for dataset in ["adult", "compas", "bank"]
}
runs = pd.concat(tables, names=["dataset"]).reset_index("dataset")
ends = runs[runs["rate"].isin([0, 1])]
summary = ends.pivot_table("spd", ["dataset", "learner"], "strategy", sort=False)

# %% tags=["remove-input"]
table(
    summary.rename(columns=thesis.STRATEGIES),
    """The signed parity gap without redistribution and at equal sizes, on one split. On COMPAS and
    Bank, no column is selected for the second strategy.""",
)
stored = pages.by_dataset("redistribution", scale=scale, results=results)
figure(
    across.redistributed(stored),
    """What the first strategy does to each gap, on one split. An arrow runs from the gap without
    redistribution to that at equal sizes. One that ends nearer to 0 has narrowed the gap, and one
    that crosses 0 has put the other group ahead.""",
)
say(
    "With the first strategy, and counting changes of more than 0.02:\n\n"
    + "\n".join(
        f"- **[{names.name(d)}](rq2_redistribution-{d}).** {thesis.narrowing(found, 'protected')}"
        for d, found in stored.items()
    )
)

# %% [markdown]
# That is one {term}`split`, as in the thesis. A gap that starts small there can overshoot and end
# wider. Each data set's page therefore shows many splits beside the one, and the
# [verdicts](thesis_verdicts) rest on those.
#
# The baselines differ from those of blind mutation, because the thesis reduces some columns to two
# or three values for this study.
