"""What a release stored opens, whole, in every later one.

The fixtures were made by the release itself, with tests/pinning.py. Never edit them.
"""

import json
import pickle
import shutil

import pandas as pd
import pinning
import pytest
from support import ROOT

from compendium.analysis import moa
from fairmut import metrics, studies
from fairmut.engine.store import Store

FIXTURES = ROOT / "tests/fixtures"
RELEASES = sorted(FIXTURES.glob("release-*"))
THIRD = FIXTURES / "release-0.3.0"
IDS = [json.loads((release / "ids.json").read_text()) for release in RELEASES]


def each_file(pattern):
    paths = sorted(FIXTURES.glob(f"release-*/{pattern}"))
    return pytest.mark.parametrize("path", paths, ids=lambda p: str(p.relative_to(FIXTURES)))


@each_file("**/scores.csv")
def test_an_audits_fits_open_whole(path):
    assert len(Store(path).read()) == len(path.read_text().splitlines()) - 1


@pytest.mark.parametrize(
    ("release", "name"),
    [*((release, "audit") for release in RELEASES), (THIRD, "test"), (THIRD, "compare")],
    ids=lambda value: getattr(value, "name", value),
)
def test_an_audit_goes_on_in_an_old_folder_and_loses_no_fit(release, name, tmp_path, monkeypatch):
    folder = shutil.copytree(release / name, tmp_path / name)
    samples = {path: path.read_bytes() for path in folder.rglob("recheck.csv")}
    monkeypatch.chdir(release)
    pinning.run_into(folder, name)
    assert {path: path.read_bytes() for path in samples} == samples
    for path in folder.rglob("scores.csv"):
        kept = release / name / path.relative_to(folder)
        old, new = Store(kept).read(), Store(path).read()
        pd.testing.assert_frame_equal(new.loc[old.index, old.columns], old, check_dtype=False)
        # Release 0.1.0 stopped just short of the optimum, which can tip a row on the edge.
        was, now = (t.groupby(["fault", "repeat"])[metrics.COUNTS].last() for t in (old, new))
        assert (now.loc[was.index] - was).abs().max(axis=None) <= 1


@pytest.mark.parametrize("name", pinning.RECHECKS)
def test_a_filled_in_sample_says_what_it_said(name, monkeypatch):
    monkeypatch.chdir(THIRD)
    old = json.loads((THIRD / f"recheck-{name}/audit.json").read_text())
    new = pinning.with_recheck(name, f"--rechecked=recheck-{name}/recheck.csv")
    was, now = (
        pd.DataFrame(own["wrong_labels"]).set_index(["set", "group", "recorded"]).sort_index()
        for own in (old, new)
    )
    pd.testing.assert_frame_equal(now, was)
    assert was["wrong"].sum() == 18


@pytest.mark.parametrize("name", pinning.MODELS)
def test_a_saved_model_decides_as_it_did(name):
    model = pickle.loads((THIRD / f"{name}.pkl").read_bytes())
    decided = model.predict(pd.read_csv(THIRD / "test.csv"))
    assert decided.tolist() == pd.read_csv(THIRD / "decided.csv")[name].tolist()


@each_file("*.pickle")
def test_a_learner_pickled_mid_stream_goes_on_as_it_would_have(path):
    model, samples, chances = pickle.loads(path.read_bytes())
    model = pickle.loads(model)
    assert pinning.follow(model, samples) == pytest.approx(chances)
    assert type(model.clone()) is type(model)


@pytest.mark.parametrize("study", pinning.STUDIES)
def test_a_result_folder_is_used_as_it_is(study, tmp_path):
    folder = shutil.copytree(THIRD / "results", tmp_path / "results")
    (path,) = folder.glob(f"{study}/*.csv")
    before = path.read_bytes()
    rows = len(before.splitlines()) - 1
    assert pinning.reproduce(study, folder).startswith(f"{rows} of ")
    assert path.read_bytes() == before


@pytest.mark.parametrize("name", sorted({name for pins in IDS for name in pins}))
def test_every_stored_row_keeps_its_id_and_is_still_used(name):
    """Rows are only ever appended or replaced, so those of a release are the first of each file."""
    study, dataset = name.split("/")
    ids = pd.read_csv(ROOT / f"results/{name}.csv", usecols=["id"], dtype=str)["id"]
    pins = [own[name] for own in IDS if name in own]
    for count, digest in pins:
        assert pinning.ids_digest(ids[:count]) == digest
    found = (
        moa.stored(dataset) if study == "moa" else studies.reproduce(study, dataset, compute=False)
    )
    assert set(ids[: max(pins)[0]]) <= set(found.table.index)
