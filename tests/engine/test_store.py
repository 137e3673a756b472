import json
import shutil
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pandas as pd
import pytest
from support import ROOT

from fairmut import metrics, studies
from fairmut.engine.store import Store, replace


@pytest.fixture
def store(tmp_path):
    store = Store(tmp_path / "scores.csv")
    for n in range(3):
        store.add(f"id{n}", {"value": n}, checksum="data")
    return store


def test_a_line_torn_anywhere_loses_and_doubles_nothing(store):
    whole = store.path.read_bytes()
    for length in range(len(whole)):
        store.path.write_bytes(whole[:length])
        assert len(store.read()) == max(0, whole[:length].count(b"\n") - 1)
        for n in range(3):
            store.add(f"id{n}", {"value": n}, checksum="data")
        assert store.path.read_bytes() == whole


def test_two_processes_store_each_row_once(tmp_path):
    store = Store(tmp_path / "scores.csv")
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        added = [
            pool.submit(store.add, f"id{n // 2}", {"value": n // 2}, checksum="c")
            for n in range(200)
        ]
    assert not any(future.exception() for future in added)
    assert sorted(pd.read_csv(store.path)["value"]) == list(range(100))


def test_a_new_column_widens_the_file(store):
    store.add("id3", {"value": 3, "note": "=1+1,\n2"}, checksum="data")
    assert store.read()["value"].tolist() == [0, 1, 2, 3]
    assert store.read().at["id3", "note"] == "'=1+1, 2"


def test_a_writer_follows_a_header_that_another_has_widened(store):
    Store(store.path).add("id3", {"note": "new", "value": 3}, checksum="data")
    for n in (3, 4):
        store.add(f"id{n}", {"value": n}, checksum="data")
    lines = store.path.read_text().splitlines()
    assert [line.count(",") for line in lines] == [3] * 6
    assert store.read()["value"].tolist() == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("refilled", [0, 3, 5])
@pytest.mark.parametrize("loss", [Path.unlink, lambda path: path.write_bytes(b"")])
def test_a_writer_notices_that_the_file_was_begun_again(store, loss, refilled):
    loss(store.path)
    for n in range(3, 3 + refilled):
        Store(store.path).add(f"id{n}", {"value": n}, checksum="data")
    for n in range(8):
        store.add(f"id{n}", {"value": n}, checksum="data")
    assert sorted(pd.read_csv(store.path)["value"]) == list(range(8))


def test_a_writer_notices_a_replaced_file_that_ends_alike(store):
    replace(store.path, store.path.read_bytes().replace(b"id0,0", b"id3,3"))
    for n in range(4):
        store.add(f"id{n}", {"value": n}, checksum="data")
    assert pd.read_csv(store.path)["value"].tolist() == [3, 1, 2, 0]


def test_a_newer_format_is_refused_and_left_alone(store):
    notes, before = store.path.with_suffix(".json"), store.path.read_bytes()
    notes.write_text(json.dumps({"format": 2}))
    for use in (store.read, lambda: store.add("new", {"value": 9}, checksum="data")):
        with pytest.raises(ValueError, match="Upgrade"):
            use()
    assert store.path.read_bytes() == before


def test_rows_without_provenance_are_refused(store):
    store.path.with_suffix(".json").unlink()
    with pytest.raises(ValueError, match="damaged"):
        store.read()


@pytest.mark.parametrize(
    "path", sorted(ROOT.glob("tests/fixtures/format-1/*/*.csv")), ids=lambda p: p.parent.name
)
def test_a_folder_of_format_1_opens_whole(path, tmp_path):
    shutil.copytree(path.parents[1], tmp_path / "old")
    written = pd.read_csv(path, index_col="id")
    found = studies.reproduce(
        path.parent.name, path.stem, scale="quick", results=tmp_path / "old", compute=False
    )
    pd.testing.assert_frame_equal(
        found.table.loc[written.index, metrics.STORED], written[metrics.STORED], check_dtype=False
    )


def test_the_fixture_holds_every_study():
    assert {path.name for path in ROOT.glob("tests/fixtures/format-1/*")} == set(studies.NAMES)
