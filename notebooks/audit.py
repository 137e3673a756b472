# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # A whole audit
#
# The [tutorial](tutorial) tries one fault from the shell. This page tries all twelve from Python,
# on logistic regression and German credit, and shows the report. Run it with papermill, and it
# audits [your file](../manual/files) instead. Its parameters are the [audit's
# options](../manual/audit).

# %% tags=["parameters"]
dataset = "german"  # the name of a benchmark set, or a file
target = None  # a file needs its roles
favourable = None
protected = None
privileged = None
unprivileged = None
unfavourable = None
where = None  # a dict by column; give it with papermill's -y
decisions = None  # a column of recorded decisions, in place of a model
accepted = None
model = "logistic"  # forest, boosting, svc, mlp, or module:callable
metric = "spd"
limit = None
tolerate = None
min_ratio = None
strict = True
min_rows = None
plain_text = False
faults = None  # a name, module:function or none; or a list of them
rates = None
hide = ()
categorical = ()
split_by = None
by = ()  # a column, or a list of them
reference = None  # these three are dicts by column; give them with papermill's -y
bands = None
aim = None
test = None  # a file with the test rows
order_by = None
threshold = None
top = None
weights = None
repair = None
rechecked = None  # a filled-in sample of true labels
recheck = None  # so many rows to re-examine are drawn, and written into the folder out
max_minutes = None
out = None
save_model = None  # a file for the trained model, if the gate is passed
seed = 0
n_jobs = -1
scheduler = None

# %% tags=["remove-input"]
from compendium import pages
from compendium.pages import say, table
from fairmut.auditing.report.notation import number

pages.check_parameters()
if out is None and (dataset, model) == ("german", "logistic"):
    folder = pages.stored_audit(dataset)
    out = folder.name

# %% [markdown]
# ## One call

# %%
from pathlib import Path

import fairmut
from fairmut import models
from fairmut.cli import audit as saving
from fairmut.io.reader import judging
from fairmut.io.rereading import read_like

roles = dict(target=target, favourable=favourable, unfavourable=unfavourable)
roles |= dict(protected=protected, privileged=privileged, unprivileged=unprivileged)
roles |= dict(where=where)

options = dict(metric=metric, limit=limit, min_ratio=min_ratio, tolerate=tolerate)
options |= dict(strict=strict, min_rows=min_rows, faults=faults, rates=rates, aim=aim)
options |= dict(by=by, reference=reference, bands=bands, hide=hide)
options |= dict(categorical=categorical, plain_text=plain_text, weights=weights)
options |= dict(split_by=split_by, order_by=order_by, threshold=threshold, top=top)
options |= dict(decisions=decisions, accepted=accepted, rechecked=rechecked)
options |= dict(repair=repair, out=out, seed=seed, max_minutes=max_minutes)
options |= dict(n_jobs=n_jobs, scheduler=scheduler)

roles = judging(dataset, roles, decisions, accepted)  # recorded decisions need no labels
data = fairmut.read(dataset, **roles, categorical=categorical)
if test is not None:
    options["test"] = read_like(test, data)
result = fairmut.audit(data, models.load(model), **options)
if save_model is not None:
    saving.save_model(result, Path(save_model))
if recheck is not None:
    saving.save_sample(result, recheck, Path(out or "."))

# %% tags=["remove-input"]
gaps = result.scores.query("fault == 'none'").get(metric)
if gaps is not None and gaps.nunique() > 1:
    say(f"""With no fault at all, the gap ranges from {number(gaps.min())} to {number(gaps.max())}
        over {len(gaps)} repeats. A single one could have given you any of those.""")

# %% [markdown]
# ## The report
#
# The result shows itself in Jupyter. `fairmut audit german --out report` writes the same as one
# HTML file that you can send on. On German credit, this page resumes from stored fits.

# %%
result

# %% [markdown]
# ## How to read it
#
# - A **rate** is a share of the rows that a fault aims at, so 10% of a small group is a handful of
#   rows. The report gives that number too.
# - An **effect** is the mutant's signed gap minus the baseline's, on the same split and seed.
# - **Fragile** means the effect's whole interval lies beyond the margin, and **robust** that it
#   lies within. **Inconclusive** means that the repeats didn't settle it: the effect is near the
#   margin, or the data set is small.
# - A fault can also **hide** a gap. The model then looks fairer for a reason that nobody chose.
# - The two **controls** show what "nothing happened" looks like.
#
# Everything is in `result.table`, one row per fault and rate.

# %% tags=["remove-input"]
fragile = result.table.query("verdict == 'fragile'").set_index(["fault", "rate"])
shown = fragile[["rows", "effect", "low", "high", "accuracy_change"]]
table(shown.rename(columns={"accuracy_change": "accuracy"}), "The fragile mutants' effects.")

# %% [markdown]
# ## What to do about it
#
# Compare each breaking point with how wrong your data could plausibly be, and check that part of
# the pipeline first. Watching accuracy alone may not warn you: see the last column. To hold the
# result in CI, set a [limit](../manual/audit.md#a-gate-for-ci). To close the gap itself, see
# [repair](../manual/repair).
