"""No value changes its size, sign or kind without a note, and a typed cell never does."""

import gzip
import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import CASES, FLAGS, ROLES, case, people

import fairmut
from fairmut import operators, repair
from fairmut.auditing.report import sentences
from fairmut.checks.screening import screen
from fairmut.data import numbers
from fairmut.data.dataset import checksum, is_whole
from fairmut.io import columns
from fairmut.io.options import Reading

LOANS = dict(target="repaid", favourable="yes", protected="sex", privileged="male")
FRAME = people(60).frame[["skill", "sex", "hired"]]
AGES = [str(age) for age in range(20, 80)]


def loans(name, **options):
    return fairmut.read(CASES / name, **LOANS | options)


def with_column(cells):
    return FRAME.assign(x=[*cells, *AGES[len(cells) :]]).to_csv(index=False)


def noted(data, *words):
    return any(
        all(word in note for word in words) for note in sentences.write(screen(data).findings)
    )


def test_number_cells_of_a_workbook_are_never_parsed_again():
    assert loans("typed_x1000.xlsx").frame["ratio"][:2].tolist() == [1.125, 2.375]


@pytest.mark.parametrize(
    "write",
    [
        lambda frame, path: frame.to_parquet(path),
        lambda frame, path: frame.to_stata(path, write_index=False),
        lambda frame, path: frame.to_stata(path, write_index=False, version=118),
        lambda frame, path: frame.to_json(path, orient="records", lines=True),
        *(
            lambda frame, path, orient=orient: frame.to_json(path, orient=orient, indent=1)
            for orient in ("records", "columns", "split", "table")
        ),
    ],
)
@pytest.mark.parametrize("decimal", [None, ","])
def test_a_typed_format_is_read_as_it_is_typed(read, write, decimal):
    frame = FRAME.assign(ratio=[1.125, 2.375] * 30, code=["1,2", "2"] * 30, area=["NA", "EU"] * 30)
    data = read(lambda path: write(frame, path), decimal=decimal)
    assert checksum(data) == checksum(fairmut.Dataset(frame, **ROLES))
    assert noted(data, "'code'", "as text")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("lines", [False, True])
def test_a_number_in_json_is_no_date_for_its_name(read, lines):
    frame = FRAME.assign(paid_at=[1_600_000_000, 1_700_000_000] * 30)
    data = read(lambda path: frame.to_json(path, orient="records", lines=lines))
    assert data.frame["paid_at"].tolist() == frame["paid_at"].tolist()


def test_an_opendocument_sheet(read):
    def cell(value):
        if isinstance(value, str):
            text = f"<text:p>{value}</text:p>"
            return f'<table:table-cell office:value-type="string">{text}</table:table-cell>'
        return f'<table:table-cell office:value-type="float" office:value="{value}"/>'

    def write(path):
        rows = [FRAME.columns, *FRAME.to_numpy()]
        body = "".join(
            f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows
        )
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
            archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
            archive.writestr("content.xml", f'<table:table table:name="Data">{body}</table:table>')

    assert checksum(read(write)) == checksum(fairmut.Dataset(FRAME, **ROLES))


def test_a_parquet_index_that_repeats_a_column(read):
    assert list(read(FRAME.set_index("sex", drop=False).to_parquet).frame) == list(FRAME)


@pytest.mark.parametrize(
    ("start", "name"),
    [
        (b"$FL2@(#) IBM SPSS", "SPSS"),
        (b"ARROW1\0\0", "Feather"),
        (gzip.compress(b"X\n\0\0\0\3", mtime=0), "R data"),
        (b"SQLite format 3\0", "SQLite"),
        (b"<html><table>", "HTML"),
    ],
)
def test_a_known_format_is_named_in_the_refusal(read, start, name):
    with pytest.raises(ValueError, match=f"{name}.*Save the table as CSV"):
        read(start)


def test_merged_cells_belong_to_every_row_that_they_span():
    data = loans("merged.xlsx")
    assert (len(data), data.is_privileged.sum()) == (150, 67)
    assert noted(data, "merged")


def test_quoted_cells_may_be_long_and_span_lines(read):
    assert len(loans("address.csv")) == 4
    essays = ["a, b, c\n" * 30_000, 'say "hi", he said,\nand left', *["x"] * 58]
    assert len(read(FRAME.assign(essay=essays).to_csv(index=False))) == 60


@pytest.mark.parametrize("strays", [1, 2])
def test_a_stray_quote_never_swallows_rows(read, strays):
    with pytest.raises(ValueError, match="Close or remove its quote"):
        read(FRAME.to_csv(index=False).replace(",m,", ',"m,', strays))


@pytest.mark.parametrize(
    ("cell", "value", "note"),
    [
        ("90+", 90, "bound"),
        ("<18", 18, "bound"),
        ("35 months", 35, "unit"),
        ("3500 EUR", 3500, "unit"),
        ("EUR 3500", 3500, "unit"),
        ("(7)", -7, "negative"),
        ("7-", -7, "negative"),
        (" $-   ", 0, "zero"),
        ("none", np.nan, "missing"),
        ("2,5", 2.5, "comma"),
    ],
)
def test_a_guessed_number_gets_a_note(read, cell, value, note):
    data = read(with_column([cell] * 5))
    np.testing.assert_equal(data.frame["x"][[0, 59]].tolist(), [value, 79])
    assert noted(data, "'x'", repr(cell.strip()), note)


@pytest.mark.parametrize("cell", ["#REF!", "#NAME?", "#NUM!"])
def test_a_spreadsheets_error_is_missing(read, cell):
    assert read(with_column([cell] * 9)).frame["x"].count() == 51


def test_plain_numbers_get_no_note(read):
    assert read(with_column(["1.125", "-3", "1e3", "0", "0.5"])).notes == ()


def test_digits_that_are_taken_as_grouped_get_a_note(read):
    data = read(FRAME.assign(pay="1.125").to_csv(index=False, sep=";", decimal=","))
    assert data.frame["pay"][0] == 1125
    assert noted(data, "'pay'", "1125", "--decimal")


@pytest.mark.parametrize("cells", [["unknown"] * 25, ["27%"], ["5 million"], ["$5", "€5"]], ids=str)
def test_a_quantity_that_cannot_be_read_is_refused_with_the_remedy(read, cells):
    with pytest.raises(ValueError, match=r"column 'x', line \d+,.*--categorical"):
        read(with_column(cells))
    assert read(with_column(cells), categorical="x").frame["x"][0] == cells[0]


@pytest.mark.parametrize("name", ["number_with_unknown.csv", "percent_mixed.csv"])
def test_so_are_the_cases(name):
    with pytest.raises(ValueError, match="--categorical"):
        loans(name)


def test_the_remedy_works():
    with pytest.raises(ValueError, match=r"'Exempt'.*--missing"):
        case("exempt.csv")
    assert case("exempt.csv", missing="Exempt").frame["rate"].dtype == float


@pytest.mark.parametrize(
    "cells",
    [["0", "1", "2", "3+"] * 15, list("ABCDEFGH"), ["3 years", "5 months"], ["02134"]],
    ids=str,
)
def test_numbers_that_end_as_categories_get_a_note(read, cells):
    data = read(with_column(cells))
    assert data.frame["x"][: len(cells)].tolist() == cells
    assert noted(data, "'x'", "kept as categories")


def test_money_with_a_dash_for_zero_is_numbers():
    assert loans("accounting_dash.csv").frame["x"][:2].tolist() == [0, 4850]


def test_a_postcode_is_a_category():
    assert loans("zip.csv").frame["zip"][0] == "02134"


def test_a_missing_code_is_a_number_however_it_is_written():
    assert loans("missing_code.csv", missing="-999").frame["x"].isna().tolist()[:2] == [False, True]


def test_na_can_be_a_region():
    roles = dict(protected="region", privileged="EU")
    assert noted(loans("na_group.csv", **roles), "'region'", "--not-missing NA")
    assert loans("na_group.csv", **roles, not_missing="NA").dropped == 0


def test_pooled_numbers_get_the_note_that_text_gets():
    assert noted(loans("numeric_pool.csv", privileged=1), "'sex'", "unprivileged", "9")
    assert noted(loans("numeric_target_pool.csv", favourable=1), "'repaid'", "-99")


@pytest.mark.parametrize("label", ["Total", "Σ"])
def test_a_total_is_no_person(read, label):
    text = (CASES / "totals_row.csv").read_text().replace("Total", label)
    data = read(text, **LOANS | dict(favourable=1, privileged=1))
    assert len(data) == 150
    assert noted(data, "152", "total")


def test_a_last_row_that_is_merely_large_or_average_stays(read):
    grades = ["good"] * 59 + ["average"]
    frame = FRAME.assign(pay=[1] * 59 + [59], age=AGES)
    assert len(read(frame.set_index(pd.Index(grades, name="grade")).to_csv())) == 60


def test_a_column_that_occurs_twice_is_read_once(read):
    assert list(read(FRAME[[*FRAME, "sex", "skill"]].to_csv(index=False)).frame) == list(FRAME)


FILTERED = FRAME.set_axis(np.arange(60) * 7 + 1)
EXPORTS = {
    "pandas": FILTERED.to_csv(),
    "pandas, shuffled": FILTERED.sample(frac=1, random_state=0).to_csv(),
    "pandas, joined": FRAME.set_axis([*range(30)] * 2).to_csv(),
    "pandas, few rows": FILTERED.head(12).to_csv(),
    "R's write.table": FILTERED.to_csv(sep=" ", index_label=False),
    **{name: FILTERED.to_csv(index_label=name) for name in ("X", "...1", "#", "Unnamed: 0", "No.")},
}


@pytest.mark.parametrize("way", EXPORTS)
def test_row_numbers_are_set_aside(read, way):
    data = read(EXPORTS[way])
    assert screen(data).set_aside == [data.frame.columns[0]]
    assert list(data.frame)[1:] == list(FRAME)


def test_a_feature_named_x_is_not(read):
    shuffled = FILTERED.sample(frac=1, random_state=0)
    assert screen(read(shuffled.to_csv(index_label="X"))).set_aside == []


@pytest.mark.parametrize("name", ["age", "with_blanks", "children"])
def test_whole_numbers_stay_whole(data, name):
    data = data.with_frame(
        data.frame.assign(with_blanks=data.frame["age"].mask(data.frame["licence"]))
    )
    changes = [
        operators.Shift(name, rate=1, by=0.3),
        operators.Noise(name, rate=1),
        repair.fair_smote,
    ]
    shifted, *others = (change(data).frame[name] for change in changes)
    assert all(map(is_whole, [shifted, *others]))
    assert (shifted - data.frame[name]).mean() == pytest.approx(
        0.3 * data.frame[name].std(), rel=0.2
    )


def test_the_arff_cases():
    assert case("comment.arff", favourable="yes").is_favourable.tolist() == [1, 0, 1, 0, 1]
    assert len(case("trailing_comma.arff", favourable="yes")) == 4


def test_arff_as_weka_specifies_it(read):
    data = read(
        "@RELATION r % a comment\n@attribute 'the x' REAL\n@attribute note string\n"
        "@attribute sex {f, m} % f comes first\n@attribute hired {no,yes}\n@data\n"
        "1.125, '50% \\'off\\', now', m, yes\n"
        "?\t'?'\tf\tyes\n"
        "2, NA, m, no, {5}\n"
        '{1 "a b", 3 yes}\n'
    )
    assert data.frame.astype(object).fillna("-").to_numpy().tolist() == [
        [1.125, "50% 'off', now", "m", "yes"],
        ["-", "?", "f", "yes"],
        [2, "NA", "m", "no"],
        [0, "a b", "f", "yes"],
    ]
    assert noted(data, "weights")


@given(st.floats(-1e12, 1e12), st.sampled_from(["", ","]), st.integers(0, 4))
def test_any_number_is_read_back_as_python_writes_it_under_either_mark(value, grouping, digits):
    text = format(value, f"{grouping}.{digits}f")
    expected = float(text.replace(",", ""))
    assert numbers.parse(text).with_point == expected
    assert numbers.parse(text.translate(str.maketrans(".,", ",."))).with_comma == expected


def test_a_flag_given_twice_says_which_value_was_used(run, tmp_path):
    FRAME.to_csv(tmp_path / "file", index=False)
    _, out, error = run("describe", tmp_path / "file", "--protected", "skill", *FLAGS, "--json")
    assert json.loads(out)["notes"] == [error.removeprefix("fairmut: ").strip()]
    assert "--protected takes one value" in error
    assert "'sex', is used" in error


CELLS = [
    "",
    "0",
    "-0",
    "7",
    "1.5",
    "1.125",
    "-12.250",
    "0.125",
    "2.0",
    "1e-05",
    "007",
    "1,5",
    "9" * 16,
]


@settings(max_examples=150)
@given(
    st.lists(st.tuples(*[st.sampled_from(CELLS)] * 2), min_size=1, max_size=3),
    st.sampled_from([None, ".", ","]),
    st.sampled_from([None, "."]),
)
def test_the_fast_way_for_plain_columns_gives_what_the_slow_one_does(rows, decimal, likely):
    def outcome(dtype):
        reading = Reading([], decimal=decimal, likely_decimal=likely)
        try:
            table = pd.DataFrame(rows, columns=["a", "b"], dtype=dtype)
            frame = columns.typed(table, columns.parsed(table, reading), reading)
        except ValueError as error:
            return str(error)
        return frame.to_csv(), frame.dtypes.astype(str).tolist(), reading.notes

    assert outcome("string") == outcome(object)
