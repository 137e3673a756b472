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
# These are the runs of [the repair study](repair_across) on one data set. That chapter explains the
# methods.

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
found = studies.reproduce("repair", dataset, learners=learners, **options)

# %% tags=["remove-input"]
found = pages.trained(found)
pages.introduce("repair", dataset, found)
figure(
    plots.trade_off(found),
    "Accuracy against the gap that is left, as means over the splits. The best is at the top left.",
)
conclude(found, editing.repair_reading(editing.cases({dataset: found})))

# %%
runs = found.table.query("metric in ['any', 'spd']")
runs = runs.assign(gap=runs["spd"].abs())
summary = runs.pivot_table("gap", "method", "learner", sort=False)

# %% tags=["remove-input"]
table(summary.rename(editing.REPAIRS), "The size of the gap that each method leaves.")
for metric in ("spd", "eod"):
    table(
        editing.repair_table(found, metric),
        f"Every method on {metric.upper()}. The time includes training the final model.",
        folded=True,
    )
table(editing.sparing(found), "Sparing accuracy minus sparing rows, paired by split.", ".2f")
