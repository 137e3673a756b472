import numpy as np
import pytest
from river import tree
from support import people

from fairmut import audit, stream
from fairmut import operators as op

DATA = people(600)
BLANK, FLIP = op.MissingValues("age", rate=0.2), op.LabelFlip(rate=0.2)


def older(data, seed):
    data.frame["age"] += 1  # in place, as a careless function does
    return data


@pytest.mark.parametrize("seed", range(5))
def test_each_step_draws_its_own_rows_and_the_first_those_that_it_would_alone(seed):
    mutant = (BLANK | FLIP)(DATA, seed=seed)
    assert mutant.frame["age"].equals(BLANK(DATA, seed=seed).frame["age"])
    flipped = np.flatnonzero(mutant.is_favourable != DATA.is_favourable)
    assert len(flipped) == 120
    assert len(np.intersect1d(flipped, BLANK.rows(DATA, seed=seed))) < 45  # 24 by chance
    assert mutant.frame.equals((BLANK | FLIP)(DATA, seed=seed).frame)


def test_brackets_dont_matter_and_a_function_is_a_step():
    before = DATA.frame.copy()
    assert (BLANK | FLIP) | older == BLANK | (FLIP | older)
    assert (older | FLIP)(DATA).frame["age"].equals(before["age"] + 1)
    assert DATA.frame.equals(before)
    with pytest.raises(TypeError):
        FLIP | "label_bias"


def test_the_test_rows_get_every_steps_columns():
    chain = op.Proxy(rate=0.5) | op.DropColumn("age")
    assert list(chain.on_test(DATA).frame) == list(chain(DATA).frame)
    assert chain.rate == 0.5


def test_an_audit_varies_the_rate_of_each_step_and_aims_each():
    bias = op.LabelFlip(rate=0.9, group="unprivileged", label="favourable")
    options = dict(rates=[0.5], aim={"town": "Lyon"}, margin=0.001)
    result = audit(DATA, faults=[op.ShuffleRows(rate=0.1) | bias, bias], **options)
    both, alone = result.table.itertuples()
    assert (both.fault, both.rate) == ("ShuffleRows | LabelFlip", 0.5)
    assert both.rows - alone.rows == pytest.approx(210, abs=4)  # half of the training rows


def test_a_stream_takes_a_chain():
    model = stream.CSMOTE(tree.HoeffdingTreeClassifier())
    stream.evaluate(model, DATA, operator=op.DropRows(rate=0.5) | op.DuplicateRows(rate=0.1))
    assert model.n_seen == 330
