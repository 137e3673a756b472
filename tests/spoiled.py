"""A population whose true gaps are known, its CSV spoiled at random, and the command run on that.

For a long run, which prints each wrong pass and each crash:

    python tests/spoiled.py FIRST_SEED LAST_SEED
"""

import contextlib
import io
import json
import pickle
import sys
import warnings
from collections import Counter
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy import special
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from fairmut import cli
from fairmut.data.encoding import TableEncoder

CLEARLY = 0.05
"""A true gap is clearly beyond the limit from this much more on."""
RACES = np.array(["White", "Black", "Asian", "Native"])
SEXES = np.array(["f", "m"])
RATES = {
    "spd": [("accepted", "anyone")],
    "eod": [("accepted", "good")],
    "fpr_difference": [("accepted", "bad")],
    "equalized_odds": [("accepted", "good"), ("accepted", "bad")],
    "ppv_difference": [("good", "accepted")],
}
"""For each gap, the shares that it compares: of whom, and among whom."""


def memoriser():
    return make_pipeline(TableEncoder(), RandomForestClassifier(4))


def tree():
    """It may split off a group on all rows, and not on the fewer that a repeat has."""
    return make_pipeline(TableEncoder(), DecisionTreeClassifier(min_samples_leaf=150))


@dataclass
class Population:
    """A race, or its women alone, may lag in a feature, in its labels or in its recorded scores."""

    shares: np.ndarray
    lags: np.ndarray
    lagging: int

    @classmethod
    def drawn(cls, rng):
        shares = np.array([[0.5, 0.5, 0, 0], [0.5, 0.25, 0.2, 0.05]])[rng.integers(2)]
        lagging, lags = rng.integers(1, np.count_nonzero(shares)), np.zeros((3, 4, 2))
        sexes = rng.choice([1, 2, 2])
        lags[:, lagging, :sexes] = (rng.uniform(-0.5, 2.5, 3) * (rng.random(3) < 0.6))[:, None]
        return cls(shares, lags, lagging)

    def people(self, count, rng):
        race, sex = rng.choice(4, count, p=self.shares), rng.integers(2, size=count)
        lags = self.lags[:, race, sex]
        a, b, c = rng.normal(size=(3, count))
        a -= lags[0] / 2
        good = rng.random(count) < special.expit(1.5 * a + b - lags[1])
        score = 1.5 * a + b - lags[2] + rng.normal(size=count)
        # Those who lag weigh more where they are refused, so that the weights widen their gap.
        weight = rng.integers(1, 4, count) * np.where((race == self.lagging) & (b < 0), 4, 1)
        columns = dict(race=RACES[race], sex=SEXES[sex], a=a, b=b, c=c, score=score, w=weight)
        frame = pd.DataFrame(columns).round(3).assign(year=2024, day=rng.integers(365, size=count))
        return frame.assign(y=np.where(good, "yes", "no"), d=np.where(score > 0, "yes", "no"))


def spoil(frame, lagging, rng):
    """Each way comes with some chance. Blanks strike where they hide a gap."""
    frame = frame.astype({"year": object, "day": object})
    if rng.random() < 0.2:  # a few people, each with several rows
        copies = rng.integers(3, 9)
        frame = frame[: len(frame) // copies].rename_axis("person_id").reset_index()
        frame = frame.loc[frame.index.repeat(copies)].reset_index(drop=True)
        frame[["a", "b", "c"]] += rng.normal(0, rng.choice([0, 0.002, 0.02]), (len(frame), 3))
        frame = frame.round(4).sample(frac=1, random_state=rng).reset_index(drop=True)
        frame = frame if rng.random() < 0.5 else frame.drop(columns="person_id")
    if rng.random() < 0.25:
        frame.loc[rng.choice(len(frame), rng.integers(1, 12)), "a"] = rng.choice([999, -9999])

    behind = frame["race"] == lagging
    refused = (frame["d"] == "no") if rng.random() < 0.5 else (1.5 * frame["a"] + frame["b"] < 0)
    hiding = [behind & refused, behind & refused & (frame["y"] == "yes")]
    victims = [*hiding, *hiding, refused, behind, True]
    for name in ("race", "sex", "y", "d", "score", "year", "day", "c"):
        if rng.random() < 0.2:
            share = rng.choice([0.002, 0.02, 0.3, 0.6, 0.95])
            is_blank = victims[rng.integers(len(victims))] & (rng.random(len(frame)) < share)
            frame[name] = frame[name].mask(is_blank, rng.choice(["", "NA", "?", "null"]))
    if rng.random() < 0.1:
        frame["race"] = frame["race"].replace("Native", "NA")
    for name in ("race", "y", "d"):
        if rng.random() < 0.2:
            respelt = rng.choice([str.upper, str.lower, " {} ".format])
            frame[name] = frame[name].mask(rng.random(len(frame)) < 0.3, frame[name].map(respelt))
    return frame


def options(rng, table):
    """By the name of the flag."""

    def one_of(*choices):
        return choices[rng.integers(len(choices))]

    chosen = one_of({"min-ratio": one_of(0.7, 0.8)}, *({"limit": n} for n in (0.08, 0.12, 0.2)))
    chosen["metric"] = one_of("spd", *RATES)
    further = [
        one_of({"by": "race"}, {"by": "sex"}, {"by": ["race", "sex"], "reference": "sex=m"}),
        one_of({"where": "year=2024"}, {"where": "year=2024"}, {"unprivileged": "Black"}),
        {"weights": "w"},
        {"split-by": "person_id"} if "person_id" in table else {},
    ]
    if rng.random() < 0.5:
        by_score = {"decisions": "score"} | one_of({"threshold": 0.5}, {"top": 0.4})
        chosen |= one_of({"decisions": "d", "accepted": "yes"}, by_score)
    else:
        hide = ["d", "score", "year", "w", "day"]
        chosen |= {"fault": "none", "save-model": "model.pkl", "hide": hide}
        further += [
            one_of({"test": "test.csv"}, {"order-by": "day"}),
            {"hide": [*hide, "race"]},
            one_of({"threshold": 0.6}, {"top": 0.4}),
            one_of({}, {"fault": "label_noise", "rate": 0.02, "tolerate": 0.02}),
            one_of(
                {"model": "spoiled:memoriser"}, {"model": "spoiled:tree"}, {"repair": "reweigh"}
            ),
        ]
    for flags in further:
        chosen |= flags if rng.random() < 0.35 else {}
    return chosen


def pairs(rows, chosen, people):
    """Each two groups that the gate answers for, and how much of their gap it may overlook."""
    by = list(np.ravel(chosen.get("by", [])))
    is_white, is_man = rows["race"] == "White", rows["sex"] == "m"
    races = [rows["race"] == race for race in set(rows["race"]) - {"White"}]
    yield ~is_white, is_white, 0
    for race in races:
        # A pooled value is judged only as far as its rows show a gap.
        yield race, is_white, 0 if "race" in by else 4 / np.sqrt(people * race.mean())
    if "sex" in by:
        yield ~is_man, is_man, 0
    if len(by) == 2:
        yield from (
            (race & sex, is_white & is_man, 0) for race in races for sex in (is_man, ~is_man)
        )
    if by == ["race"] and "min-ratio" in chosen:
        yield from ((one, other, 0) for one, other in combinations(races, 2))


def decided(rows, chosen):
    """Whom the audited system accepts."""
    if "save-model" in chosen:
        answers = pickle.loads(Path("model.pkl").read_bytes()).predict(rows.assign(person_id=0))
        return np.char.lower(np.asarray(answers, str)) == "yes"
    if "top" in chosen:
        weights = rows["w"] if "weights" in chosen else None
        cut = np.quantile(rows["score"], 1 - chosen["top"], weights=weights, method="inverted_cdf")
        return rows["score"] > cut
    return rows["score"] >= chosen.get("threshold", 0)


def excess(rows, chosen, people):
    """How far the widest true gap lies beyond the limit."""
    rows = rows.assign(accepted=decided(rows, chosen), anyone=True)
    rows = rows.assign(good=rows["y"] == "yes", bad=rows["y"] == "no")
    if "unprivileged" in chosen:
        rows = rows[rows["race"].isin(["White", chosen["unprivileged"]])]
    weights = rows["w"] if "weights" in chosen else rows["anyone"]

    found = []
    for *groups, allowance in pairs(rows, chosen, people):
        for hit, among in RATES[chosen["metric"] if "limit" in chosen else "spd"]:
            counted = [weights * (group & rows[among]) for group in groups]
            low, high = sorted(np.average(rows[hit], weights=own) for own in counted)
            if "limit" in chosen:
                found.append(high - low - chosen["limit"] - allowance)
            else:
                found.append(chosen["min-ratio"] - low / high - 2 * allowance)
    return max(found)


def with_a_tempting_limit(chosen, rows, people):
    """The laxest that the true gap clearly breaks, if it is wide. That is the easiest to pass."""
    plain = {name: value for name, value in chosen.items() if name != "save-model"}
    if "save-model" in chosen:  # its gap is about that of a model of clean rows
        seen = pd.get_dummies(
            rows[["a", "b", "race", "sex"]].drop(columns=chosen["hide"], errors="ignore")
        )
        model = LogisticRegression().fit(seen[:3000], rows["y"][:3000])
        rows = rows.assign(score=model.decision_function(seen))
    flag, exact = ("limit", 0) if "limit" in chosen else ("min-ratio", 1)
    size = excess(rows, plain | {flag: exact}, people) - CLEARLY - 0.01
    return chosen | {flag: round(abs(exact - min(size, 0.45)), 3)} if size > 0.05 else chosen


def trial(seed):
    """`passed`, `stopped` or `refused`; or, with the command, a `wrong pass` or a `crash`."""
    rng = np.random.default_rng(seed)
    population, count = Population.drawn(rng), rng.choice([2000, 6000, 12_000])
    table = spoil(population.people(2 * count, rng), RACES[population.lagging], rng)
    chosen = options(rng, table)
    people = table["person_id"][:count].nunique() if "person_id" in table else count
    people *= 0.3 if "order-by" in chosen else 1
    new = population.people(60_000, rng)
    chosen = with_a_tempting_limit(chosen, new, people)
    dialect = dict(sep=";", decimal=",") if rng.random() < 0.2 else {}
    words = ["audit", "data.csv", "--target=y", "--favourable=yes", "--protected=race"]
    words += ["--privileged=White", "--json", "--jobs=1"]
    words += [f"--{name}={own}" for name, value in chosen.items() for own in np.ravel(value)]

    out, error = io.StringIO(), io.StringIO()
    with TemporaryDirectory() as folder, contextlib.chdir(folder), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        table[:count].to_csv("data.csv", index=False, **dialect)
        table[count:].to_csv("test.csv", index=False, **dialect)
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(error):
            status = cli.main(words)
        if "Traceback" in error.getvalue():
            return "crash", f"{words}\n{error.getvalue()[-900:]}"
        if status:
            assert not Path("model.pkl").exists()
            return ("stopped", "") if status == 1 else ("refused", error.getvalue()[-200:])
        beyond = excess(new, chosen, people)

    if beyond > CLEARLY:
        found = json.loads(out.getvalue())
        return "wrong pass", f"{beyond:.3f} beyond: {words} {found['gaps']} {found['notes']}"
    return "passed", ""


def outcomes(seeds):
    """How often each came, and what is known of those that must not."""
    found = {seed: trial(seed) for seed in seeds}
    faults = {seed: own for seed, own in found.items() if own[0] in ("wrong pass", "crash")}
    return Counter(outcome for outcome, _ in found.values()), faults


if __name__ == "__main__":
    for seed in range(*map(int, sys.argv[1:])):
        print(seed, *trial(seed), flush=True)
