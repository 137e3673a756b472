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
# These are the runs of [blind mutation](rq1_across) on one data set. That chapter explains the
# study.

# %% tags=["parameters"]
dataset = "compas"  # a benchmark set, or a card
learners = None  # by default the usual ones; your own as module:callable
operators = None  # your own beside the thesis's two, as module:callable
split = 0  # the seed of the split; 0 is the book's
metrics = "eod, spd"  # the gaps to show; your own as module:function
scale = "paper"  # or "quick"
results = None  # a folder; by default the checkout's
n_jobs = -1
scheduler = None  # the address of a Dask scheduler
compute = True  # whether to train what the folder lacks
export = None  # a folder for the tables as LaTeX and CSV, and the figures as PDF

# %% tags=["remove-input"]
from compendium import pages
from compendium.analysis import chance, comparison, evidence, names, own, published, thesis
from compendium.figures import thesis as plots
from compendium.pages import compared, figure, say, table

pages.check_parameters()
learners, operators, metrics = map(pages.listed, [learners, operators, metrics])

# %%
from fairmut import studies

options = dict(scale=scale, results=results, compute=compute)
options |= dict(n_jobs=n_jobs, scheduler=scheduler)
design = dict(learners=learners, operators=operators, split=split)
blind = studies.reproduce("blind", dataset, **design, **options)

# %% tags=["remove-input"]
blind = own.with_metrics(pages.trained(blind), metrics)
pages.introduce("blind", dataset, blind)
paper = pages.held_against(dataset, blind)
splits = pages.other_splits(paper, scale=scale, results=results)

# %% [markdown]
# ## Without mutation

# %% tags=["remove-input"]
compared(
    comparison.of_thesis(5, paper, blind, splits),
    published.thesis_table(5, paper) + "Mean scores of the baseline runs, with absolute gaps.",
)

# %% [markdown]
# ## Over all mutants

# %%
mutants = blind.table.query("rate > 0")
mutants = mutants.melt(["learner", "operator"], metrics, var_name="metric")
mutants["value"] = mutants["value"].abs()
gaps = mutants.groupby(["metric", "learner", "operator"], sort=False)["value"]
summary = gaps.agg(mean="mean", sd="std", min="min", max="max")

# %% tags=["remove-input"]
table(summary, "The absolute gaps by operator.")
if own.brought(blind):
    table(
        own.against_the_thesis(blind),
        """Your operator against each of the thesis's. This is its absolute gap minus theirs, in
        points, paired by column, rate and fold. The 95% interval speaks of this one split.""",
    )
compared(
    comparison.of_thesis(7, paper, blind, splits),
    published.thesis_table(7, paper)
    + "The absolute gaps over all mutants. They come from the thesis's two operators alone.",
)
figure(
    plots.boxes(paper, blind),
    published.thesis_figure("boxes", paper)
    + "The gaps of every mutated model. Half of them lie within the box.",
)
if evidence.suffices(blind):
    placebos = pages.placebos(dataset, blind, **options)
    say(chance.sensitivity(own.left_out(blind), placebos))
    for operator in own.brought(blind):
        found = chance.sensitivity(own.under(blind, operator), placebos)
        say(f"Under {names.code(operator)}: {found}")

# %% [markdown]
# ## The best mutants

# %% tags=["remove-input"]
compared(
    comparison.of_thesis(8, paper, blind, splits),
    published.thesis_table(8, paper)
    + "The mutant with the smallest gap minus the baseline, in points.",
)
for operator in own.brought(blind):
    compared(
        comparison.of_own(8, blind, operator),
        f"The mutant of {operator} with the smallest gap minus the baseline, in points.",
    )
if evidence.suffices(blind):
    table(
        thesis.ranking(paper, own.left_out(blind)),
        "The learners by the best change of each gap, as in Table 9. The changes are in points.",
        source="The rows “published” are the thesis's." if published.in_thesis(paper) else None,
    )
    say("The best of many runs is [partly luck](noise_across), which favours a noisy learner.")

# %% [markdown]
# ## Which column moved it

# %% tags=["remove-input"]
if evidence.suffices(blind):
    reading = "A row that deepens with the rate is an effect; a speckled one is noise."
else:
    reading = "On so few rows, even a deep colour may be chance."
for gap in own.gaps_of(blind):
    figure(
        plots.effects(blind, gap),
        f"""{names.name(gap)} by column, operator and rate. Red widens the gap and blue narrows it.
        {reading}""",
    )
if evidence.suffices(blind):
    table(thesis.movers(blind), "The strongest mutation at the highest rate, over the folds.")
else:
    say("These runs can't tell which column moves a gap most.")
