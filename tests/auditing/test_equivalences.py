"""One thing said in two ways gives one audit, whatever the other options are.

Each equivalence is stated once, and runs over combinations of the options. A new option joins
`OPTIONS`. On a given test set the logistic regression is the same for every seed, so most
equivalences are exact. The others get the room that a new seed takes.
"""

import json
import pickle
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from support import PLAIN_ROLES, output_of, plain, spd, true_spd

from fairmut import Dataset, audit, models, read
from fairmut.auditing import stages
from fairmut.repair import registry

OPTIONS = dict(
    metric=st.sampled_from(["eod", "equalized_odds", "disparate_impact", "ppv_difference"]),
    by=st.sampled_from([["code"], ["g", "code"], ["age"]]),
    hide=st.sampled_from([["g"], ["code", "age"]]),
    weights=st.just("w"),
    repair=st.just("reweigh"),
    threshold=st.just(0.6),
    top=st.just(0.3),
    limit=st.just(0.3),
    min_ratio=st.just(0.5),
    min_rows=st.just(100),
)
options = st.fixed_dictionaries({}, optional=OPTIONS).map(
    lambda chosen: {k: v for k, v in chosen.items() if k != "top" or "threshold" not in chosen}
)
EVERYTHING = dict(
    by=["age"], hide=["code", "age"], weights="w", repair="reweigh", top=0.3, min_ratio=0.5
)
a_few = settings(max_examples=4)


@pytest.fixture(autouse=True, scope="module")
def two_repeats():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(stages, "REPEATS", 2)
        yield


def table(rows, seed):
    frame, rng = plain(rows, seed), np.random.default_rng(seed + 10)
    heavy = (frame["g"] == 0) & (frame["y"] == 0) & (frame["z"] > -0.5)
    code = rng.choice([3, 5, 8], rows, p=[0.5, 0.3, 0.2])
    return frame.assign(code=code, age=rng.integers(18, 80, rows), w=np.where(heavy, 2, 1))


FRAMES = table(900, 0), table(900, 1)


def audited(frames=FRAMES, model="logistic", roles=PLAIN_ROLES, **chosen):
    if "weights" not in chosen:
        frames = [frame.drop(columns="w") for frame in frames]
    train, test = (Dataset(frame, **roles) for frame in frames)
    chosen = dict(faults=[], categorical=["code"]) | chosen
    return audit(train, model, test=test, **chosen).to_dict()


def assert_alike(first, second, *, room=1e-9):
    """Groups may have other names, and come in another order."""
    scores = [
        [own["baseline"]["scores"][name]["estimate"] for name in ("accuracy", "spd", "eod")]
        for own in (first, second)
    ]
    assert scores[0] == pytest.approx(scores[1], abs=room)
    if room < 1e-6:
        gaps = [
            np.sort(pd.DataFrame(own["gaps"])[["estimate", "low", "high"]].astype(float), axis=0)
            for own in (first, second)
        ]
        np.testing.assert_allclose(*gaps, atol=1e-6)
        assert [first[key] for key in ("passed", "proven")] == [
            second[key] for key in ("passed", "proven")
        ]


@a_few
@example(EVERYTHING, list("wyg") + ["age", "z", "code", "x"], True)
@given(options, st.permutations(list(FRAMES[0])), st.booleans())
def test_the_order_of_columns(chosen, order, is_trained):
    model = "logistic"
    if is_trained:
        by_place = make_pipeline(
            make_column_transformer(("passthrough", [0])), LogisticRegression()
        )
        model = by_place.fit(FRAMES[0][["x", "z"]], FRAMES[0]["y"])
    reordered = FRAMES[0][order], FRAMES[1][order[::-1]]
    assert_alike(audited(model=model, **chosen), audited(reordered, model, **chosen))


SPELLINGS = [("no", "yes"), ("z", "a"), (True, False), (2.0, 1.0), (-1, 1)]


@a_few
@example(EVERYTHING, ("z", "a"), (True, False), str)
@given(
    options,
    st.sampled_from(SPELLINGS),
    st.sampled_from(SPELLINGS),
    st.sampled_from([str, float, "category"]),
)
def test_the_spelling_or_type_of_labels_groups_and_codes(chosen, labels, groups, kind):
    respelt = [
        own.assign(
            y=np.take(labels, own["y"]),
            g=np.take(groups, own["g"]),
            code=(10 - own["code"]).astype(kind),
        )
        for own in FRAMES
    ]
    roles = PLAIN_ROLES | dict(favourable=labels[1], privileged=groups[1])
    chosen = chosen | dict(categorical=["code", "g"])  # or a number would be scaled, and text not
    assert_alike(audited(**chosen), audited(respelt, roles=roles, **chosen))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("repair", [None, *registry.METHODS])
@settings(max_examples=2)
@given(chosen=options.filter(lambda chosen: chosen.get("metric") != "ppv_difference"))
def test_a_weight_of_two_against_the_row_given_twice(repair, chosen):
    chosen = chosen | dict(repair=repair, weights="w")
    twice = [frame.loc[frame.index.repeat(frame["w"])].assign(w=1) for frame in FRAMES]
    # Tuning draws its folds by row, and so differs as it does with a new seed.
    assert_alike(
        audited(**chosen),
        audited(twice, **chosen),
        room=0.05 if "weights" in str(repair) else 0.015,
    )


@a_few
@example(EVERYTHING, "logistic", 1e-6)
@example({}, "boosting", 1e-6)
@given(options, st.sampled_from(["logistic", "svc"]), st.sampled_from([1e-4, 1e5]))
def test_the_scale_of_all_weights_for_our_models(chosen, model, factor):
    chosen = chosen | dict(weights="w")
    if not hasattr(models.NAMED[model], "predict_proba"):
        chosen.pop("threshold", None)
    scaled = [frame.assign(w=factor * frame["w"]) for frame in FRAMES]
    assert_alike(audited(model=model, **chosen), audited(scaled, model, **chosen))


@a_few
@example(EVERYTHING)
@given(options)
def test_a_generator_against_a_list(chosen):
    chosen = chosen | dict(categorical=["code"], faults=[])
    once = {
        name: iter(value) if isinstance(value, list) else value for name, value in chosen.items()
    }
    assert audited(**chosen) == audited(**once)


@settings(max_examples=2)
@example(EVERYTHING)
@given(options)
def test_the_number_of_processes(chosen):
    assert audited(**chosen) == audited(**chosen, n_jobs=2)


WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "tsv": lambda frame, path: frame.to_csv(path, index=False, sep="\t", decimal=","),
    "parquet": pd.DataFrame.to_parquet,
    "json": lambda frame, path: frame.to_json(path, orient="records"),
    "dta": lambda frame, path: frame.to_stata(path, write_index=False),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
}


@settings(max_examples=6)
@example(EVERYTHING, "csv", "parquet")
@given(options, st.sampled_from(list(WRITERS)), st.sampled_from(list(WRITERS)))
def test_the_file_format_and_a_card_against_flags_against_python(chosen, train_format, test_format):
    chosen = chosen | dict(categorical=["code"])
    with TemporaryDirectory() as folder:
        train, test = Path(folder, f"a.{train_format}"), Path(folder, f"b.{test_format}")
        for frame, path in zip(FRAMES, (train, test), strict=True):
            WRITERS[path.suffix[1:]](
                frame if "weights" in chosen else frame.drop(columns="w"), path
            )
        on_the_card = PLAIN_ROLES | {key: chosen.get(key, []) for key in ("hide", "categorical")}
        card = Path(folder, "a.toml")
        lines = (
            f"{key} = {json.dumps(value)}"
            for key, value in (on_the_card | dict(file=train.name)).items()
        )
        card.write_text("\n".join(lines))
        rest = {name: value for name, value in chosen.items() if name not in on_the_card}

        def by_command(file, keywords):
            flags = [
                f"--{name.replace('_', '-')}={own}"
                for name, value in keywords.items()
                for own in np.ravel(value)
            ]
            words = ["--test", test, "--fault=none", "--jobs=1", "--json"]
            return json.loads(output_of("audit", file, *flags, *words))

        expected = audited(**chosen)
        assert_alike(expected, by_command(train, PLAIN_ROLES | chosen))
        assert_alike(expected, by_command(card, rest))
        from_python = audit(read(card), faults=[], test=read(test, **PLAIN_ROLES), **rest)
        assert_alike(expected, from_python.to_dict())


@a_few
@example(EVERYTHING)
@example(EVERYTHING | dict(repair="group_weights", by=["g", "code"], hide=["g"]))
@given(options)
@pytest.mark.filterwarnings("ignore")
def test_the_final_models_decisions_against_the_audits_gap(chosen):
    frames = [frame if "weights" in chosen else frame.drop(columns="w") for frame in FRAMES]
    train, test = (Dataset(frame, **PLAIN_ROLES) for frame in frames)
    result = audit(train, test=test, faults=[], categorical=["code"], **chosen)
    decided = pickle.loads(pickle.dumps(result.final_model())).predict(test.frame)
    assert true_spd(decided, test.frame, test.frame.get("w")) == pytest.approx(spd(result))


@a_few
@example(EVERYTHING | dict(metric="eod", limit=0.1), None)
@example(dict(metric="equalized_odds", limit=0.3, by=["code"], min_rows=100), "relabel")
@given(options, st.sampled_from([None, "relabel"]))
def test_every_label_rechecked_against_a_table_that_has_the_true_ones(chosen, repair):
    """Without the repair, the training labels are right in both, or the models would differ."""
    biased = [own.assign(y=own["y"].mask((own["g"] == 0) & (own["z"] > 0), 0)) for own in FRAMES]
    truth = pd.concat({"training": FRAMES[0]["y"], "test": FRAMES[1]["y"]})
    given_frames = biased if repair else [FRAMES[0], biased[1]]
    found = audited(given_frames, rechecked=truth, **chosen | dict(repair=repair))
    # A repair that changes nothing, so that both are trained by the same solver.
    expected = audited(**chosen | dict(repair=repair and (lambda train: train)))
    assert_alike(found | {"baseline": found["true_scores"]}, expected, room=1e-5)
    assert [gap["estimate"] for gap in found["gaps"]] == pytest.approx(
        [gap["estimate"] for gap in expected["gaps"]]
    )
    assert found["tipping_point"] == pytest.approx(expected["tipping_point"])


@a_few
@example(EVERYTHING)
@given(options)
def test_a_models_recorded_decisions_against_its_audit(chosen):
    frames = [frame if "weights" in chosen else frame.drop(columns="w") for frame in FRAMES]
    train, test = (Dataset(frame, **PLAIN_ROLES) for frame in frames)
    chosen = chosen | dict(categorical=["code"])
    result = audit(train, test=test, faults=[], **chosen)
    with warnings.catch_warnings(action="ignore"):
        decided = Dataset(
            frames[1].assign(d=result.final_model().predict(frames[1])), **PLAIN_ROLES
        )
    rest = {k: v for k, v in chosen.items() if k not in ("hide", "repair", "threshold", "top")}
    recorded = audit(decided, decisions="d", accepted=1, **rest)
    pd.testing.assert_series_equal(recorded.baseline["estimate"], result.baseline["estimate"])
