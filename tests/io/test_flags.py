"""A flag's value means what the same text means in that column, or it is refused."""

import json

import numpy as np
import pandas as pd
import pytest
from support import FLAGS, ROLES, people

import fairmut
from fairmut.io.rereading import read_like

FRAME = people(120).frame[["sex", "hired"]]
AMOUNTS = 1000 * np.arange(120)
DAYS = pd.Series(pd.date_range("2023-12-02 15:00", periods=120))
DECISIONS = ["--decisions=x", "--protected=sex", "--privileged=m", "--json"]


def csv(cells, sep=",", **more):
    return FRAME.assign(x=cells, **more).to_csv(index=False, sep=sep)


def written(form, values=AMOUNTS, marks=".,"):
    return [form.format(value).translate(str.maketrans(".,", marks)) for value in values]


KEPT = {
    "grouped, beside a decimal": (csv(AMOUNTS, z=0.5), "50,000..", 70),
    "grouped like the column": (csv(written("{:,.2f}")), "50,000..", 70),
    "grouped by points": (csv(written("{:,.2f}", marks=",."), ";"), "50.000..", 70),
    "by spaces": (csv(AMOUNTS), "50 000..59 000", 10),
    "a decimal comma": (csv(AMOUNTS / 2000), "..9,5", 20),
    "money": (csv(written("${:,.2f}")), "$50,000..", 70),
    "percent": (csv(written("{}%", range(120))), "80%..", 40),
    "percent, bare": (csv(written("{}%", range(120))), "80..", 40),
    "two ends that leave rows out": (csv(AMOUNTS), ["..9000", "110000.."], 20),
    "TRUE beside 1": (csv(["TRUE", "1", "false", "0"] * 30), "true", 60),
    "1 beside TRUE": (csv(["TRUE", "1", "false", "0"] * 30), "1", 60),
    "TRUE among numbers": (csv([1, 0, 0] * 40), "TRUE", 40),
    "dates": (csv(DAYS), "2024-01-01..2024-01-31", 31),
    "dates, day first": (csv(DAYS.dt.strftime("%d/%m/%Y")), "01/02/2024..", 59),
    "ISO ends for those": (csv(DAYS.dt.strftime("%d/%m/%Y")), "..2023-12-31", 30),
    "dates in Parquet": (FRAME.assign(x=DAYS).to_parquet, "2024-01-01..2024-01-31", 31),
    "a stray word": (csv(["unknown", *AMOUNTS[1:]]), "..9000", 9),
}


@pytest.mark.parametrize("way", KEPT)
def test_a_filter_keeps_these_rows_and_so_it_does_in_a_test_file(read, save, way):
    content, value, rows = KEPT[way]
    data = read(content, where={"X": value})
    assert len(data) == len(read_like(save(content, "test"), data)) == rows


@pytest.mark.parametrize(
    ("content", "value", "words"),
    [
        (csv(AMOUNTS), "50,000..", "decimal mark or grouped"),
        (csv(AMOUNTS), ["50000..", "..500000"], "by 'or'"),
        (csv(DAYS), ["2024-01-01..", "..2024-02-01"], "by 'or'"),
        (csv(AMOUNTS), "<5000", "range such as"),
        (csv(AMOUNTS / 1e5), "80%..", "another unit"),
        (csv(written("{}%", range(120))), "0.8..", "0.8% or 80%"),
        (csv(["01/02/2024", "02/01/2024"] * 60), "2024-02-01..", "one way only"),
        (csv(["a", "b"] * 60), "a..b", "range"),
    ],
    ids=range(8),
)
def test_what_could_mean_two_things_is_refused(read, content, value, words):
    with pytest.raises(ValueError, match=words):
        read(content, where={"x": value})


def test_rows_that_a_filter_leaves_out_cannot_make_a_file_unreadable(read):
    cells = ["not scored"] * 3 + ["5%"] + list(AMOUNTS[4:])
    data = read(csv(cells, year=[2023] * 20 + [2024] * 100), where={"year": 2024})
    assert data.frame["x"].tolist() == list(AMOUNTS[20:])


def test_a_value_that_is_named_for_one_column_changes_no_other(read):
    content = csv([1, 3, 2] * 40, z=["NA", "EU", "EU"] * 40, area=["NA", "NA", "EU"] * 40)
    options = dict(target="x", favourable=1, unfavourable=3, missing="3", where={"area": "NA"})
    frame = read(content.replace("\nf,", "\n3,", 5), **options).frame
    assert (set(frame["x"]), set(frame["sex"]), frame["z"].count() < 45) == (
        {1, 3},
        {"f", "m"},
        True,
    )


def test_a_name_for_a_range_is_refused(read):
    with pytest.raises(ValueError, match="not for a range"):
        read(csv([1, 2, 6] * 40), names={"x": {1: "White", "2..6": "Other"}})


def test_a_flag_replaces_a_cards_filter_in_any_letter_case(card, run):
    path = card("[where]", 'AGE = "..30"')
    found = json.loads(run("describe", path, "--where=Age=60", "--where=age=61..", "--json")[1])
    assert found["rows"] == (people(400).frame["age"] >= 60).sum()


@pytest.mark.parametrize(("threshold", "rate"), [("80%", 1 / 3), ("80", 1 / 3), ("0.8", None)])
def test_a_threshold_is_such_a_value_too(run, save, threshold, rate):
    path = save(csv(written("{}%", range(120))))
    status, out, error = run("audit", path, *DECISIONS, f"--threshold={threshold}")
    if rate is None:
        assert (status, "0.8% or 80%" in error) == (2, True)
    else:
        groups = pd.DataFrame(json.loads(out)["groups"])
        assert np.average(groups["selected"], weights=groups["rows"]) == pytest.approx(rate)


@pytest.mark.parametrize(("bands", "status"), [("50,000", 2), ("20000,50000", 0)])
def test_and_so_is_the_start_of_a_band(run, save, bands, status):
    path = save(csv([1, 0] * 60, pay=AMOUNTS))
    assert (
        run("audit", path, *DECISIONS, "--accepted=1", "--by=pay", f"--bands=pay={bands}")[0]
        == status
    )


def test_a_workbook_that_mixes_true_and_one(read):
    cells = pd.Series([True, 1, False, 0] * 30, dtype=object)

    def write(path):
        with path.open("wb") as file:
            FRAME.assign(x=cells).to_excel(file, index=False, engine="openpyxl")

    assert read(write, target="x", favourable="TRUE").is_favourable.sum() == 60


@pytest.mark.parametrize("units", [6, 200])
def test_a_table_of_counts_is_refused_with_a_line_that_expands_it(run, save, units):
    cells = [("m", "yes", 225), ("m", "no", 275), ("f", "yes", 150), ("f", "no", 350)]
    rows = [(unit, *cell) for unit in range(units) for cell in cells]
    frame = pd.DataFrame(rows, columns=["unit", "sex", "x", "n"])
    status, _, error = run("audit", save(frame.to_csv(index=False)), *DECISIONS, "--accepted=yes")
    assert status == 2
    expanded = eval(error.splitlines()[-1].strip())
    _, out, _ = run(
        "audit", save(expanded.to_csv(index=False)), *DECISIONS, "--accepted=yes", "--limit=0.2"
    )
    found = json.loads(out)
    assert (found["passed"], found["baseline"]["estimate"]) == (True, pytest.approx(-0.15))


def test_a_cells_control_characters_do_not_reach_the_terminal(run, save):
    path = save(csv([1, 0] * 60).replace("\nf,", "\n\x1b[31mred\x9b,"))
    for words in (["audit", path, *DECISIONS[:-1], "--accepted=1"], ["describe", path, *FLAGS]):
        assert not {"\x1b", "\x9b"} & set("".join(run(*words)[1:]))
    assert "\\x1b[31mred" in run("audit", path, *DECISIONS[:-1], "--accepted=1")[1]


def test_an_old_stata_file_may_use_its_padding_byte(read, save):
    content = bytearray(save(lambda path: FRAME.to_stata(path, version=114)).read_bytes())
    content[3] = 0xBF
    assert len(read(bytes(content))) == 120


def test_json_keeps_every_digit(read):
    rows = [row | {"id": 2**66 + n} for n, row in enumerate(FRAME.to_dict("records"))]
    assert read(json.dumps(rows)).frame["id"][1] == str(2**66 + 1)


@pytest.mark.parametrize("cell", ["one\rtwo", ["a", "b"]], ids=["carriage return", "list"])
def test_a_repaired_csv_has_its_rows_whatever_the_cells(run, save, tmp_path, cell):
    path = save(people(120).frame.assign(job=[cell] * 120).to_parquet)
    run("repair", path, *FLAGS, "--method=reweigh", "--out", tmp_path / "out.csv")
    assert len(pd.read_csv(tmp_path / "out.csv")) == 120


def test_parquet_keeps_its_dates_and_booleans(read):
    frame = FRAME.assign(day=DAYS, flag=pd.array([True, False, None] * 40), sure=True)
    pd.testing.assert_series_equal(read(frame.to_parquet).frame.dtypes[2:], frame.dtypes[2:])


def test_a_stream_gets_a_files_true_and_false_as_booleans(save):
    frame = FRAME.assign(hired=FRAME["hired"] == "yes", licence=["TRUE", "false"] * 60)
    data = fairmut.read(save(frame.to_csv(index=False)), **ROLES | dict(favourable=True))
    x, y = next(fairmut.stream.samples(data))
    assert (x["licence"], y) == (True, frame["hired"][0])
    learner = fairmut.stream.FairLogistic(protected="sex", privileged="m", favourable=True)
    assert fairmut.stream.evaluate(learner, data).scores["recall"] > 0
