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
# These are the runs of [redistribution](rq2_strategies) on one data set. That chapter explains the
# two strategies.

# %% tags=["parameters"]
dataset = "compas"  # a benchmark set, or a card
learners = None  # by default the usual ones; your own as module:callable
strategies = None  # your own beside the thesis's two, as module:callable
split = 0  # the seed of the split; 0 is the book's
metrics = "eod, spd"  # the gaps to show; your own as module:function
scale = "paper"  # or "quick"
results = None  # a folder; by default the checkout's
n_jobs = -1
scheduler = None  # the address of a Dask scheduler
compute = True  # whether to train what the folder lacks
export = None  # a folder for the tables as LaTeX and CSV, and the figures as PDF

# %% tags=["remove-input"]
from compendium import choices, pages
from compendium.analysis import comparison, names, own, published, thesis
from compendium.figures import thesis as plots
from compendium.pages import compared, conclude, figure, say, table

pages.check_parameters()
learners, strategies, metrics = map(pages.listed, [learners, strategies, metrics])

# %%
from fairmut import studies

options = dict(scale=scale, results=results, compute=compute)
options |= dict(n_jobs=n_jobs, scheduler=scheduler)
design = dict(learners=learners, strategies=strategies, split=split)
found = studies.reproduce("redistribution", dataset, **design, **options)

# %% tags=["remove-input"]
found = own.with_metrics(pages.trained(found), metrics)
pages.introduce("redistribution", dataset, found)
say(choices.COARSENED.get(dataset, ""))
paper = pages.held_against(dataset, found)
splits = pages.other_splits(paper, scale=scale, results=results)

# %%
ends = found.table[found.table["rate"].isin([0, 1])]
cases = ends.groupby(["learner", "strategy"], sort=False)
summary = cases[["accuracy", *metrics]].mean()

# %% tags=["remove-input"]
table(
    summary.rename(thesis.STRATEGIES),
    "Accuracy and signed gaps, without redistribution and at equal sizes.",
)
compared(
    comparison.of_thesis(6, paper, found, splits),
    published.thesis_table(6, paper) + "Mean scores of the baseline runs, with absolute gaps.",
)

# %% [markdown]
# ## The first strategy

# %% tags=["remove-input"]
compared(
    comparison.of_thesis(10, paper, found, splits),
    published.thesis_table(10, paper)
    + "Full redistribution by the first strategy minus the baseline, in points.",
)
conclude(found, "On one split, at equal sizes: " + thesis.narrowing(found, "protected"))
figure(
    plots.channels(paper, found, "protected", metrics),
    published.thesis_figure("gaps", paper)
    + "Absolute gaps as the groups even out. Bands span the folds.",
)
figure(
    plots.channels(paper, found, "protected", metrics, signed=True),
    "Signed gaps as the groups even out. A line that crosses zero looks like a worsening above.",
)
figure(
    plots.channels(paper, found, "protected", ["recall", "accuracy", "precision"]),
    published.thesis_figure("performance", paper)
    + "Performance as the groups even out. Note the narrow scales.",
)

# %% [markdown]
# ## The second strategy

# %% tags=["remove-input"]
say(choices.on_attributes(dataset))
if "protected+attributes" in set(found.protocol["strategy"]):
    caption = published.thesis_figure("attributes", paper) + "Gaps under the second strategy."
    for signed in (False, True):
        figure(
            plots.channels(paper, found, "protected+attributes", metrics, signed=signed),
            "Signed gaps under the second strategy." if signed else caption,
        )
    conclude(
        found, "On one split, at equal sizes: " + thesis.narrowing(found, "protected+attributes")
    )

# %% tags=["remove-input"]
if own.brought(found):
    say("## Your strategies")
    table(
        own.against_the_thesis(found).rename(columns=thesis.STRATEGIES),
        """Your strategy against each of the thesis's. This is its absolute gap minus theirs, in
        points, paired by rate and fold. The 95% interval speaks of this one split.""",
    )
for strategy in own.brought(found):
    compared(
        comparison.of_own(10, found, strategy),
        f"The full rate of {strategy} minus the baseline, in points.",
    )
    for shown, signed, what in [
        (metrics, False, "Absolute gaps"),
        (metrics, True, "Signed gaps"),
        (["recall", "accuracy", "precision"], False, "Performance"),
    ]:
        figure(
            plots.channels(paper, own.under(found, strategy), strategy, shown, signed=signed),
            f"{what} under {strategy}. Bands span the folds.",
        )
    conclude(found, f"Under {names.code(strategy)}: {thesis.narrowing(found, strategy)}")
