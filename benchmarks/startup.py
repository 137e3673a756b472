"""Starting fairmut against importing pandas: the best of five fresh processes each."""

import subprocess
import sys
from collections.abc import Iterator

from benchmarks.measuring import Figure, wall


def best(*words: str) -> float:
    command = [sys.executable, *words]
    return min(wall(lambda: subprocess.check_output(command)) for _ in range(5))


def measure() -> Iterator[Figure]:
    pandas = best("-c", "import pandas")
    yield Figure(
        "`import fairmut` / `import pandas`", best("-c", "import fairmut") / pandas, at_most=1.3
    )
    yield Figure(
        "`fairmut --help` / `import pandas`", best("-m", "fairmut", "--help") / pandas, at_most=1.3
    )
