import hashlib
import re
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pandas as pd
import pooch
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import confusion_matrix
from sklearn.preprocessing import OneHotEncoder, scale
from support import ROLES, ROOT

from compendium.analysis import data as summaries
from fairmut import Dataset, datasets
from fairmut.data.dataset import checksum
from fairmut.data.encoding import TableEncoder
from fairmut.data.groups import Groups
from fairmut.data.schema import Field
from fairmut.data.selection import as_text
from fairmut.datasets.download import Download


@pytest.mark.parametrize(
    ("name", "rows", "privileged", "favourable"),
    [
        ("adult", 48842, 32650, 11687),
        ("compas", 6172, 2103, 3363),
        ("german", 1000, 690, 700),
        ("kdd", 299285, 143510, 18568),
        ("bank", 11162, 10269, 5289),
        ("acs-income", 332900, 259625, 122863),
        ("acs-coverage", 227658, 163182, 67854),
        ("student-judged", 856, 428, 572),
        ("bank-full", 45211, 43214, 5289),
        ("student-internet-era", 5000, 1958, 4274),
    ],
)
def test_benchmark_sets(outside, name, rows, privileged, favourable):
    entry = datasets.CATALOGUE[name]
    if entry.download:
        outside(entry.download.name)
    data = datasets.load(name)
    assert (len(data), data.is_privileged.sum(), data.is_favourable.sum()) == (
        rows,
        privileged,
        favourable,
    )
    assert checksum(data) == entry.checksum


def test_compas_ships_no_names_or_scores():
    assert not datasets.load("compas").frame.filter(regex="name|dob|case|score").size


def test_stored_summaries_are_those_of_the_data(outside):
    outside("bank-11162.csv"), outside("bank-full.csv"), outside("acs-income.parquet")
    for name, fresh in summaries.summaries().items():
        pd.testing.assert_frame_equal(
            fresh.reset_index().fillna(np.nan), summaries.stored(name), check_dtype=False
        )


def test_a_misspelt_set_lists_the_valid_ones():
    with pytest.raises(ValueError, match=r"compas.*kdd"):
        datasets.load("compass")


def test_rows_without_a_role_are_dropped_and_counted(data):
    frame = data.frame.copy()
    frame.loc[0, "hired"], frame.loc[1, "sex"], frame.loc[2:4, "sex"] = None, None, "x"
    assert Dataset(frame, **ROLES).dropped == 2
    assert Dataset(frame, **ROLES, unprivileged="f").dropped == 5


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (dict(favourable="Yes"), "'no'"),
        (dict(privileged=["m", "f"]), "Every row"),
        (dict(protected="Sex"), "'sex'"),
        (dict(protected="hired"), "both target and protected"),
        (dict(unprivileged=["m", "f"]), "both privileged and unprivileged"),
    ],
)
def test_wrong_roles_are_refused(data, change, cause):
    with pytest.raises(ValueError, match=cause):
        Dataset(data.frame, **ROLES | change)


def test_the_encoder_agrees_with_scikit_learn(data):
    frame = data.frame[["skill", "age", "town"]]
    encoded = TableEncoder().fit_transform(frame)
    np.testing.assert_allclose(encoded[:, :2], scale(frame[["skill", "age"]]))
    expected = OneHotEncoder(sparse_output=False).fit_transform(frame[["town"]])
    assert {*map(tuple, encoded[:, 2:-1].T)} == {*map(tuple, expected.T)}


def test_the_encoder_takes_unseen_and_missing_values(data):
    encoder = TableEncoder().fit(data.frame[["skill", "town"]])
    new = pd.DataFrame({"skill": [np.nan], "town": ["Oslo"]})
    assert encoder.transform(new).tolist() == [[0, 0, 0, 0, 1]]


class TestDownload:
    CONTENT = b"a,b\n1,2\n"
    SHA256 = hashlib.sha256(CONTENT).hexdigest()

    @pytest.fixture
    def address(self, tmp_path, monkeypatch):
        monkeypatch.delenv("FAIRMUT_DATA", raising=False)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(pooch, "os_cache", lambda name: tmp_path / "cache")
        (tmp_path / "t.csv").write_bytes(self.CONTENT)
        with zipfile.ZipFile(tmp_path / "t.zip", "w") as archive:
            archive.writestr("t.csv", self.CONTENT)
        with zipfile.ZipFile(tmp_path / "nested+t.zip", "w") as archive:
            archive.write(tmp_path / "t.zip", "t.zip")
        with HTTPServer(
            ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
        ) as server:
            threading.Thread(target=server.serve_forever, args=[0.01]).start()
            yield f"http://127.0.0.1:{server.server_port}"
            server.shutdown()

    @pytest.mark.parametrize("served", ["t.csv", "t.zip", "nested+t.zip"])
    def test_it_is_checked_and_cached(self, address, served, tmp_path):
        download = Download("t.csv", (f"{address}/{served}",), self.SHA256)
        assert download.fetch().read_bytes() == self.CONTENT
        (tmp_path / served).unlink()
        assert download.fetch().read_bytes() == self.CONTENT

    @pytest.mark.parametrize(("served", "sha256"), [("gone.csv", SHA256), ("t.csv", "0" * 64)])
    def test_a_failure_says_which_file_to_put_where(self, address, served, sha256):
        with pytest.raises(ValueError, match=r"put it as t\.csv in .*FAIRMUT_DATA"):
            Download("t.csv", (f"{address}/{served}",), sha256).fetch()

    def test_the_next_address_is_tried(self, address):
        urls = (f"{address}/gone.zip", f"{address}/t.zip")
        assert Download("t.csv", urls, self.SHA256).fetch().read_bytes() == self.CONTENT

    def test_the_users_folder_comes_first_and_is_checked(self, address, tmp_path, monkeypatch):
        monkeypatch.setenv("FAIRMUT_DATA", str(tmp_path))
        assert Download("t.csv", (f"{address}/gone",), self.SHA256).fetch() == tmp_path / "t.csv"
        with pytest.raises(ValueError, match="not the published file"):
            Download("t.csv", (f"{address}/gone",), "0" * 64).fetch()


@pytest.mark.parametrize("typed", ["1000000..1234567", "0.1234567..", "..-0.00001", "25..60"])
def test_a_range_is_recorded_as_it_was_typed(typed):
    assert as_text(Field.of(pd.Series([1])).selection(typed)) == typed


@given(st.lists(st.tuples(st.integers(0, 3), st.booleans(), st.booleans()), min_size=1))
def test_any_number_of_groups_is_counted_as_scikit_learn_counts_each(rows):
    codes, truth, decisions = map(np.array, zip(*rows, strict=True))
    counts = Groups(codes, tuple("abcde")).count(truth, decisions)
    assert counts.shape == (5, 2, 2)
    for code, matrix in enumerate(counts):
        expected = (
            confusion_matrix(truth, decisions, labels=[False, True], sample_weight=codes == code)
            if code in codes
            else 0
        )
        assert (matrix == expected).all()


def test_each_shipped_set_has_its_terms():
    folder = ROOT / "fairmut/datasets/files"
    listed = re.findall(r"^\| `(.*?)`", (folder / "TERMS.md").read_text(), re.M)
    assert sorted(listed) == sorted(path.name for path in folder.glob("*.parquet"))
