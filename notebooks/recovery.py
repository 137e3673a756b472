# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Recovery
#
# We make 30% of the favourable training labels of the unprivileged group unfavourable, apply [each
# repair](repair_across) that needs no true labels, and score on clean test rows. The [chapter on
# rechecked labels](recovery_across) shows how to come closer.

# %% tags=["parameters"]
dataset = "compas"  # a benchmark set, or a card
learners = None  # by default logistic regression; your own as module:callable
scale = "paper"  # or "quick"
results = None  # a folder; by default the checkout's
n_jobs = -1
scheduler = None  # the address of a Dask scheduler
compute = True  # whether to train what the folder lacks
export = None  # a folder for the tables as LaTeX and CSV, and the figures as PDF

# %% tags=["remove-input"]
from compendium import pages
from compendium.analysis import recovery
from compendium.pages import table

pages.check_parameters()
learners = pages.listed(learners)

# %%
from fairmut import studies

options = dict(scale=scale, results=results, compute=compute)
options |= dict(n_jobs=n_jobs, scheduler=scheduler)
found = studies.reproduce("recovery", dataset, learners=learners, **options)

# %% tags=["remove-input"]
found = pages.trained(found)
pages.introduce("recovery", dataset, found)
table(recovery.distances(found), recovery.CAPTION, ".1f")
