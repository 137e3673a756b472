"""If a true gap is clearly beyond the limit, the command doesn't exit with 0."""

import pytest
import spoiled


@pytest.mark.parametrize("first", [0, 12])
def test_no_spoiled_table_buys_a_pass(first):
    counts, faults = spoiled.outcomes(range(first, first + 12))
    assert not faults
    assert counts["passed"] and counts["stopped"]
