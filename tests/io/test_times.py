"""`order_by` takes what can be read in one way only, whichever row comes first."""

import numpy as np
import pandas as pd
import pytest

from fairmut.data.times import order_of

DAYS = pd.Series(pd.date_range("2018-05-01", periods=1200))
MONTHS = pd.Series(pd.date_range("2018-05-01", periods=40, freq="MS"))


def written(times, form):
    return times.dt.strftime(form).astype("category")


def packed(times, form):
    return pd.to_numeric(times.dt.strftime(form))


DAY_FORMS = [
    *["%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%b-%Y", "%d%b%Y", "%Y%m%d"],
    *["%B %d, %Y", "%A, %d %B %Y", "%m/%d/%y", "%m/%d/%Y %I:%M %p", "%Y-%m-%dT%H:%M:%SZ"],
]
IN_ORDER = {
    **{form: written(DAYS, form) for form in DAY_FORMS},
    **{form: written(MONTHS, form) for form in ["%Y-%m", "%b %Y", "%m/%Y"]},
    **{f"number {form}": packed(MONTHS, form) for form in ["%Y%m%d", "%Y%m", "%Y.%m"]},
    "dates": DAYS,
    "time zone": DAYS.dt.tz_localize("Europe/Paris"),
    "hours": pd.Series(["13/01/2024 11:00 AM", "13/01/2024 1:00 PM", "14/01/2024"]),
    "two readings, one order": pd.Series(["01/02/2024", "01/03/2024", "01/04/2024"]),
    "counter": pd.Series(range(1, 200_000, 7)),
    "counter from 10101": pd.Series(range(10101, 10131)),
    "years": pd.Series(range(1990, 2025)),
    "fractions of years": pd.Series(np.arange(2000, 2020, 0.25)),
    "Unix time": pd.Series(1_525_000_000 + 86_400 * np.arange(1200)),
    "Unix milliseconds": pd.Series(1_525_000_000_000 + 86_400_000 * np.arange(1200)),
    "Excel's days": pd.Series(range(40_000, 45_000, 3)),
}
REFUSED = {
    **{form: written(DAYS, form) for form in ["%y-%m-%d", "%d/%m/%y", "%d%m%Y"]},
    **{f"number {form}": packed(DAYS, form) for form in ["%d%m%Y", "%m%d%Y", "%d%m%y", "%m%Y"]},
    **{f"number {form}": packed(DAYS, form) for form in ["%m.%Y", "%d.%m", "%d%m%Y%H%M"]},
    "day or month first": pd.Series(["01/02/2024", "02/01/2024"]),
    "day first and month first": pd.Series(["13/02/2024", "02/14/2024"]),
    "two centuries": pd.Series(["13/02/65", "13/02/75"]),
    "two numbers": pd.Series([31122024, 1012025]),
    "a typing error": pd.concat([packed(DAYS, "%d%m%Y"), pd.Series([99999999])]),
    "no zeros": pd.Series([112024, 2552024, 31122023]),
    "months without zeros": pd.Series([2024.8, 2024.9, 2024.11]),
}


@pytest.mark.parametrize("way", IN_ORDER)
def test_one_reading_gives_the_order_in_time(way):
    column = IN_ORDER[way]
    for rows in (np.arange(len(column)), np.random.default_rng(0).permutation(len(column))):
        assert np.argsort(order_of(column.iloc[rows])).tolist() == np.argsort(rows).tolist()


@pytest.mark.parametrize("way", REFUSED)
def test_the_rest_is_refused(way):
    for column in (REFUSED[way], REFUSED[way].iloc[::-1]):
        with pytest.raises(ValueError, match="dates as 2024-12-31"):
            order_of(column)


def test_each_time_is_read_on_its_own_and_may_be_far_away():
    times = pd.Series(["2024-01-01T10:00+09:00", "2024-01-01T05:00", "1500-01-01", "9999-12-31"])
    assert np.argsort(order_of(times)).tolist() == [2, 0, 1, 3]
