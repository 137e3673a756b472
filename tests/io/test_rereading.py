"""A test file is read as the training file was, and a file's cells can be had as written."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from support import ROLES, people

import fairmut
from fairmut.io.rereading import cells_as_written, read_like

FRAME = people(60).frame[["sex", "hired"]]
NUMBERS = list(range(20, 80))


def table(cells, **more):
    return FRAME.assign(x=[cells[n % len(cells)] for n in range(60)], **more)


def csv(cells, sep=",", **more):
    return table(cells, **more).to_csv(index=False, sep=sep)


def dressed(form):
    return [form.format(n) for n in NUMBERS]


def stata(cells, labels):
    return lambda path: table(cells).to_stata(path, write_index=False, value_labels={"x": labels})


SAME = {
    "decimal comma": (csv(["1,5"], ";"), csv(["1,250"], ";"), [1.25]),
    "grouping point": (csv(["1.234,5"], ";"), csv(["1.250"], ";"), [1250]),
    "grouping comma": (csv(["1,234.5"]), csv(["1,250"]), [1250]),
    "mark of another column": (csv(["7"], ";", z="0,5"), csv(["1.250"], ";", z="1"), [1250]),
    "another separator and mark": (csv(["1,5"], ";"), csv(["2.5"]), [2.5]),
    "percent": (csv(dressed("{}%")), csv(["33%", "0"]), [33, 0]),
    "few values with a unit": (csv(dressed("{} months")), csv(["3 months"]), [3]),
    "leading zero": (csv(NUMBERS), csv(["07"]), [7]),
    "blank": (csv(NUMBERS), csv([""]), [np.nan]),
    "text that looks like numbers": (csv(["1", "2", "3+"]), csv(["1", "2"]), ["1", "2"]),
    "postcodes": (csv(["02134", "10001"]), csv(["10001"]), ["10001"]),
    "letter case": (csv(["Lyon", "Köln"]), csv(["LYON", "Graz"]), ["Lyon", "Graz"]),
    "another format": (csv(["1,5"], ";"), table([1.125]).to_parquet, [1.125]),
    "missing in training": (csv(["a", "?"]), table(["a", "?"]).to_parquet, ["a", np.nan]),
    "a value in training": (table(["NA", "EU"]).to_parquet, csv(["NA", "EU"]), ["NA", "EU"]),
    "Stata's numbers": (stata([1, 2, 9], {9: "many"}), stata([9], {9: "many"}), [9]),
    "Stata's labels": (stata([1], {1: "a"}), stata([1, 2], {1: "a"}), ["a", "2"]),
}


@pytest.mark.parametrize("way", SAME)
def test_the_training_file_decides(read, save, way):
    training, test, expected = SAME[way]
    found = read_like(save(test, "test"), read(training)).frame["x"]
    np.testing.assert_equal(found.tolist()[: len(expected)], expected)


@pytest.mark.parametrize(
    ("training", "test", "cause"),
    [
        (csv(dressed("{}%")), csv(["0.33"]), "'0.33' in column 'x'.*another unit.*'%'"),
        (csv(dressed("{}%")), table([0.33]).to_parquet, "another unit"),
        (csv(["0.33"]), csv(["33%"]), "another unit.*bare numbers"),
        (csv(dressed("${}")), csv(["€5"]), "another unit"),
        (csv(dressed("{} months")), csv(["3 years"]), "another unit"),
        (csv([1, 2]), csv(["1", "two"]), "'two'.*not a number"),
        (csv(["1,5"], ";", z="1,5"), csv(["1.250"], z="1.5"), "two ways"),
        (csv([1], z=1), csv(["1%"], z="$1"), "2 columns"),
        (csv([1], z=1), csv([1]), "lack the column.*'z'"),
    ],
    ids=range(9),
)
def test_another_notation_is_refused(read, save, training, test, cause):
    with pytest.raises(ValueError, match=f"In the test set: .*{cause}"):
        read_like(save(test, "test"), read(training))


def test_the_users_settings_hold_but_the_layout_may_differ(read, save):
    training = "a title\n" + csv([1, 2, -9], ":", code=[1, 2] * 30)
    data = read(training, separator=":", skip_rows=1, missing="-9", categorical="code")
    test = table([-9, 5], code="02", extra=["old", *NUMBERS[1:]]).rename(columns=str.upper)
    for text in ("a title\n" + test.to_csv(sep=":"), test.iloc[:, ::-1].to_csv(index=False)):
        frame = read_like(save(text, "test"), pickle.loads(pickle.dumps(data))).frame
        assert list(frame) == list(data.frame)
        np.testing.assert_equal(frame["x"].tolist()[:2], [np.nan, 5])
        assert set(frame["code"]) == {2}


def test_files_without_a_header_are_matched_by_place(read, save):
    rows = table(NUMBERS)
    data = read(rows.to_csv(index=False, header=False), target=1, protected=0)
    test = read_like(save(rows.to_csv(index=False, header=False, sep=";"), "test"), data)
    assert test.frame.equals(data.frame)
    with pytest.raises(ValueError, match="4 columns, and the training file 3"):
        read_like(save(rows.assign(z=1).to_csv(index=False, header=False), "test"), data)


def test_the_origin_stays_small(read):
    origin = read(csv(dressed("{}%")), missing="-9").origin
    assert json.loads(json.dumps(origin)) == {"file": "file", "missing": ["-9"]}


def test_a_card_or_a_benchmark_may_be_either_file(card):
    for file in (card('hide = ["id"]'), "german"):
        data = fairmut.read(file)
        assert read_like(file, data).frame.astype(str).equals(data.frame.astype(str))
        assert cells_as_written(file, data).index.equals(data.frame.index)


def test_cells_as_written_are_the_texts_of_the_file(save):
    path = save(
        "A title\n\nrate;code;pay; town ;sex;hired\n"
        '33%;007;1,5; Lyon ;m;yes\n;;;;;\n4%;010;?;LYON;;no\n5%;020;;"a;b";F;no\n6%;1;?;lyon;f;no\n'
    )
    data = fairmut.read(path, **ROLES)
    written = cells_as_written(path, data)
    assert written.columns.equals(data.frame.columns)
    assert written.T.to_dict("list") == {
        0: ["33%", "007", "1,5", " Lyon ", "m", "yes"],
        3: ["5%", "020", "", "a;b", "F", "no"],
        4: ["6%", "1", "?", "lyon", "f", "no"],
    }


@pytest.mark.parametrize("write", [pd.DataFrame.to_parquet, pd.DataFrame.to_excel])
def test_cells_of_a_typed_format_keep_their_type(save, write):
    path = save(lambda path: write(table([-9, 1.5], town="A "), path, index=False), "a.xlsx")
    written = cells_as_written(path, fairmut.read(path, **ROLES, missing="-9"))
    assert written.loc[:1, ["x", "town"]].to_numpy().tolist() == [[-9, "A "], [1.5, "A "]]


def test_cells_as_written_follow_a_cards_order(card):
    path = card('order_by = "applied"')
    data = fairmut.read(path)
    assert cells_as_written(path, data)["name"].tolist() == data.frame["name"].tolist()
