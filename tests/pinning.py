"""Stores one of everything that a release stores, for tests/compatibility to open in later ones.

Run it once per release, with that release installed:

    python tests/pinning.py tests/fixtures/release-VERSION
"""

import contextlib
import hashlib
import json
import pickle
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from river import tree
from support import FLAGS, ROOT, output_of, people

from fairmut import stream

BIAS = "--fault label_bias --rate 0.9"
FOLDERS = {
    "audit": "audit --fault label_bias --fault lost_column --rate 0.5",
    "by": f"audit {BIAS} --by sex --by age --bands age=30,50 --aim town=Lyon",
    "test": f"audit {BIAS} --test test.csv --threshold 0.6 --limit 0.3 --tolerate 0.9",
    "compare": f"compare {BIAS} --repair reweigh",
}
"""The command that made each audit's folder. It runs beside the release's tables."""
MODELS = {
    "plain": "",
    "deployed": "--hide sex --threshold 0.6 --repair group_weights --by sex --by town",
    "coded": "--model boosting --categorical children --missing 2 --top 0.3",
}
"""The flags of each saved model."""
RECHECKS = {
    "splits": "gaps.csv --by age --by town",
    "test": "people.csv --test test.csv",
    "decisions": "gaps.csv --decisions skill --threshold 0",
}
"""The table and the flags of each filled-in sample."""
STUDIES = {"blind": "compas --learner lr", "streams": "adult --learner faht"}
PICKLED_AFTER = 700
"""Samples. By then CFSMOTE's situation test is at work, and the trees have tried to split."""


def run_into(folder, name):
    """Runs the command of one of the `FOLDERS`, and returns its JSON."""
    command, *words = FOLDERS[name].split()
    words += ["--jobs=1", "--json", "--out", folder]
    return json.loads(output_of(command, "people.csv", *FLAGS, *words))


def with_recheck(name, *words):
    """The JSON of the audit behind one of the `RECHECKS`."""
    words = [*RECHECKS[name].split(), *FLAGS, "--metric=eod", "--jobs=1", "--json", *words]
    return json.loads(output_of("audit", *words, "--fault=none"))


def reproduce(study, folder, *words):
    words = [*STUDIES[study].split(), "--scale=quick", "--jobs=1", "--results", folder, *words]
    return output_of("reproduce", study, "--dataset", *words)


def ids_digest(ids):
    return hashlib.sha256(" ".join(sorted(ids)).encode()).hexdigest()


def learners():
    roles = dict(protected="sex", privileged="m")
    return {
        "CFSMOTE": stream.CFSMOTE(tree.HoeffdingAdaptiveTreeClassifier(seed=0), **roles, seed=0),
        "CSMOTE": stream.CSMOTE(tree.HoeffdingAdaptiveTreeClassifier(seed=0), seed=0),
        "FAHT": stream.FAHT(**roles, favourable="yes"),
        "FABBOO": stream.FABBOO(**roles, favourable="yes", n_models=2),
        "recommended": stream.recommended(**roles, seed=0),
        "FairLogistic": stream.FairLogistic(**roles, favourable="yes"),
        "FairLogistic-spd": stream.FairLogistic(
            **roles, favourable="yes", metric="spd", tolerance=0.01, objective="accuracy"
        ),
    }


def follow(model, samples):
    """Test, then train. Returns each sample's chance of being hired."""
    chances = []
    for x, y in samples:
        chances.append(model.predict_proba_one(x).get("yes", 0))
        model.learn_one(x, y)
    return chances


def pin_tables():
    frame = people(300).frame
    frame.to_csv("people.csv", index=False)
    people(200, seed=1).frame.to_csv("test.csv", index=False)
    for place, name in enumerate(["hired", "sex", "town"]):
        frame = frame.assign(**{name: frame[name].mask(frame.index % 17 == place)})
    frame.to_csv("gaps.csv", index=False)


def pin_models():
    rows = pd.read_csv("test.csv")
    decided = {}
    for name, flags in MODELS.items():
        words = [*FLAGS, *flags.split(), "--fault=none", "--jobs=1", f"--save-model={name}.pkl"]
        output_of("audit", "people.csv", *words)
        decided[name] = pickle.loads(Path(f"{name}.pkl").read_bytes()).predict(rows)
    pd.DataFrame(decided).to_csv("decided.csv", index=False)


def pin_rechecks():
    """Every seventh label proves wrong."""
    for name in RECHECKS:
        with_recheck(name, "--recheck=120", f"--out=recheck-{name}")
        path = Path(f"recheck-{name}/recheck.csv")
        sample = pd.read_csv(path)
        tables = sample.get("set", pd.Series("training", sample.index)).map(
            {"training": RECHECKS[name].split()[0], "test": "test.csv"}
        )
        rows = zip(tables, sample["row"], strict=True)
        recorded = np.array([pd.read_csv(table)["hired"][row - 1] for table, row in rows])
        is_yes = (recorded == "yes") ^ (sample.index % 7 == 0)
        sample.assign(true_label=np.where(is_yes, "yes", "no")).to_csv(path, index=False)
        with_recheck(name, f"--rechecked={path}", f"--out=recheck-{name}")


def pin_results():
    for study in STUDIES:
        reproduce(study, "results")
    stored = {
        f"{path.parent.name}/{path.stem}": pd.read_csv(path, usecols=["id"], dtype=str)["id"]
        for path in sorted(ROOT.glob("results/*/*.csv"))
        if path.with_suffix(".json").exists()
    }
    lines = (f'"{name}": [{len(ids)}, "{ids_digest(ids)}"]' for name, ids in stored.items())
    Path("ids.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


def pin_learners():
    samples = list(stream.samples(people(1000)))
    for name, model in learners().items():
        follow(model, samples[:PICKLED_AFTER])
        mid_stream = pickle.dumps(model)
        rest = samples[PICKLED_AFTER:]
        Path(f"{name}.pickle").write_bytes(pickle.dumps((mid_stream, rest, follow(model, rest))))


def pin(folder):
    folder.mkdir(parents=True)
    with contextlib.chdir(folder):
        pin_tables()
        for name in FOLDERS:
            run_into(name, name)
        pin_models()
        pin_rechecks()
        pin_results()
        pin_learners()
    for bulky in [*folder.rglob("*.lock"), *folder.rglob("report.html")]:
        bulky.unlink()


if __name__ == "__main__":
    pin(Path(sys.argv[1]))
