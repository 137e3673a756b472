"""If a true gap is clearly beyond the limit, the command doesn't exit with 0. A longer run."""

import pytest
import spoiled


@pytest.mark.trains
@pytest.mark.parametrize("first", range(100, 160, 20))
def test_no_spoiled_table_buys_a_pass(first):
    counts, faults = spoiled.outcomes(range(first, first + 20))
    assert not faults
    assert counts["passed"] and counts["stopped"]
