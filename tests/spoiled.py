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
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy import special
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline

from fairmut import cli, metrics
from fairmut.data.encoding import TableEncoder

CLEARLY = 0.05
"""A true gap is clearly beyond the limit from this much more on."""
RACES = np.array(["White", "Black", "Asian", "Native"])


def memoriser():
    return make_pipeline(TableEncoder(), RandomForestClassifier(4))


@dataclass
class Population:
    """Each race has a lag in a feature, one in its labels and one in its recorded decisions."""

    shares: np.ndarray
    lags: np.ndarray

    @classmethod
    def drawn(cls, rng):
        shares = np.array([[0.5, 0.5, 0, 0], [0.5, 0.25, 0.2, 0.05]])[rng.integers(2)]
        lags = np.zeros((3, 4))
        for _ in range(rng.choice([0, 1, 1, 2])):
            lags[rng.integers(3), rng.integers(1, 4)] = rng.uniform(-1, 2.5)
        return cls(shares, lags)

    def people(self, count, rng):
        race = rng.choice(4, count, p=self.shares)
        a, b, c = rng.normal(size=(3, count))
        a -= self.lags[0, race] / 2
        good = rng.random(count) < special.expit(1.5 * a + b - self.lags[1, race])
        score = 1.5 * a + b - self.lags[2, race] + rng.normal(size=count)
        columns = dict(race=RACES[race], sex=rng.choice(["f", "m"], count), a=a, b=b, c=c)
        return (
            pd.DataFrame(columns)
            .round(3)
            .assign(y=np.where(good, "yes", "no"), d=np.where(score > 0, "yes", "no"), year=2024)
        )


def spoil(frame, rng):
    """Each way comes with some chance. Blanks strike where they hide a gap."""
    frame = frame.astype({"year": object})
    if rng.random() < 0.2:  # a few people, each with several rows
        copies = rng.integers(3, 9)
        frame = frame[: len(frame) // copies].rename_axis("person_id").reset_index()
        frame = frame.loc[frame.index.repeat(copies)].reset_index(drop=True)
        frame[["a", "b", "c"]] += rng.normal(0, rng.choice([0, 0.002, 0.02]), (len(frame), 3))
        frame = frame.round(4).sample(frac=1, random_state=rng).reset_index(drop=True)
        frame = frame if rng.random() < 0.5 else frame.drop(columns="person_id")
    if rng.random() < 0.25:
        frame.loc[rng.choice(len(frame), rng.integers(1, 12)), "a"] = rng.choice([999, -9999])

    behind = frame["race"] == rng.choice(RACES[1:])
    refused = (frame["d"] == "no") if rng.random() < 0.5 else (1.5 * frame["a"] + frame["b"] < 0)
    victims = [behind & refused, behind & refused & (frame["y"] == "yes"), refused, behind, True]
    for name in ("race", "y", "d", "year"):
        if rng.random() < 0.25:
            share = rng.choice([0.002, 0.02, 0.3, 0.6, 0.95])
            is_blank = victims[rng.integers(5)] & (rng.random(len(frame)) < share)
            frame[name] = frame[name].mask(is_blank, rng.choice(["", "NA", "?", "null"]))
    if rng.random() < 0.1:
        frame["race"] = frame["race"].replace("Native", "NA")
    for name in ("race", "y", "d"):
        if rng.random() < 0.2:
            respelt = rng.choice([str.upper, str.lower, " {} ".format])
            frame[name] = frame[name].mask(rng.random(len(frame)) < 0.3, frame[name].map(respelt))
    return frame


def options(rng):
    """By the name of the flag."""
    chosen = {"metric": rng.choice(["spd", "spd", "eod", "fpr_difference", "equalized_odds"])}
    if rng.random() < 0.25:
        chosen = {"min-ratio": rng.choice([0.7, 0.8])}
    else:
        chosen["limit"] = rng.choice([0.08, 0.12, 0.2])
    further = {"by": rng.choice(["race", "race", "sex"]), "where": "year=2024"}
    if rng.random() < 0.5:
        chosen |= {"decisions": "d", "accepted": "yes"}
    else:
        chosen |= {"fault": "none", "save-model": "model.pkl", "hide": ["d", "year"]}
        further |= {"test": "test.csv", "hide": ["d", "year", "race"], "threshold": 0.6}
        if rng.random() < 0.25:
            chosen["model"] = "spoiled:memoriser"
        elif rng.random() < 0.1:
            chosen["repair"] = "reweigh"
    return chosen | {name: value for name, value in further.items() if rng.random() < 0.35}


def excess(rows, accepted, chosen, table_rows):
    """How far the widest true gap lies beyond the limit, among those that the gate answers for."""
    is_white = rows["race"] == "White"
    pairs = [(~is_white, is_white, 0)]
    for race in set(rows["race"]) - {"White"}:
        # A pooled value is judged only as far as its rows show a gap.
        shows = 4 / np.sqrt(table_rows * (rows["race"] == race).mean())
        pairs.append((rows["race"] == race, is_white, 0 if chosen.get("by") == "race" else shows))
    found = []
    for group, reference, allowance in pairs:
        both = group | reference
        scores = metrics.score(
            rows["y"][both] == "yes", accepted[both], reference[both], privileged=True
        )
        if "limit" in chosen:
            found.append(abs(scores[chosen["metric"]]) - chosen["limit"] - allowance)
        else:
            ratio = scores["disparate_impact"]
            found.append(chosen["min-ratio"] - min(ratio, 1 / max(ratio, 1e-9)) - 2 * allowance)
    return max(found)


def trial(seed):
    """`passed`, `stopped` or `refused`; or, with the command, a `wrong pass` or a `crash`."""
    rng = np.random.default_rng(seed)
    population, chosen = Population.drawn(rng), options(rng)
    count = rng.choice([2000, 6000, 12_000])
    table = spoil(population.people(2 * count if "test" in chosen else count, rng), rng)
    words = ["audit", "data.csv", "--target=y", "--favourable=yes", "--protected=race"]
    words += ["--privileged=White", "--json", "--jobs=1"]
    words += [f"--{name}={own}" for name, value in chosen.items() for own in np.ravel(value)]

    out, error = io.StringIO(), io.StringIO()
    with TemporaryDirectory() as folder, contextlib.chdir(folder), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        table[:count].to_csv("data.csv", index=False)
        table[count:].to_csv("test.csv", index=False)
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(error):
            status = cli.main(words)
        if "Traceback" in error.getvalue():
            return "crash", f"{words}\n{error.getvalue()[-900:]}"
        if status:
            assert not Path("model.pkl").exists()
            return ("stopped", "") if status == 1 else ("refused", error.getvalue()[-200:])
        new = population.people(40_000, rng).assign(person_id=0)
        decided = new["d"]
        if "save-model" in chosen:
            decided = pickle.loads(Path("model.pkl").read_bytes()).predict(new)

    people = min(count, table["person_id"].nunique()) if "person_id" in table else count
    beyond = excess(new, np.char.lower(np.asarray(decided, str)) == "yes", chosen, people)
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
