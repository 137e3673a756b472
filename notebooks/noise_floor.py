# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # What is noise
#
# These are the controls for blind mutation on one data set. The [chapter on noise](noise_across)
# explains them.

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
from compendium.analysis import chance
from compendium.figures import thesis as plots
from compendium.pages import conclude, figure, table

pages.check_parameters()
learners = pages.listed(learners)

# %%
from fairmut import studies

options = dict(scale=scale, results=results, compute=compute)
options |= dict(n_jobs=n_jobs, scheduler=scheduler)
noise = studies.reproduce("noise", dataset, learners=learners, **options)
blind = studies.reproduce("blind", dataset, learners=learners, **options)

# %% tags=["remove-input"]
noise = pages.trained(noise)
blind = pages.trained(blind).of(learner=list(noise.protocol["learner"].unique()))
pages.introduce("noise", dataset, noise)

# %% [markdown]
# ## How far the gaps vary

# %%
import pandas as pd

mutants = blind.table.query("rate > 0").assign(experiment="mutants")
controls = noise.table.query("experiment in ['seeds', 'placebo', 'splits']")
runs = pd.concat([mutants, controls])
runs = runs.melt(["learner", "experiment"], ["eod", "spd"], "gap")
summary = runs.pivot_table("value", ["learner", "gap"], "experiment", "std", sort=False)

# %% tags=["remove-input"]
table(summary, "The standard deviation of each gap, by what varies.", ".4f")
figure(
    plots.floor(chance.floor(blind, noise).drop(columns="p_value")),
    "The same, with the noise of the test rows. Compare the first bar with the placebo's.",
)

# %% [markdown]
# ## The best mutants against chance

# %% tags=["remove-input"]
winners = chance.winners(blind, noise)
table(
    winners[chance.GAINS],
    """Each best mutant's gain in points. Beside it stand the best of as many seeds or placebos, and
    the gain when the mutation is drawn again.""",
    ".1f",
)
if len(winners):
    figure(
        plots.gains(winners),
        "A real gain has its red dot beyond the light bar, and its blue interval above 0.",
    )
conclude(noise, chance.reading(winners))
