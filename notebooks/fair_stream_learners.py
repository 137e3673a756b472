# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Four fair stream learners
#
# These are the runs of [CFSMOTE and its three rivals](rivals_across) on one data set. That chapter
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
from compendium.analysis import comparison, names, published, streams
from compendium.figures import streams as plots
from compendium.pages import compared, conclude, figure, table

pages.check_parameters()
learners = pages.listed(learners)

# %%
from fairmut import studies

options = dict(scale=scale, results=results, compute=compute)
options |= dict(n_jobs=n_jobs, scheduler=scheduler)
usual = ["cfsmote-arf", "fabboo-eqop", "fabboo-sp", "faht"]
own = [name for name in learners or [] if ":" in name]
named = [usual[0], *learners] if own else learners or usual  # yours is held against CFSMOTE
found = studies.reproduce("streams", dataset, learners=named, **options)

# %% tags=["remove-input"]
found = pages.trained(found)
shown = streams.shown(found, usual, learners)
found = found.of(learner=shown)
pages.introduce("streams", dataset, found)

# %%
rows = found.table
scores = rows[["balanced_accuracy", "recall", "spd", "eod", "flip_rate"]].abs() * 100
means = scores.groupby(rows["learner"], sort=False).mean()

# %% tags=["remove-input"]
table(means, "The rivals' mean size of each score, in percent.", ".2f")
compared(
    comparison.of_streams(dataset, found, shown),
    published.in_paper(f"Table {published.STREAM_TABLES.get(dataset)}", dataset)
    + f"The rivals' scores in percent, as mean ± deviation over the {streams.repeats(found)}.",
)
if len(paired := streams.against(found, usual[0])):
    table(
        paired,
        f"""Your learner minus {names.name(usual[0])}, in points. The runs are paired, and the 95%
        interval is over the {streams.repeats(found)}. Of a gap, its size is compared.""",
    )
conclude(found, comparison.agreement(dataset, found, shown) or streams.reading(found, shown))
figure(
    plots.scores(dataset, found, shown),
    published.in_paper("Figure 3", dataset) + "See what closing one gap does to the others.",
)
figure(
    plots.curves(found, shown),
    f"The rivals' scores so far, with signed gaps. Bands span the {streams.repeats(found)}.",
)
