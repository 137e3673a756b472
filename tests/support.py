"""Data and paths that several test files share."""

import contextlib
import inspect
import io
import runpy
from pathlib import Path

import numpy as np
import pandas as pd

import fairmut
from fairmut import Dataset, audit, cli, read
from fairmut.auditing.tally import Support

ROOT = Path(__file__).parents[1]
ROLES = dict(target="hired", favourable="yes", protected="sex", privileged="m")
FLAGS = [word for role, value in ROLES.items() for word in (f"--{role}", value)]


def people(rows=600, seed=0):
    """A small biased table with one column of each common dtype."""
    rng = np.random.default_rng(seed)
    sex = rng.choice(["m", "f"], rows, p=[0.6, 0.4])
    skill = rng.normal(size=rows).round(2)
    hired = 2 * skill + 1.5 * (sex == "m") + rng.logistic(size=rows) > 0.8
    columns = {
        "skill": skill,
        "age": rng.integers(18, 70, rows),
        "town": pd.Categorical(rng.choice(["Köln", "Lyon", "Málaga"], rows)),
        "licence": rng.random(rows) < 0.5,
        "children": pd.array(rng.choice([0, 1, 2, None], rows), dtype="Int64"),
        "sex": sex,
        "hired": np.where(hired, "yes", "no"),
    }
    return Dataset(pd.DataFrame(columns), **ROLES)


PLAIN_ROLES = dict(target="y", favourable=1, protected="g", privileged=1)
PLAIN_FLAGS = [word for role, value in PLAIN_ROLES.items() for word in (f"--{role}", value)]


def plain(rows, seed=0):
    """A frame of numbers. Group 1 has the higher x, so a model has a parity gap of about -0.3."""
    rng = np.random.default_rng(seed)
    g = rng.integers(0, 2, rows)
    x, z = rng.normal(size=rows) + 0.8 * g, rng.normal(size=rows)
    y = rng.random(rows) < 1 / (1 + np.exp(0.8 - 2 * x - 0.5 * z))
    return pd.DataFrame({"x": x.round(4), "z": z.round(4), "g": g, "y": y * 1})


def yes_or_no(mask):
    return np.where(mask, "yes", "no")


def loans(rows, seed=0, lag=0.0):
    """Two numbers predict the label, and women's log odds are lower by `lag`."""
    rng = np.random.default_rng(seed)
    sex = rng.choice(["male", "female"], rows)
    a, b = rng.normal(size=(2, rows)).round(4)
    good = rng.random(rows) < 1 / (1 + np.exp(lag * (sex == "female") - 1.5 * a - b))
    return pd.DataFrame(dict(sex=sex, a=a, b=b, y=yes_or_no(good)))


def baseline(train, model="logistic", test=None, **options):
    """The audit of such frames, without a fault."""
    test = None if test is None else Dataset(test, **PLAIN_ROLES)
    return audit(Dataset(train, **PLAIN_ROLES), model, test=test, faults=[], **options)


def spd(result):
    return result.baseline.at["spd", "estimate"]


def true_spd(accepted, rows, weights=None):
    weights = np.ones(len(rows)) if weights is None else np.asarray(weights)
    sides = (rows["g"].to_numpy() == side for side in (0, 1))
    return np.subtract(*(np.average(np.asarray(accepted)[s], weights=weights[s]) for s in sides))


CASES = ROOT / "tests/fixtures/cases"
"""Made-up inputs, each of a kind that is easy to get wrong."""
SHORT_ROLES = dict(target="y", favourable=1, protected="g", privileged="m")


def case(name, **options):
    return read(CASES / name, **SHORT_ROLES | options)


def case_model(name):
    found = runpy.run_path(str(CASES / "models.py"))[name]
    return found()


def write_card(folder, *lines):
    frame, rng = people(400).frame, np.random.default_rng(1)
    days = pd.to_timedelta(rng.permutation(400), unit="D")
    frame.assign(
        id=np.arange(400),
        name=[f"person {n}" for n in range(400)],
        applied=(pd.Timestamp("2024-01-01") + days).strftime("%d/%m/%Y"),
        country="FR",
        height=(170 + 10 * (frame["sex"] == "m") + rng.normal(0, 8, 400)).round(),
    ).rename(columns={"town": "<b>town$^$`"}).to_csv(folder / "people.csv", index=False)
    roles = [f'{role} = "{value}"' for role, value in ROLES.items()]
    (folder / "loans.toml").write_text("\n".join(['file = "people.csv"', *roles, *lines]))
    return folder / "loans.toml"


def output_of(*words):
    with contextlib.redirect_stdout(io.StringIO()) as printed, contextlib.suppress(SystemExit):
        cli.main(list(map(str, words)))
    return printed.getvalue()


def public_objects():
    """Every public name with its object, the members of classes included."""
    found = {name: getattr(fairmut, name) for name in fairmut.__all__}
    for prefix, module in list(found.items()):
        if inspect.ismodule(module):
            found |= {f"{prefix}.{name}": getattr(module, name) for name in module.__all__}
    for prefix, kind in list(found.items()):
        for base in reversed(kind.__mro__) if inspect.isclass(kind) else ():
            if base.__module__.startswith("fairmut"):
                names = [n for n in vars(base) if n == "__call__" or not n.startswith("_")]
                found |= {f"{prefix}.{name}": getattr(kind, name) for name in names}
    return found


def parameters(value):
    """The name, kind and default of each public parameter; None for what has no signature."""
    if not callable(value) or (inspect.isclass(value) and issubclass(value, Warning)):
        return None
    return [
        [p.name, p.kind.name, None if p.default is p.empty else repr(p.default)]
        for p in inspect.signature(value).parameters.values()
        if not p.name.startswith("_")
    ]


def support_of(members, truth, weights=None, clusters=None):
    """`members` says which rows a group has, and then which its reference has."""
    cells = members[0] + 2 * members[1]
    return Support.of_pairs([np.eye(3, dtype=bool)[1:]], cells, truth, weights, clusters)[0]
