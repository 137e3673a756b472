"""The default audit against that of release 0.1.0, which comes from the clone's history."""

import io
import subprocess
import sys
import tarfile
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measuring import Figure

ROOT, RELEASE = Path(__file__).parents[1], "41bf0aa"
AUDIT = """
import sys, time, threadpoolctl
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from fairmut import audit, datasets

numbers = make_pipeline(SimpleImputer(), StandardScaler())
columns = make_column_transformer(
    (numbers, make_column_selector(dtype_include="number")),
    remainder=OneHotEncoder(handle_unknown="ignore"),
)
models = {"named": "logistic", "own": make_pipeline(columns, LogisticRegression(max_iter=1000))}
data = datasets.load(sys.argv[1])
with threadpoolctl.threadpool_limits(1):
    start = time.process_time()
    audit(data, models[sys.argv[2]])
    print(time.process_time() - start)
"""


def seconds(code: Path, dataset: str, model: str) -> float:
    """Of the default audit by the library in `code`, of the `named` model or of an `own` one."""
    command = [sys.executable, "-c", AUDIT, dataset, model]
    return float(subprocess.check_output(command, cwd=code))


def measure() -> Iterator[Figure]:
    archive = subprocess.check_output(["git", "archive", RELEASE, "fairmut"], cwd=ROOT)
    with TemporaryDirectory() as old, tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(old, filter="data")
        for dataset, name in [("german", "German"), ("compas", "COMPAS"), ("adult", "Adult")]:
            now, then = (seconds(code, dataset, "named") for code in (ROOT, Path(old)))
            what = f"CPU of the audit of the named `logistic` on {name} / 0.1.0's"
            yield Figure(what, now / then, at_most=1 / 2)
            yield Figure(f"For scale: seconds for {name} on one core", now)

        now, then = (seconds(code, "compas", "own") for code in (ROOT, Path(old)))
        yield Figure("CPU of the audit of a user's own Pipeline on COMPAS / 0.1.0's", now / then)
        yield Figure("For scale: seconds for that Pipeline on one core", now)
