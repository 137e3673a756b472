# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Do the findings carry over?
#
# The thesis {cite}`herbay2022` says more than once that its findings must be confirmed on other
# data sets. So we run its studies, with all four learners and with our
# [controls](noise_across), on two that it didn't use.
#
# - **German** has 1,000 applicants for credit, and men are the privileged group.
# - **ACS Income** has recent records of the US Census Bureau's American Community Survey
#   {cite}`ding2021`. The
#   favourable outcome is an income above 50,000 dollars, and White people are the privileged group.
#   We use a fixed sample of 10,000 of its 332,900 rows.
#
# Each claim is split into cases, one per {term}`learner` and {term}`gap`, and judged by [the same
# rule and tests](thesis_verdicts.ipynb#how-a-claim-is-judged) as on the thesis's own data. The
# thesis names no size for a gain on these sets. We don't borrow one from its own, since a gain
# depends on how wide the gap was to begin with. So only a gap that surely *widens* refutes a gain.
# A {term}`placebo` drops as many rows as a random change alters, and so shows what chance does.

# %% tags=["parameters", "remove-input"]
scale = "paper"  # or "quick"
results = None  # a folder; by default the checkout's
export = None  # a folder for the tables as LaTeX and CSV, and the figures as PDF

# %% tags=["remove-input"]
from compendium import choices, pages
from compendium.analysis import claims, names, verdicts
from compendium.figures import verdicts as plots
from compendium.pages import figure, say, table

stored = pages.every(*claims.STUDIES, scale=scale, results=results)
stored |= pages.every(*claims.STUDIES, datasets=claims.ELSEWHERE, scale=scale, results=results)
panels = {
    "The best random change": claims.fairer(stored, claims.ELSEWHERE).cases,
    "Equally large groups": claims.equal_groups(stored, claims.ELSEWHERE).cases,
}
figure(
    plots.side_by_side(panels, "narrowing of the gap, points"),
    """The thesis's two ways to a fairer model, on fresh splits of other data. Lines are 95%
    intervals, and one that covers 0 settles nothing. On the left, a line above 0 stays open if the
    best placebo could gain as much. EOD is the opportunity gap, and SPD the parity gap. The learners
    are logistic regression (LR), a random forest (RF), a support vector classifier (SVC) and a
    neural network (MLP).""",
)

# %% tags=["remove-input"]
for dataset in claims.ELSEWHERE:
    name = names.name(dataset)
    found = claims.carried_over(stored, dataset)
    say(f"## {name}")
    say(claims.on_the_best_changes(stored, dataset))
    table(verdicts.table(found), f"The thesis's claims on {name}. The numbers count cases.")
    table(
        verdicts.case_table(found),
        f"""Every case on {name}. Low and high are the ends of its 95% interval. The units are those
        of the thesis's verdicts, and the column “Claimed” has our bounds.""",
        ".1f",
        folded=True,
    )
    say(
        "**The second redistribution** also evens out the columns that a rule of the thesis selects. "
        + choices.on_attributes(dataset)
    )
    done = names.join(
        f"{names.runs(stored[study, dataset])} of `{study}`" for study in claims.STUDIES
    )
    say(f"These runs are stored: {done}.")

# %% [markdown]
# ## How far this goes
#
# Two more data sets are few, and one of them is small: a test split of German has about 60 women,
# so one changed decision moves its parity gap by more than a point. Most of its intervals have room
# both for no gain and for one of a few points. The claim that no learner is the most sensitive
# is about several sets, so we test it on each of these together with the thesis's three. To add
# your own data, write a [card](../manual/studies.md#a-card).
