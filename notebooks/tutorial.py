# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Tutorial: from a file to a gated model
#
# A lender has a model that accepts or refuses applications for a loan. It doesn't get the
# applicant's sex. A reviewer asks for proof that women and men, in every region, are accepted at
# rates no more than 10 {term}`points <point>` apart, even if some of the records are wrong. This
# page takes that request to a model that can be shipped, in five steps.
#
# [Install fairmut](../manual/install), and go to the folder `examples` of the clone. Every command
# below runs there as it stands.
#
# **No clone? Take this page away.** The notebook writes those files itself.
#
# The first command makes up 8,000 applications to train on, and 12,000 later ones to test on.

# %% tags=["remove-input"]
import json

from compendium.figures import tutorial as plots
from compendium.pages import figure
from compendium.terminal import Terminal

terminal = Terminal()
_ = terminal.run("python make_applicants.py")

# %% [markdown]
# ## 1. Look at the file
#
# A {term}`card` names the file and says what its columns mean. The `target` is what the model
# predicts, and `favourable` is the outcome that people want. The `protected` column gives each
# person's group, and the `privileged` group is the one that the others are compared with. `hide`
# lists the columns that the model doesn't get.

# %% tags=["remove-input"]
terminal.show("applicants.toml", "toml")
said = terminal.run("fairmut describe applicants.toml")
assert "Found missing_values" in said and "Found proxy" in said

# %% [markdown]
# Check that the rows and the kinds of the columns are what you expect. The last lines are two first
# findings. One column is often blank for women, and never for men. And the hours of work are a
# *proxy*: they give away the sex that we have hidden.
#
# ## 2. Audit the model
#
# The model is a function in a Python file, here `model.py`. It returns any scikit-learn classifier.

# %% tags=["remove-input"]
terminal.show("model.py", "python")

# %% [markdown]
# An {term}`audit` trains this model many times, with and without a flaw that it plants in the
# training rows. Such a flaw is called a {term}`fault`. To keep this page short we try one fault, on
# 10% of the rows that it aims at. Without `--fault` and `--rate`, an audit tries a dozen faults at
# four rates.
#
# `--by` makes a group of each sex, each region and each combination of the two. `--limit` sets the
# *gate*: the largest {term}`gap` between a group and its reference that passes. A limit of 0.1
# is 10 points.

# %% tags=["remove-input"]
said = terminal.run(
    """fairmut audit applicants.toml --test later.csv --model model:build
    --by sex --by region --fault label_bias --rate 0.1
    --limit 0.1 --out first""",
    status=1,
)
said = " ".join(said.split())
assert "Women with region south are furthest behind" in said and "At 10%, it widens" in said

# %% [markdown]
# If our output mentions an earlier run, that is because this page reuses stored scores.
#
# The model fails, though it never sees anyone's sex. Women in the south are furthest behind. The
# islands have too few applicants to judge at all. The model is also *fragile* to
# {term}`label bias`: wrong labels for a tenth of the women who repaid would move the gap by more
# than 2 points, while the accuracy hardly changes.
#
# No count can show whether the labels are in fact biased, so somebody must look. Our made-up file
# does have this bias. With `--recheck 400`, the audit draws a sample for that person, and can then
# [measure and undo it](../manual/labels).
#
# ## 3. Compare the repairs
#
# The best repair is to correct the records. Where that can't be done, the training can make up for
# them by giving some rows more weight. `weights` tunes the weights until the gap between women and
# men is closed, and `group_weights` does so for every group of `--by`. `compare` audits the model as
# it is and with each repair, on the same rows.
#
# From here on, `--min-rows 100` sets the groups aside that have under 100 test rows. They are still
# named in every report, but they can no longer keep a pass from being proven.

# %% tags=["remove-input"]
said = terminal.run(
    """fairmut compare applicants.toml --test later.csv --model model:build
    --by sex --by region --min-rows 100 --fault none
    --repair weights --repair group_weights --limit 0.1 --out compared""",
    status=1,
)
assert "Take model:build + group_weights: it alone" in " ".join(said.split())

# %% [markdown]
# `weights` closes the gap between the sexes, and leaves the south behind. Only `group_weights`
# passes. The table shows what that costs in accuracy, which is measured against labels that are
# themselves partly wrong.
#
# ## 4. Set the gate, and save the model
#
# The last audit is of the whole procedure: first repair, then train. `--tolerate` demands that the
# limit also holds under the fault. The gate passes only what is proven. If it does,
# `--save-model` trains that same procedure on all training rows, and saves it.

# %% tags=["remove-input"]
_ = terminal.run(
    """fairmut audit applicants.toml --test later.csv --model model:build
    --by sex --by region --min-rows 100 --repair group_weights
    --fault label_bias --rate 0.1 --limit 0.1 --tolerate 0.1
    --out report --save-model model.joblib"""
)
report = json.loads((terminal.folder / "report/audit.json").read_text())
assert report["proven"]
first = json.loads((terminal.folder / "first/audit.json").read_text())
figure(
    plots.gaps({"As it was": first, "With group_weights": report}, limit=0.1),
    """Each group's gap with its interval, in the first audit and in the last. The grey band is the
    limit. The repair brings every interval inside it. The islands have too few rows to be shown.""",
)

# %% [markdown]
# ## 5. Check the model that you ship
#
# The saved model is a scikit-learn classifier. It needs no column `sex`, and it ignores any column
# that it wasn't trained on. This script works out its rates without the audit:

# %% tags=["remove-input"]
terminal.show("check.py", "python")
said = terminal.run("python check.py")
assert f"{report['baseline']['estimate']:+.4f}" in said

# %% [markdown]
# That is the gap which the gate has passed, to the last digit. `model.estimator_` is your own
# Pipeline as it was trained, for a server that has no fairmut. Ship `model.py` with the saved model,
# since loading it imports any class or function that your model takes from there.
#
# The audit exits with 0 if the gate is passed and with 1 if not, so it can guard every later change
# to the data or the model. This is `fairness.yml`, a workflow for GitHub Actions, and the
# `requirements.txt` that it installs:

# %% tags=["remove-input"]
terminal.show("fairness.yml", "yaml")
terminal.show("requirements.txt", "text")

# %% [markdown]
# Hand the reviewer `report/report.html`. It is one file, which prints on A4 or Letter. It shows
# that these gaps hold under this one fault, and no more. It says nothing of the islands. The blanks
# are still in the data, and the model now evens out the rates by way of the hours of work. Whether
# that is allowed, and whether equal rates are the right aim, is for [people to decide](primer).
#
# For a real review, try all faults. The [manual](../manual/audit) has every option, and the [next
# page](audit-german) shows a whole report.
