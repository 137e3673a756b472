# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Which of the stream paper's claims stand
#
# Here each claim of the paper {cite}`lammers2025` is put to a test. The claims are given in our
# words. To *predict better* is to have the higher {term}`balanced accuracy`, {term}`recall` and
# {term}`geometric mean`. The {term}`flip rate` is the share of decisions that would change with a
# person's sex alone.

# %% tags=["parameters", "remove-input"]
scale = "paper"  # or "quick"
results = None  # a folder; by default the checkout's
export = None  # a folder for the tables as LaTeX and CSV, and the figures as PDF

# %% tags=["remove-input"]
from compendium import pages
from compendium.analysis import scoreboard, stream_claims, verdicts
from compendium.figures import verdicts as plots
from compendium.pages import figure, say, table

stored = pages.every("streams", scale=scale, results=results)
say(stream_claims.in_brief(stored, scoreboard.stream_board(stored)))

# %% tags=["remove-input"]
panels = {
    "Smaller gaps than C-SMOTE": stream_claims.smaller_gaps(stored),
    "Predicts better than C-SMOTE on KDD": stream_claims.predicts_better(stored, "kdd"),
    "A lower flip rate than C-SMOTE on Adult": stream_claims.fewer_flips(stored, "adult"),
    "Fairer with situation testing than without": stream_claims.situation_testing(stored, "adult"),
}
figure(
    plots.stacked(
        {f"{title}: {claim.verdict}": claim.cases for title, claim in panels.items()},
        "CFSMOTE's advantage, points",
    ),
    """Four claims about CFSMOTE, against our 95% intervals. An interval that covers 0 refutes a case
    only if it also excludes the published effect. The paper gives no size for situation testing. SPD
    is the parity gap, EOD the opportunity gap, and the FPR gap that in false positives. The ratio is
    that of the groups' rates of acceptance.""",
)

# %% [markdown]
# ## Claim by claim
#
# Each claim is split into *cases*, mostly one per data set and score. All learners get the same
# {term}`shuffles <shuffle>`, so we take the difference between two of them shuffle by shuffle. Its
# 95% interval is then judged by [the same rule as for the
# thesis](thesis_verdicts.ipynb#how-a-claim-is-judged). The claimed effect is the same difference in
# the paper's Tables 2 to 4.
#
# Three claims say that something is small. The paper's words are "well in keeping with", "highly
# effective" and "competitive". The bounds of 1 or 2 points are our reading of them.

# %% tags=["remove-input"]
found = stream_claims.of_the_paper(stored)
table(
    verdicts.table(found), "The stream paper's claims, against our runs. The numbers count cases."
)
table(
    verdicts.case_table(found),
    """Every case of the stream paper's claims. Effects are in points, and low and high are the ends
    of the 95% interval.""",
    ".2f",
    source="The column “Claimed” comes from the paper's tables, or is our bound.",
    folded=True,
)

# %% [markdown]
# ## What this leaves open
#
# - **Other people.** All shuffles hold the same rows, so an interval speaks of their order alone.
# - **The rivals at their best.** Our FABBOO predicts worse on KDD than the published one, and
#   leaves a wider opportunity gap. That flatters CFSMOTE in these comparisons.
# - **Why C-SMOTE predicts better on KDD than published.** It ties with CFSMOTE there, which rules
#   out the published lead but doesn't put CFSMOTE behind. The paper ran it on another library's
#   tree, but [on that tree](cfsmote_across.ipynb#c-smote-on-the-papers-tree) our balanced accuracy
#   is no nearer to the paper's.
# - **Small effects.** The paper never runs CFSMOTE without situation testing, and we do so on Adult
#   alone. An effect of a point or so could hide in the noise of our ten shuffles.
# - **Drift.** A shuffled table doesn't change over time, so ADWIN has next to nothing to do. We try
#   [streams that do change](drift_across).
#
# ## Where we had to choose
#
# The paper leaves details open, and its authors' code sometimes departs from its text. Two of our
# choices were made **because they fit the published tables**, so a match with those tables is
# weaker evidence than it looks:
#
# - **FABBOO's decay is 0.9.** It sets how fast the learner forgets the share of each label.
#   FABBOO's code has both 0.8 and 0.9.
# - **Adult's numbers stay as they are.** One of the CFSMOTE authors' scripts puts them into bins.
#
# For the rest we follow the code, which is what made the tables. For CFSMOTE that is
# [`Ka-La/cfsmote`, commit 8a3f2e3](https://github.com/Ka-La/cfsmote/tree/8a3f2e3):
#
# - **The flip rate is not the paper's formula.** The formula compares how often the model is
#   *right* with each sex. The code counts how often its *decision changes*, and so do we.
# - **The reset.** The text replaces the base learner when its error rises, and the code when its
#   accuracy rises. The study follows the code, and `stream.CFSMOTE` by default the text.
# - **The forest's drift detector** has a `delta` of 0.002, where river's default is 0.001. The
#   paper doesn't mention it.
# - **The situation test** uses a separate Hoeffding adaptive tree, from the 500th sample on. A
#   rejected sample doesn't enter the window, though the paper's figure has it stored.
# - **A sample counts as its own nearest neighbour**, so about a third of the synthetic samples copy
#   its numbers. In C-SMOTE it doesn't. A tied vote on a category goes to the one seen first.
#
# In three places we follow a rival's intent, and not its code:
#
# - **FAHT** rates questions as its own description has it. The study also runs [the port that the
#   paper used](rivals_across.ipynb#which-faht-did-the-paper-run).
# - **FABBOO's** own code ([`iosifidisvasileios/FABBOO`, commit
#   63f969d](https://github.com/iosifidisvasileios/FABBOO/tree/63f969d)) has an index that is off by
#   one, and so now and then puts the lowered bar back to 0.5. Ours doesn't.
# - **C-SMOTE** stops counting a sample's synthetic copies when the sample leaves the window.
