# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Guided mutation
#
# These are the runs of [guided mutation](guided_across) on one data set. That chapter explains the
# search and its rivals.

# %% tags=["parameters"]
dataset = "compas"  # a benchmark set, or a card
learners = None  # by default the usual ones; your own as module:callable
scale = "paper"  # or "quick"
results = None  # a folder; by default the checkout's
n_jobs = -1
scheduler = None  # the address of a Dask scheduler
compute = True  # whether to train what the folder lacks
export = None  # a folder for the tables as LaTeX and CSV, and the figures as PDF

# %% tags=["remove-input"]
from compendium import pages
from compendium.analysis import editing
from compendium.figures import editing as plots
from compendium.pages import conclude, figure, table

pages.check_parameters()
learners = pages.listed(learners)

# %%
from fairmut import studies

options = dict(scale=scale, results=results, compute=compute)
options |= dict(n_jobs=n_jobs, scheduler=scheduler)
found = studies.reproduce("guided", dataset, learners=learners, **options)

# %% tags=["remove-input"]
found = pages.trained(found)
pages.introduce("guided", dataset, found)

# %%
before = found.table.query("method == 'none'")[["learner", "split", "spd", "accuracy"]]
edited = found.table.query("rate == 0.01")
pairs = edited.merge(before, on=["learner", "split"], suffixes=("", " before"))
pairs["shift"] = pairs["spd"].abs() - pairs["spd before"].abs()
pairs["accuracy_lost"] = pairs["accuracy before"] - pairs["accuracy"]
summary = pairs.groupby(["learner", "method"], sort=False).agg(
    shift=("shift", "mean"), error=("shift", "sem"), accuracy_lost=("accuracy_lost", "mean")
)

# %% tags=["remove-input"]
table(
    summary.rename(editing.EDITS, level="method").rename(columns={"error": "standard error"}),
    "With 1% of the training rows changed. The shift is what that adds to the absolute parity gap.",
)
conclude(found, editing.shift_reading(found))
figure(plots.shifts(found), "The shift against the share of rows changed. Bands span the splits.")
