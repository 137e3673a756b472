# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # Tutorial: from a file to a gate
#
# A lender has a model that accepts or refuses applications for a loan. A reviewer asks for proof
# that women and men are accepted at rates no more than 10 {term}`points <point>` apart, even if
# some of the records are wrong. This page takes that request to a decision, in five steps.
#
# [Install fairmut](../manual/install), and go to the folder `examples` of the clone. Every command
# below runs there as it stands. The first one makes up 4,000 applications.

# %% tags=["remove-input"]
import json

from compendium.terminal import Terminal

terminal = Terminal()
_ = terminal.run("python make_applicants.py")

# %% [markdown]
# ## 1. Look at the file
#
# A {term}`card` names the file and says what its columns mean. The `target` is what the model
# predicts, and `favourable` is the outcome that people want. The `protected` column gives each
# person's group, and the `privileged` group is the one that the others are compared with.

# %% tags=["remove-input"]
terminal.show("applicants.toml", "toml")
assert "Found missing_values" in terminal.run("fairmut describe applicants.toml")

# %% [markdown]
# Check that the rows and the kinds of the columns are what you expect. The last line is a first
# finding: one column is often blank for women, and never for men.
#
# ## 2. Audit the model
#
# The model is a function in a Python file, here `model.py`. It returns any scikit-learn classifier.

# %% tags=["remove-input"]
terminal.show("model.py", "python")

# %% [markdown]
# An {term}`audit` trains this model many times, with and without a flaw that it plants in the
# training rows. Such a flaw is called a {term}`fault`. To keep this page short we try two faults,
# each on 10% of the rows that it aims at. Without `--fault` and `--rate`, an audit tries a dozen
# faults at four rates. `--limit` sets the *gate*: the largest {term}`gap` that passes.

# %% tags=["remove-input"]
said = terminal.run(
    """fairmut audit applicants.toml --model model:build
    --fault label_bias --fault missing_values --rate 0.1
    --limit 0.1 --out first""",
    status=1,
)
assert "most dangerous flaw is label_bias" in said

# %% [markdown]
# Our output mentions an earlier run, because this page reuses stored scores. Your first run won't.
#
# The model fails, with a gap of twice the limit. It is also *fragile* to {term}`label bias`: a few
# dozen wrong labels would move the gap by more than 2 points, while the accuracy hardly changes.
# Blanks in `income` would not move it. That says nothing about the blanks that the file really has,
# which are in another column and more frequent.
#
# No count can show whether the labels are in fact biased, so somebody must look. The file
# `first/recheck.csv` lists the rows to re-examine. They are women who are recorded as not having
# repaid. Our made-up file does have this bias, so a lender who checked them would very probably
# find some that are wrong.
#
# ## 3. Compare the repairs
#
# The best repair is to correct the records. Where that can't be done, the training can make up for
# them by giving some rows more weight. `reweigh` takes its weights from a formula, and `weights`
# tunes them until the model's gap is closed. `compare` audits the model as it is and with each
# repair, on the same rows. In what it prints, 0.1 is 10 points, and *likely* marks a 95% interval.
# A *breaking point* is the smallest rate at which a fault surely moves the gap. A fault is
# *unsettled* if the audit can't tell.

# %% tags=["remove-input"]
said = terminal.run(
    """fairmut compare applicants.toml --model model:build
    --repair reweigh --repair weights
    --fault label_bias --rate 0.1 --limit 0.1 --out compared""",
    status=1,
)
assert "reweigh is not proven; model:build + weights passes" in " ".join(said.split())

# %% [markdown]
# With `reweigh` the gap may or may not be within the limit. With `weights` it surely is, and label
# bias no longer moves it. That costs about one point of accuracy, measured against labels that are
# themselves partly wrong. We take `weights`.
#
# ## 4. Mend the model

# %% tags=["remove-input"]
_ = terminal.run(
    "fairmut repair applicants.toml --model model:build --method weights --out mended.csv"
)

# %% [markdown]
# No label has changed. The table has one more column, which goes into the training:
#
# ```python
# import pandas as pd
# from model import build
#
# rows = pd.read_csv("mended.csv")
# labels, weights = rows.pop("repaid"), rows.pop("weight")
# mended = build().fit(rows, labels, logisticregression__sample_weight=weights)
# ```
#
# ## 5. Set the gate
#
# The last audit is of the whole procedure: first repair, then train. `--tolerate` demands that the
# limit also holds under the fault, and `--strict` passes only what is proven.

# %% tags=["remove-input"]
_ = terminal.run(
    """fairmut audit applicants.toml --model model:build --repair weights
    --fault label_bias --rate 0.1
    --limit 0.1 --tolerate 0.1 --strict --out report"""
)
assert json.loads((terminal.folder / "report/audit.json").read_text())["proven"]

# %% [markdown]
# The command exits with 0 if the gate is passed and with 1 if not, so it can guard every later
# change to the data or the model. This is `fairness.yml`, a workflow for GitHub Actions:

# %% tags=["remove-input"]
terminal.show("fairness.yml", "yaml")

# %% [markdown]
# Hand the reviewer `report/report.html`. It is one file, which prints on A4 or Letter. It shows
# that this one gap holds under this one fault, and no more. The blanks are still in the data, and
# whether equal rates of acceptance are the right aim is for [people to decide](primer).
#
# For a real review, try all faults, and judge [more groups](many_groups), as with
# `--by sex --by region`. The [manual](../manual/audit) has every option, and the [next
# page](audit-german) shows a whole report.
