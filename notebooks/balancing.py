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
# These are the runs that [take CFSMOTE apart](balancing_across), on one data set. That chapter
# explains the study.

# %% tags=["parameters"]
dataset = "adult"  # a benchmark set, or a card
learners = None  # by default the usual ones; your own as module:callable
scale = "paper"  # or "quick"
results = None  # a folder; by default the checkout's
n_jobs = -1
scheduler = None  # the address of a Dask scheduler
compute = True  # whether to train what the folder lacks
export = None  # a folder for the tables as LaTeX and CSV, and the figures as PDF

# %% tags=["remove-input"]
from compendium import pages
from compendium.analysis import balancing
from compendium.figures import balancing as plots
from compendium.pages import figure, table

pages.check_parameters()
learners = pages.listed(learners)

# %%
from fairmut import studies

options = dict(scale=scale, results=results, n_jobs=n_jobs, scheduler=scheduler, compute=compute)
found = studies.reproduce("balancing", dataset, learners=learners, **options)

# %% tags=["remove-input"]
found = pages.trained(found)
# Without balancing, a learner may well predict one class. That is what balancing is there to mend.
pages.introduce("balancing", dataset, found, judged=found.of(cells=[2, 4]))
pages.conclude(found, balancing.reading(found))

# %%
rows = found.table
scores = rows[["accuracy", "balanced_accuracy", "recall", "spd", "eod"]].abs() * 100
summary = scores.groupby([rows["learner"], rows["method"], rows["cells"]], sort=False).mean()

# %% tags=["remove-input"]
table(
    summary.rename(balancing.METHODS, level="method"),
    "Means over the shuffles, in percent. Where recall is near 0 or 100, a small gap is no merit.",
    ".1f",
)
others = studies.reproduce("streams", dataset, scale=scale, results=results, compute=False)
figure(
    plots.trade_off(found, others),
    "Accuracy against each gap. Hollow marks even out two cells, and filled ones four.",
)
steps = balancing.steps(found)
table(
    balancing.step_table(steps),
    "What each step adds, in points. The 95% interval takes two shuffles or more.",
)
