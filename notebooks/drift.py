# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Streams that change
#
# These are the runs of [the drift study](drift_across) on one data set. That chapter explains the
# faults.

# %% tags=["parameters"]
dataset = "bank-full"  # a benchmark set, or a card
learners = None  # by default the usual ones; your own as module:callable
scale = "paper"  # or "quick"
results = None  # a folder; by default the checkout's
n_jobs = -1
scheduler = None  # the address of a Dask scheduler
compute = True  # whether to train what the folder lacks
export = None  # a folder for the tables as LaTeX and CSV, and the figures as PDF

# %% tags=["remove-input"]
from compendium import pages
from compendium.analysis import drift
from compendium.figures import streams as plots
from compendium.pages import figure, say, table

pages.check_parameters()
learners = pages.listed(learners)

# %%
from fairmut import studies

options = dict(scale=scale, results=results, n_jobs=n_jobs, scheduler=scheduler, compute=compute)
found = studies.reproduce("drift", dataset, learners=learners, **options)

# %% tags=["remove-input"]
found = pages.trained(found)
pages.introduce("drift", dataset, found)
pages.conclude(found, drift.advice(found))

# %% [markdown]
# ## Without a fault

# %%
clean = found.table.query("fault == 'none'")
summary = clean.groupby("learner")[["balanced_accuracy", "spd", "eod"]].mean()

# %% tags=["remove-input"]
table(summary, "Scores over the whole stream.")
table(
    drift.levels(found).drop(columns=drift.SHOWN),
    """The mean size of the rolling scores. A gap can be near 0 over the whole stream, and yet be
    wide at any one time.""",
)
figure(
    plots.rolling(found),
    """Rolling scores, one learner per row. Bands span the runs. A line breaks off where the latest
    samples lack a group, or for EOD its favourable cases.""",
)

# %% tags=["remove-input"]
if len(harm := drift.harm(found)):
    say("## Under a fault")
    table(
        drift.peak_table(found),
        """The largest change of each rolling score, and the time to recover. That is the number of
        samples after the fault until SPD stays within 0.02 of the run without it.""",
    )
    for fault in harm["fault"].unique():
        figure(
            plots.harm(found, fault),
            f"""The harm of {fault.replace("_", " ")}. Each line is a rolling score minus that of
            the same shuffle without the fault, which lasts through the grey area.""",
        )
