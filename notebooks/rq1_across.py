# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Blind mutation across the data sets
#
# Is one learner the most sensitive everywhere? The thesis says no, from its Table 9.

# %% tags=["parameters"]
scale = "paper"  # or "quick"
results = None  # a folder; by default the checkout's

# %% tags=["hide-input"]
import pandas as pd

from fairmut import pages
from fairmut.analysis import names, thesis
from fairmut.pages import say, table

stored = {
    key[1]: found for key, found in pages.every("blind", scale=scale, results=results).items()
}

# %% tags=["hide-input"]
table(
    pd.concat({d: thesis.ranking(d, found) for d, found in stored.items()}, names=["dataset"]),
    "Table 9. The learners by the best change of each gap, in points. Runs: "
    + names.join(f"{names.runs(found)} on {names.name(d)}" for d, found in stored.items())
    + ".",
)

# %% tags=["remove-input"]
say("**RQ1.2.** " + thesis.common_leader(stored))

# %% [markdown]
# The best of hundreds of runs rewards a learner for being noisy. The spread over all mutants, and
# the column behind it, say more.

# %% tags=["hide-input"]
table(
    pd.concat({d: thesis.movers(found) for d, found in stored.items()}, names=["dataset"]),
    "The strongest mutation at the highest rate, beside the typical mutant's absolute effect.",
)

# %% tags=["remove-input"]
say(
    "**RQ1.1.**\n\n"
    + "\n".join(f"- {names.name(d)}: {thesis.sensitivity(b)}" for d, b in stored.items())
)
