"""CFSMOTE with a capped window over a million samples. The base learner keeps only counts."""

import random
import time
from collections.abc import Iterator

import psutil
from river import dummy

from benchmarks.measuring import Figure
from fairmut import stream


def measure() -> Iterator[Figure]:
    roles = dict(protected="sex", privileged="m")
    model = stream.CFSMOTE(dummy.PriorClassifier(), **roles, tester=None, max_window=2000, seed=0)
    rng, memory, seconds = random.Random(0), [], []
    for part in range(10):
        start = time.process_time()
        for n in range(100_000):
            x = {"sex": rng.choice("mmf"), "pay": rng.random(), "never the same": f"{part} {n}"}
            model.learn_one(x, rng.random() < 0.25)
        seconds.append(time.process_time() - start)
        memory.append(psutil.Process().memory_info().rss)
    yield Figure(
        "Memory after 1,000,000 samples / after 100,000", memory[-1] / memory[0], at_most=1.05
    )
    yield Figure("CPU of the last 100,000 samples / the second", seconds[-1] / seconds[1])
