# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # CFSMOTE at a lower cost
#
# These are the runs of `stream.recommended`, beside its rivals. The chapter on [stream
# learners](fairlogistic.ipynb#cfsmote-at-a-lower-cost) says what it is.

# %% tags=["parameters"]
dataset = None  # a benchmark set, or a card; by default the two of the stream paper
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
from compendium.pages import compared, say
from fairmut.studies.protocols.streams import FAIRLOGISTIC

pages.check_parameters()
learners = pages.listed(learners)

# %%
from fairmut import studies

options = dict(scale=scale, results=results, n_jobs=n_jobs, scheduler=scheduler, compute=compute)
stored = {
    name: studies.reproduce("streams", name, learners=learners or ["recommended"], **options)
    for name in ([dataset] if dataset else ["adult", "kdd"])
}

# %% tags=["remove-input"]
for key, found in stored.items():
    found = pages.trained(found)
    shown = streams.shown(found, ["recommended", "cfsmote-arf", *FAIRLOGISTIC], learners)
    if published.in_stream_paper(key):
        say(f"## {names.name(key)}")
    pages.introduce("streams", key, found.of(learner=shown))
    compared(
        comparison.of_streams(key, found, shown),
        "Scores in percent, as mean ± deviation over the shuffles.",
    )
    pages.conclude(found, streams.reading(found, shown))
if dataset is None:
    say("""The setting of 0.24 was chosen on Adult. And both streams are shuffled: on one that
        [really drifts](drift_across), this learner falls well behind.""")

# %% [markdown]
# A {term}`flip rate` of 0 doesn't make a model blind to the group. Other features stand in for it,
# and the parity gap remains.
