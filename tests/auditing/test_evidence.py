"""Is the flaw there? What can be counted."""

import numpy as np
import pandas as pd
from support import people

from fairmut import audit
from fairmut.checks import evidence, screening


def found_in(data):
    screened = screening.screen(data, hidden=(), keep=())
    return evidence.table(data, screened.set_aside)


def flawed():
    data, rng = people(2000), np.random.default_rng(1)
    frame = data.frame.assign(
        age=data.frame["age"].mask(~data.is_privileged & (rng.random(2000) < 0.4)),
        club=np.where(data.is_privileged == (rng.random(2000) < 0.97), "golf", "tennis"),
    )
    return data.with_frame(pd.concat([frame, frame.head(400)], ignore_index=True))


def test_planted_flaws_are_found_at_their_size_and_stand_in_the_report():
    result = audit(flawed(), faults=["missing_values", "proxy"], rates=[0.1], margin=0.2)
    found = result.evidence.set_index("fault")
    planted = {"missing_values": 0.4, "duplicated_rows": 400 / 2400, "proxy": 0.97}
    assert list(found.index) == list(planted)
    for fault, size in planted.items():
        assert found.at[fault, "low"] < size < found.at[fault, "high"] < size + 0.1
    assert found.loc["missing_values", ["column", "group"]].tolist() == ["age", "sex=f"]
    assert "'club' alone tells" in " ".join(str(result).split())
    assert result._repr_html_().count("Found:") == 2


def test_clean_data_has_no_evidence_in_at_least_95_of_100_samples():
    assert sum(found_in(people(300, seed)).empty for seed in range(100)) >= 95
