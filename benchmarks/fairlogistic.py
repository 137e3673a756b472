"""FairLogistic's speed on Adult beside two other online regressions, and its endless memory."""

import random
from collections.abc import Iterator, Sequence
from typing import Any

import psutil
import vowpalwabbit
from river import compose, linear_model, preprocessing

from benchmarks.measuring import Figure, cpu
from fairmut import datasets, stream

ROLES = dict(protected="sex", privileged="Male")


class Vowpal:
    """Vowpal Wabbit through its Python module, which takes each sample as a line of text."""

    def __init__(self) -> None:
        self.workspace = vowpalwabbit.Workspace(loss_function="logistic", quiet=True)

    def predict_one(self, x: dict[str, Any]) -> bool:
        return bool(self.workspace.predict(self._line(x)) > 0)

    def learn_one(self, x: dict[str, Any], y: bool) -> None:
        self.workspace.learn(f"{1 if y else -1} {self._line(x)}")

    @staticmethod
    def _line(x: dict[str, Any]) -> str:
        return "| " + " ".join(f"{n}={v}" if type(v) is str else f"{n}:{v}" for n, v in x.items())


def rivers() -> Any:
    categories = compose.SelectType(str) | preprocessing.OneHotEncoder(drop_zeros=True)
    numbers = compose.SelectType(int, float) | preprocessing.StandardScaler()
    return (categories + numbers) | linear_model.LogisticRegression()


def one_pass(model: Any, samples: Sequence[tuple[Any, bool]]) -> float:
    def predict_and_learn() -> None:
        for x, y in samples:
            model.predict_one(x)
            model.learn_one(x, y)

    return cpu(predict_and_learn)


def measure() -> Iterator[Figure]:
    adult = datasets.load("adult")
    samples = [(x, y == ">50K") for x, y in stream.samples(adult)]
    builders = {
        "river": rivers,
        "eod": lambda: stream.FairLogistic(**ROLES),
        "spd": lambda: stream.FairLogistic(**ROLES, metric="spd"),
        "vowpal": Vowpal,
        "thresholds": lambda: stream.GroupThresholds(rivers(), protected="race", metric="spd"),
    }
    rounds = [{name: one_pass(own(), samples) for name, own in builders.items()} for _ in range(3)]
    best = {name: min(own[name] for own in rounds) for name in builders}
    title = "CPU of a pass over Adult, FairLogistic / river's logistic regression"
    yield Figure(title, best["eod"] / best["river"], at_most=0.8)
    yield Figure("The same, when it holds the parity gap", best["spd"] / best["river"])
    yield Figure("The same for Vowpal Wabbit", best["vowpal"] / best["river"])
    title = "CPU of GroupThresholds around river's regression / that regression alone"
    yield Figure(title, best["thresholds"] / best["river"], at_most=1.2)
    yield Figure(
        "For scale: microseconds per sample of FairLogistic", 1e6 * best["eod"] / len(adult)
    )

    stream.evaluate(stream.recommended(**ROLES), adult.take(range(2000)))  # compiles its search
    ours = cpu(lambda: stream.evaluate(stream.FairLogistic(**ROLES, favourable=">50K"), adult))
    theirs = cpu(lambda: stream.evaluate(stream.recommended(**ROLES, seed=0), adult))
    yield Figure("CPU of `evaluate`, FairLogistic / recommended", ours / theirs, at_most=1 / 3)

    model, rng, memory = stream.FairLogistic(**ROLES), random.Random(0), []
    for part in range(5):
        for n in range(100_000):
            x = {"sex": rng.choice(["Male", "Female"]), "pay": rng.random(), "id": f"{part} {n}"}
            model.learn_one(x, rng.random() < 0.25)
        memory.append(psutil.Process().memory_info().rss)
    growth = memory[-1] / memory[1]
    yield Figure("Memory after 500,000 samples with new ids / after 200,000", growth, at_most=1.05)
