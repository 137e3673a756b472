import gzip
import json
import re
import zipfile

import pandas as pd
import pytest
from support import FLAGS, ROLES, people

import fairmut
from fairmut.data.dataset import checksum
from fairmut.io import formats

FRAME = people(80).frame.drop(columns="licence")
CSV = FRAME.to_csv(index=False)


def text(content, encoding="utf-8"):
    return lambda path: path.write_bytes(content.encode(encoding))


def zipped(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("folder/people.csv", CSV)


def workbook(path):
    with path.open("wb") as file, pd.ExcelWriter(file, engine="openpyxl") as book:
        pd.DataFrame({"Read me": ["Applicants"]}).to_excel(book, sheet_name="About")
        FRAME.to_excel(book, sheet_name="Data", index=False, startrow=2)


ARFF = """% applicants
@relation people
@attribute skill numeric
@attribute age integer
@attribute town {Köln,Lyon,Málaga}
@attribute children numeric
@attribute sex {m,f}
@attribute 'hired' {yes,no}
@data
""" + FRAME.to_csv(index=False, header=False, na_rep="?")

SAVED = {
    "tabs": text(FRAME.to_csv(index=False, sep="\t")),
    "bars": text(FRAME.to_csv(index=False, sep="|")),
    "decimal commas": text(FRAME.to_csv(index=False, sep=";", decimal=",")),
    "quoted decimal commas": text(FRAME.to_csv(index=False, decimal=",")),
    "BOM": text(CSV, "utf-8-sig"),
    "UTF-16": text(CSV, "utf-16"),
    "UTF-32": text(CSV, "utf-32"),
    "Windows": text(CSV.replace("\n", "\r\n"), "cp1252"),
    "title rows": text("Applicants, 2024\n\n" + CSV),
    "empty rows": text(CSV.replace("\n", "\n,,,,,\n\n", 5)),
    "spaces": text(CSV.replace(",", " , ")),
    "trailing minus": text(re.sub(r"-([\d.]+)", r"\1-", CSV)),
    "brackets": text(re.sub(r"-([\d.]+)", r"(\1)", CSV)),
    "wide digits": text(CSV.replace("1", "１")),
    "wide letters": text(CSV.replace("yes", "ｙｅｓ", 3)),
    "letter case": text(CSV.replace("yes", "YES", 3)),
    "question marks": text(FRAME.to_csv(index=False, na_rep="?")),
    "gzip": lambda path: path.write_bytes(gzip.compress(CSV.encode())),
    "zip": zipped,
    "Parquet": FRAME.to_parquet,
    "Excel": workbook,
    "ARFF": text(ARFF),
}


@pytest.mark.parametrize("way", SAVED)
def test_each_way_of_saving_gives_the_clean_result(way, tmp_path):
    SAVED[way](tmp_path / "file")
    assert checksum(fairmut.read(tmp_path / "file", **ROLES)) == checksum(
        fairmut.Dataset(FRAME, **ROLES)
    )


def test_columns_without_a_header_are_numbered(tmp_path):
    FRAME.to_csv(tmp_path / "file", index=False, header=False)
    data = fairmut.read(
        tmp_path / "file", target=5, favourable="yes", protected=1, privileged="25..60"
    )
    assert (len(data), data.is_privileged.sum()) == (80, FRAME["age"].between(25, 60).sum())


@pytest.mark.parametrize(
    ("content", "flags", "remedy"),
    [
        ("", [], "empty"),
        ("pay;sex;hired\n1,234;m;yes\n2,500;f;no\n", [], "--decimal"),
        (CSV.replace(f",{FRAME['age'][7]},", ",forty,", 1), [], "--missing"),
        (CSV, ["--target", "hird"], "'hired'"),
        (CSV, ["--favourable", "yess"], "'yes'"),
        (CSV, ["--hide", "twon"], "'town'"),
        (CSV, ["--encoding", "klingon"], "klingon"),
        (CSV + "1,2,3,4,m,yes,7,8\n", [], "82"),
        (CSV + "1,2\0,3\n", [], "Line 82 has a NUL byte"),
    ],
    ids=range(9),
)
def test_a_refusal_names_the_remedy(content, flags, remedy, tmp_path, run):
    text(content)(tmp_path / "file")
    status, out, error = run("describe", tmp_path / "file", *FLAGS, *flags)
    assert (status, out) == (2, "")
    assert remedy in error


@pytest.mark.parametrize("kind", [int, float])
@pytest.mark.parametrize("save", [pd.DataFrame.to_parquet, pd.DataFrame.to_csv])
def test_a_number_can_mean_missing(kind, save, tmp_path):
    save(FRAME.assign(age=[kind(-999), kind(30)] * 40), tmp_path / "file", index=False)
    assert fairmut.read(tmp_path / "file", **ROLES, missing=["-999"]).frame["age"].count() == 40


def test_codes_and_long_ids_stay_distinct(tmp_path):
    frame = FRAME.assign(
        code=["1.1", "1.10", "01", "1"] * 20, person=[10**18 + n for n in range(80)]
    )
    frame.to_csv(tmp_path / "file", index=False)
    read = fairmut.read(tmp_path / "file", **ROLES, categorical=["code"]).frame
    assert read[["code", "person"]].nunique().tolist() == [4, 80]


@pytest.mark.parametrize("flag", ["--hide", "--split-by"])
def test_a_column_that_the_model_never_sees_need_not_be_numbers(flag, tmp_path, run):
    FRAME.assign(person=["A1", *range(79)]).to_csv(tmp_path / "file", index=False)
    assert run("describe", tmp_path / "file", *FLAGS, flag, "person")[0] == 0


def test_the_size_limit_holds_after_unpacking(tmp_path, monkeypatch):
    SAVED["gzip"](tmp_path / "file")
    monkeypatch.setattr(formats, "MOST_BYTES", len(CSV) - 10)
    with pytest.raises(ValueError, match="over the limit"):
        fairmut.read(tmp_path / "file", **ROLES)


def test_a_value_with_a_comparison_sign_survives(run):
    _, out, _ = run("describe", "adult", "--favourable", "<=50K", "--json")
    assert json.loads(out)["unprivileged"] == {"rows": 16192, "favourable": 14423}


@pytest.mark.parametrize(
    ("file", "roles", "counts", "noted"),
    [
        ("messy/student-por.csv", "G3 10.. sex M", (266, 216, 383, 333, 0), []),
        ("messy/processed.cleveland.data", "13 0 1 1", (206, 92, 97, 72, 0), []),
        (
            "messy/Autism-Adult-Data.arff",
            "Class/ASD NO ethnicity White-European",
            (233, 124, 376, 305, 95),
            ["'result' gives", "95 row(s) lack"],
        ),
        (
            "messy/titanic3.xls",
            "survived 1 sex female",
            (466, 339, 843, 161, 0),
            ["'boat' gives", "ID-like: 'name'"],
        ),
        ("bank-full.csv", "y yes age 25..60", (43214, 4580, 1997, 709, 0), []),
    ],
)
def test_real_files(file, roles, counts, noted, outside, run):
    flags = [f"--{role}={value}" for role, value in zip(ROLES, roles.split(), strict=True)]
    found = json.loads(run("describe", outside(file), *flags, "--json")[1])
    assert (
        *found["privileged"].values(),
        *found["unprivileged"].values(),
        found["dropped"],
    ) == counts
    assert [note for note in noted if note not in " ".join(found["notes"])] == []


def test_the_word_none_can_be_declared_missing(tmp_path):
    FRAME.assign(sex=["None"] * 8 + FRAME["sex"].tolist()[8:]).to_csv(
        tmp_path / "a.csv", index=False
    )
    assert fairmut.read(tmp_path / "a.csv", **ROLES, missing=["None"]).dropped == 8


def test_a_benchmark_keeps_its_roles_in_any_letter_case():
    assert fairmut.read("german", target="Credit", protected="SEX").privileged == "male"


@pytest.mark.parametrize(
    ("word", "encoding"), [("≤50K", "utf-8"), ("é", "utf-8"), ("é", "cp1252"), ("€ ß", "cp1252")]
)
def test_letters_survive(read, word, encoding):
    data = read(("x,sex,hired\n" + f"{word},m,yes\na,f,no\n" * 40).encode(encoding))
    assert set(data.frame["x"]) == {word, "a"}
    assert any("Windows-1252" in note for note in data.notes) == (encoding == "cp1252")


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_without_a_mark_needs_the_flag(read, encoding):
    with pytest.raises(ValueError, match="--encoding utf-16"):
        read(CSV.encode(encoding))
    assert set(read(CSV.encode(encoding), encoding=encoding).frame["town"]) == set(FRAME["town"])
