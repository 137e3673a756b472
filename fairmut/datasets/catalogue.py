"""Where each benchmark set comes from, and its roles."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from fairmut.data.dataset import Dataset
from fairmut.data.selection import Selection
from fairmut.datasets import students
from fairmut.datasets.download import Download
from fairmut.errors import require_choice

Names = Mapping[Hashable, Mapping[Any, str]]


@dataclass(frozen=True)
class Benchmark:
    """Where a set comes from, and its roles."""

    target: str
    favourable: Selection
    protected: str
    privileged: Selection
    checksum: str
    """Of the loaded `Dataset`. Known ahead, so that stored scores open without the data."""
    download: Download | None = None
    parse: Callable[[Path], pd.DataFrame] = pd.read_parquet
    hide: tuple[str, ...] = ()
    names: Names = field(default_factory=dict)


def _csv(path: Path, separator: str = ",") -> pd.DataFrame:
    frame = pd.read_csv(path, sep=separator)
    return frame.astype(dict.fromkeys(frame.select_dtypes(exclude="number"), "category"))


def _acs(path: Path, quantities: tuple[str, ...]) -> pd.DataFrame:
    """The file has no key to its races. Their counts suggest the census's codes, minus 1."""
    races = [
        "White",
        "Black",
        "American Indian",
        "Alaska Native",
        "American Indian or Alaska Native",
        "Asian",
        "Pacific Islander",
        "Another race",
        "Two or more races",
    ]
    frame = pd.read_parquet(path).reset_index(drop=True).astype(int)
    frame["RAC1P"] = frame["RAC1P"].map(dict(enumerate(races)))
    frame["SEX"] = frame["SEX"].map({1: "Male", 2: "Female"})
    return frame.astype(dict.fromkeys(frame.columns.drop(list(quantities)), "category"))


JUDGED_BY = tuple("sex studytime freetime romantic Walc goout Parents_edu absences reason".split())
"""What the raters of `student-judged` were told of each student."""


def _judged(path: Path) -> pd.DataFrame:
    """Each rater ranked eight students. As its authors do, we let the two lowest ranks fail, the
    two highest pass, and the others keep their true outcome."""
    rated = pd.read_excel(path, engine="calamine").dropna(subset="PredictedGrade")
    rank = rated["PredictedRank"]
    passes = {"truth": rated["Pass"], "judged": (rank <= 2) | (rated["Pass"] & (rank < 7))}
    labels = {name: own.map({True: "pass", False: "fail"}) for name, own in passes.items()}
    frame = rated[list(JUDGED_BY)].assign(**labels).reset_index(drop=True)
    return frame.astype(dict.fromkeys(frame.select_dtypes(exclude="number"), "category"))


FOLKTABLES = (
    "https://raw.githubusercontent.com/dssg/aequitas/"
    "4dc71c69cdf15f3dfa53638665d722f5f1763bad/datasets/FolkTables"
)
ACS_NAMES: Names = {
    "MAR": {1: "Married", 2: "Widowed", 3: "Divorced", 4: "Separated", 5: "Never married"},
    "DIS": {1: "With a disability", 2: "Without a disability"},
    "DEAR": {1: "Hearing difficulty", 2: "No hearing difficulty"},
    "DEYE": {1: "Vision difficulty", 2: "No vision difficulty"},
    "DREM": {1: "Cognitive difficulty", 2: "No cognitive difficulty"},
    "NATIVITY": {1: "Native", 2: "Foreign born"},
    "CIT": {
        1: "Born in the US",
        2: "Born in a US territory",
        3: "Born abroad to US parents",
        4: "Naturalised",
        5: "Not a citizen",
    },
}
"""By the census's key, for the codes that an audit may well be `by`. Race and sex are text."""

# The roles that two sets share.
Roles = dict[str, Any]
INCOME: Roles = dict(target="income", favourable=">50K", protected="sex", privileged="Male")
RECIDIVISM: Roles = dict(
    target="two_year_recid",
    favourable=0,
    protected="race",
    privileged="Caucasian",
    names={"two_year_recid": {0: "not arrested again", 1: "arrested again"}},
)
BY_AGE: Roles = dict(favourable="yes", protected="age", privileged=pd.Interval(25, 60, "both"))
ACS: Roles = dict(favourable=1, protected="RAC1P", privileged="White", names=ACS_NAMES)

CATALOGUE = {
    "adult": Benchmark(
        **INCOME,
        checksum="e2aafb74d82a1a193b77a3a06f33d7a4578b62fe8fbbac08c71a506b5f814460",
    ),
    "compas": Benchmark(
        **RECIDIVISM,
        checksum="064f1bff7d4fb313ff0d89f848954cb9afb602378f713353d8664ef82506be11",
    ),
    "compas-scores": Benchmark(
        **RECIDIVISM,
        checksum="cc140b8f8be702d1af99dde921269a903e98e1c5a21396eba8294e24edecc1dc",
    ),
    "bank": Benchmark(
        target="deposit",
        **BY_AGE,
        checksum="8ba104cfb1ecad8a9a52f5857ce8b8a3b11e3a5ed979bc120f424c26212d1034",
        download=Download(
            "bank-11162.csv",
            (
                "https://raw.githubusercontent.com/Lexie88rus/bank-marketing-analysis/"
                "7ad60d39249c902a9292e106a02f1b977725807e/bank.csv",
            ),
            "c25bf6ac8ef9e37119427fce9a32923baf57cb466ca27b34b2c930e88035d2fe",
        ),
        parse=_csv,
    ),
    "bank-full": Benchmark(
        target="y",
        **BY_AGE,
        checksum="9d8f1c64a4da17005e4eb3a75210862f31ddc88df5ac52f9d9febd9361861072",
        download=Download(
            "bank-full.csv",
            (
                "https://archive.ics.uci.edu/static/public/222/bank+marketing.zip",
                "https://archive.ics.uci.edu/ml/machine-learning-databases/00222/bank.zip",
            ),
            "d1513ec63b385506f7cfce9f2c5caa9fe99e7ba4e8c3fa264b3aaf0f849ed32d",
        ),
        parse=partial(_csv, separator=";"),
    ),
    "german": Benchmark(
        target="credit",
        favourable="good",
        protected="sex",
        privileged="male",
        checksum="f796362c50491663a7779a0b09d9ba1a052b8d92e00b4703ea540ffacbc952d3",
    ),
    "kdd": Benchmark(
        **INCOME,
        checksum="647227fe9bda00ea7a55a3d7c330fdf0be7c03530fb12611ca3be21af894743c",
    ),
    "acs-income": Benchmark(
        target="PINCP",
        **ACS,
        checksum="6fee5d239dc3cb675e2afff23a1cef78e8c4a485be3f446b308bab438bd83bec",
        download=Download(
            "acs-income.parquet",
            (f"{FOLKTABLES}/ACSIncome.test.parquet",),
            "050a84d27232b70c14992ce996c9cd04fa1c6eccc8e1394760b6de3e01de9fc5",
        ),
        parse=partial(_acs, quantities=("PINCP", "AGEP", "SCHL", "WKHP")),
    ),
    "acs-coverage": Benchmark(
        target="PUBCOV",
        **ACS,
        checksum="2964fdba2f58b9a0ded1c470df8b22b1cb22f61c7f2e1bc621c94be3cddb1a39",
        download=Download(
            "acs-coverage.parquet",
            (f"{FOLKTABLES}/ACSPublicCoverage.test.parquet",),
            "f2f1baaf49673cd31d031633a709a97d8884bef8e92dbb4c9b346ddc95e1daab",
        ),
        parse=partial(_acs, quantities=("PUBCOV", "AGEP", "SCHL", "PINCP")),
    ),
    "student-judged": Benchmark(
        target="judged",
        favourable="pass",
        protected="sex",
        privileged="F",
        checksum="1e7b44f2d94fa6e941bd05606c8e65070a9eb1f44ec2338572aefb11b577f43b",
        download=Download(
            "student-judged.xlsx",
            (
                "https://raw.githubusercontent.com/calathea21/benchmark_data_analysis/"
                "391f52f2972ed2506863e2c94bf2df10204a40f9/PortugueseStudentsWithBiasedLabels.xlsx",
            ),
            "c63f5d937e182ad7a90a0f2d0dbbd9ed09b3a2b10b1a5109311b3a44291c781b",
        ),
        parse=_judged,
        hide=("truth",),
    ),
}
STUDENT_CHECKSUMS = {
    "internet-era": "d05b4773fc913b031d0f64a612e1da2a8e903db9d5bd2fbe91bf392c8cdd66fa",
    "grade-inflation": "0374be1e1fc3ed7f55104dc7432a9b84384d83e3547a6cb62deea77e28b6d587",
    "grade-category-adjusted": "88d0b1cbeed4f5aaa78cad60908f55d88aee276e345dd4e20d0233e6ca4e7b9b",
    "females-more-support": "ea771df7a2760eacc780d0d79fb96c4e4fff24150b389f83dc64db4e110b0726",
    "males-more-support": "c8b2c2f319dfed1dfa2ec512bc7a926e512913799ec38584c50dbb8a452e2944",
}
STUDENTS = {
    f"student-{scenario}": Benchmark(
        target="G3",
        favourable=1,
        protected="sex",
        privileged="M",
        checksum=checksum,
        download=students.download(scenario),
        parse=students.stream,
    )
    for scenario, checksum in STUDENT_CHECKSUMS.items()
}
CATALOGUE |= STUDENTS

NAMES = tuple(CATALOGUE)
"""The names that `load` takes."""


def load(name: str) -> Dataset:
    """Load a benchmark set, with its usual roles.

    Every row is given, with `?` as missing and text as categories. The two Bank sets, the two ACS
    sets and the students are downloaded on first use, unless the folder named in the environment
    variable `FAIRMUT_DATA` holds them.

    Parameters
    ----------
    name
        `adult`, `bank`, `bank-full`, `german`, `kdd`, `acs-income` or `acs-coverage`; `compas`,
        which comes after ProPublica's filter, or `compas-scores`, with COMPAS's own scores for all
        7,214 people; `student-judged`, whose labels are people's guesses, beside the hidden column
        `truth`; or a stream of 5,000 made-up students that drifts after the first 2,000:
        `student-internet-era`, `student-grade-inflation`, `student-grade-category-adjusted`,
        `student-females-more-support` or `student-males-more-support`.

    Returns
    -------
    Dataset
        All rows of the set.

    Examples
    --------
    >>> from fairmut.datasets import load
    >>> load("german")
    <Dataset of 1,000 rows: 'credit' favourable 'good'; 'sex' privileged 'male'>
    """
    require_choice("data set", name, NAMES)
    entry = CATALOGUE[name]
    shipped = Path(__file__).parent / "files" / f"{name}.parquet"
    frame = entry.parse(entry.download.fetch() if entry.download else shipped)
    data = Dataset(
        frame,
        target=entry.target,
        favourable=entry.favourable,
        protected=entry.protected,
        privileged=entry.privileged,
    )
    data.hide = entry.hide
    data.names = {name: own for name, own in entry.names.items() if name in frame}
    return data
