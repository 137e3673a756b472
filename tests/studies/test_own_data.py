"""The studies on a user's table, and with a user's learner."""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import GaussianNB
from support import ROOT

from fairmut import datasets, metrics, studies
from fairmut.engine.runner import Workers
from fairmut.studies import costs, sources
from fairmut.studies.planning import Worklist
from fairmut.studies.protocols import redistribution, thesis

BAYES = "sklearn.naive_bayes:GaussianNB"


@pytest.fixture
def quick(tmp_path):
    options = dict(scale="quick", results=tmp_path / "results", n_jobs=1)
    return lambda study, dataset, **more: studies.reproduce(study, dataset, **options | more)


@pytest.fixture
def module(tmp_path):
    """Writes the module `mine` beside the card."""

    def write(text):
        (tmp_path / "mine.py").write_text(text)
        sys.modules.pop("mine", None)

    yield write
    sys.modules.pop("mine", None)
    sys.path[:] = [path for path in sys.path if path != str(tmp_path)]


def test_what_becomes_of_ids_dates_and_blanks(card):
    source = sources.resolve(card('hide = ["licence"]'))
    features = thesis.select(source, "paper").features
    assert set(features) == {"skill", "age", "<b>town$^$`", "children", "sex", "applied", "height"}
    assert (len(features), features.isna().any(axis=None)) == (400, False)
    assert sorted(features["applied"]) == list(range(400))
    said = " ".join(source.notes)
    assert all(words in said for words in ["'id', 'name'", "'country'", "'licence'", "'applied'"])


def test_the_second_redistribution_gets_what_tracks_the_group_in_two_values(card, quick):
    source = sources.resolve(card())
    assert "height" in redistribution.attributes(source)
    assert redistribution.coarse_rows(source, "paper").frame["height"].mean() == pytest.approx(
        0.5, abs=0.05
    )
    assert "protected+attributes" in set(
        quick("redistribution", card(), compute=False).protocol["strategy"]
    )


@pytest.mark.parametrize("name", ["bank-full", "acs-income"])
def test_what_is_declared_for_a_download_is_what_its_rows_would_give(name, outside):
    outside(datasets.CATALOGUE[name].download.name)
    source = sources.benchmark(name)
    assert source.features == tuple(source.rows().features)
    assert source.attributes == redistribution.attributes(replace(source, attributes=None))


def test_an_own_learners_baseline_is_that_of_a_plain_script(card, quick):
    row = quick("blind", card(), learners=[BAYES]).table.iloc[0]
    data = thesis.prepare(sources.resolve(card()), "quick")
    train, test = train_test_split(data.frame, test_size=0.2, random_state=0)
    decided = (
        GaussianNB()
        .fit(train.drop(columns="hired"), train["hired"])
        .predict(test.drop(columns="hired"))
    )
    expected = metrics.score(test["hired"], decided, test["sex"], privileged=1)
    assert (row["learner"], row[metrics.SCORES].tolist()) == (
        BAYES,
        pytest.approx(expected.tolist()),
    )


@pytest.mark.parametrize("change", ["file", "roles", "sample", "learner"])
def test_after_a_change_old_rows_are_kept_and_not_used(
    card, quick, module, change, capsys, tmp_path
):
    module("from sklearn.naive_bayes import GaussianNB as model\n")
    path, options = card(), dict(learners=["mine:model"])
    stored = len(quick("redistribution", path, **options).table)
    assert len(quick("redistribution", path, **options, compute=False).table) == stored > 0
    table = tmp_path / "people.csv"
    if change == "file":
        table.write_text(table.read_text().replace(",no,", ",yes,", 1))
    elif change == "learner":
        module("from sklearn.naive_bayes import BernoulliNB as model  # another\n")
    else:
        path.write_text(
            path.read_text().replace('"m"', '"f"' if change == "roles" else '"m"\nsample = 200')
        )
    assert quick("redistribution", path, **options, compute=False).table.empty
    assert f"{stored} rows of" in capsys.readouterr().err
    assert len(pd.read_csv(tmp_path / "results/redistribution/loans.csv")) == stored


def test_workers_find_a_learner_beside_the_card_and_its_rows_open_without_it(
    card, quick, module, tmp_path
):
    module("from sklearn.naive_bayes import GaussianNB as model\n")
    trained = quick("redistribution", card(), learners=["mine:model"], n_jobs=2)
    module("raise SystemExit('reading must run no code')")
    assert len(trained.table) > 0
    assert quick("redistribution", card(), compute=False).table.equals(trained.table)


def test_a_dataset_and_a_shipped_set_serve_too(data, quick, tmp_path):
    for dataset, file in [(data, "dataset.csv"), ("german", "german.csv")]:
        assert quick("redistribution", dataset, learners=["lr"]).of(learner="lr").complete
        assert (tmp_path / "results/redistribution" / file).exists()


def test_a_learner_without_weights_goes_without_the_repairs_that_need_them(card, quick):
    own = ["sklearn.neighbors:KNeighborsClassifier", BAYES]
    planned = quick("repair", card(), learners=own, compute=False)
    without, with_them = (set(planned.of(learner=name).protocol["method"]) for name in own)
    assert with_them - without == {"reweigh", "exponentiated"}


def test_a_stream_follows_order_by_and_its_learner_is_told_the_roles(card, quick, module):
    module(
        "from fairmut import stream\n"
        "def model(protected, privileged, nominal_attributes):\n"
        "    return stream.FAHT(**locals())\n"
    )
    shuffled = quick("streams", card(), learners=["mine:model"]).table
    ordered = quick("streams", card('order_by = "applied"'), learners=["mine:model", "faht"]).table
    assert (shuffled["curve"].nunique(), ordered["split"].isna().all()) == (2, True)
    assert ordered["accuracy"].nunique() == 1


@pytest.mark.parametrize(
    ("study", "learner", "said"),
    [("streams", BAYES, "river classifier"), ("blind", "nowhere:model", "Name a module")],
)
def test_a_learner_that_does_not_fit_the_study_is_refused(card, quick, study, learner, said):
    with pytest.raises(ValueError, match=said):
        quick(study, card(), learners=[learner])


def test_the_cost_is_said_before_the_first_fit(tmp_path, monkeypatch, run):
    def interrupted(*arguments, **options):
        raise KeyboardInterrupt

    monkeypatch.setattr(Workers, "run", interrupted)
    words = ["--dataset", "kdd", "--learner", "svc", "--results", tmp_path, "--jobs", 1]
    status, _, error = run("reproduce", "blind", *words)
    assert status == 130
    assert all(said in error for said in ["days in 1 process", "--scale quick", "sample ="])


@pytest.mark.parametrize(
    ("study", "dataset"),
    [
        ("blind", "adult"),
        ("blind", "compas"),
        ("guided", "adult"),
        ("repair", "compas"),
        ("streams", "kdd"),
        ("drift", "adult"),
    ],
)
def test_the_estimate_is_within_a_factor_of_3_of_the_stored_times(study, dataset):
    plan = Worklist.of(study, dataset, "paper", ROOT / "results", None)
    spent = plan.results().table.groupby("learner")["seconds"].mean()
    expected = costs.estimate(plan.jobs, plan.study.costs, pd.DataFrame(), Workers(plan.data))
    ratios = np.array(
        [seconds / count / spent[name] for name, (count, seconds) in expected.items()]
    )
    assert len(ratios) == len(spent)
    assert (abs(np.log(ratios)) < np.log(3)).all()
