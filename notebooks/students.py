# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The authors' drifting streams
#
# These are all scores on the five streams of students. The [chapter on
# drift](drift_across.ipynb#the-authors-drifting-streams) explains and reads them.

# %% tags=["parameters"]
scale = "paper"  # or "quick"
results = None  # a folder; by default the checkout's
export = None  # a folder for the tables as LaTeX and CSV, and the figures as PDF

# %% tags=["remove-input"]
from compendium import pages
from compendium.analysis import learners, steering
from fairmut.datasets.catalogue import STUDENTS

stored = pages.by_dataset("streams", datasets=list(STUDENTS), scale=scale, results=results)
pages.table(
    steering.overview(stored, learners.planned(stored["student-internet-era"])),
    "Means over the shuffles, in percent, with gaps taken without their sign.",
    source="The authors' values stand in brackets.",
)
