# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Overview
#
# This part of the book runs its studies on a table that a [card](../manual/studies.md#a-card)
# names. It has pages for each study of which there are stored scores.

# %% tags=["parameters", "remove-input"]
dataset = "german"  # a card, or a benchmark set
results = None  # a folder; by default the checkout's
export = None  # a folder for the tables as LaTeX and CSV, and the figures as PDF

# %% tags=["remove-input"]
import shlex

from compendium import cards, choices, pages
from compendium.analysis.names import code
from compendium.pages import say, table
from fairmut.studies import sources

pages.check_parameters()
say(choices.for_batches(sources.resolve(dataset)))
table(cards.overview(dataset, results), "What is stored of each study.")
command = f"fairmut reproduce all --dataset {shlex.quote(dataset)}"
say(f"To train what is missing, run {code(command)}. For a small version, add `--scale quick`.")
