"""Reading a million recorded decisions and judging them, against `pandas.read_csv`."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.measuring import Figure, cpu
from fairmut import audit, read

ROWS = 1_000_000
ROLES: dict[str, Any] = dict(target="repaid", favourable=1, protected="race", privileged="a")
CASES: dict[str, dict[str, Any]] = {
    "two sides": {},
    "by race and sex": dict(by=["race", "sex"]),
    "by race and sex, with weights and repeated people": dict(
        by=["race", "sex"], weights="weight", split_by="person"
    ),
}


def measure() -> Iterator[Figure]:
    rng = np.random.default_rng(0)
    score = rng.random(ROWS).round(3)
    columns = {
        "person": rng.integers(ROWS // 2, size=ROWS),
        "race": rng.choice(["a", "b", "c", "d", "e", ""], ROWS),
        "sex": rng.choice(["f", "m"], ROWS),
        "weight": rng.integers(1, 50, ROWS),
        "score": score,
        "repaid": 1 * (rng.random(ROWS) < score),
    }
    with TemporaryDirectory() as folder:
        path = Path(folder, "decisions.csv")
        pd.DataFrame(columns).to_csv(path, index=False)
        data = read(path, **ROLES)
        reading = min(cpu(partial(read, path, **ROLES)) for _ in range(3))
        plain = min(cpu(partial(pd.read_csv, path)) for _ in range(3))
    yield Figure("CPU of `read` / `pandas.read_csv`", reading / plain, 15)
    for name, options in CASES.items():
        judge = partial(audit, data, decisions="score", threshold=0.5, limit=0.1, **options)
        judging = min(cpu(judge) for _ in range(3))
        yield Figure(f"CPU of the audit / `pandas.read_csv`, {name}", judging / plain)
    yield Figure("For scale: seconds for `read`", reading)
    yield Figure("For scale: seconds for `pandas.read_csv`", plain)
