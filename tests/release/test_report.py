"""The audit's report in Chromium: on paper, on a phone, and in the dark."""

import io

import pytest
from pypdf import PdfReader
from support import people

from fairmut import audit, compare

MARGINS_MM, PIXELS_PER_MM = 30, 96 / 25.4
BEYOND = """width => [...document.querySelectorAll('td, p, svg')]
    .filter(cell => cell.getBoundingClientRect().right > width).length"""


@pytest.fixture(scope="module")
def audited(tmp_path_factory):
    data, folder = people(1500), tmp_path_factory.mktemp("reports")
    long_name = "the_town_in_which_the_applicant_was_living_at_the_time"
    data = data.with_frame(data.frame.rename(columns={"town": long_name}))
    options = dict(faults=["label_bias", "proxy"], rates=[0.5], by=["sex", long_name], limit=0.1)
    gate = dict(faults=[], limit=0.1)
    compare(data, {"line": "logistic"}, repair="reweigh", **gate, out=folder / "comparison")
    return audit(data, **options, out=folder / "audit"), folder


@pytest.fixture
def opened(browser, audited):
    page = browser.new_page()

    def report(name="audit", width=1280, **media):
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(**media)
        page.goto((audited[1] / name / "report.html").as_uri())
        return page

    yield report
    page.close()


@pytest.mark.parametrize(("paper", "width_mm"), [("A4", 210), ("Letter", 215)])
def test_it_prints_whole(opened, audited, paper, width_mm):
    width = int((width_mm - MARGINS_MM) * PIXELS_PER_MM)
    page = opened(width=width, media="print")
    assert page.evaluate(BEYOND, width) == 0
    printed = PdfReader(io.BytesIO(page.pdf(format=paper)))
    text = " ".join(sheet.extract_text() for sheet in printed.pages)
    for row in audited[0].groups.itertuples():
        assert f"{row.selected:.1%}" in text
        assert f"{row.accuracy:.1%}" in text
    assert "Repeats" in text  # the table that is folded on a screen


@pytest.mark.parametrize("name", ["audit", "comparison"])
def test_nothing_is_off_the_screen_of_a_phone(opened, name):
    page = opened(name, width=360)
    assert page.evaluate(BEYOND, 360) == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_it_follows_the_dark_mode(opened):
    def brightness(scheme):
        page = opened(color_scheme=scheme)
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
        return int(colour[4:].split(",")[0])

    assert brightness("dark") < 50 < 200 < brightness("light")


def test_it_opens_with_what_the_terminal_says(opened, audited):
    result, text = audited[0], " ".join(opened().inner_text("body").split())
    for paragraph in result.to_dict()["summary"]:
        assert paragraph in text
        assert "".join(paragraph.split()) in "".join(str(result).split())
    assert result.settings["date"] in text
    assert "complian" not in text.lower()


@pytest.mark.parametrize("name", ["audit", "comparison"])
def test_a_picture_is_on_the_first_screen_of_a_phone_and_follows_the_dark_mode(opened, name):
    def ink(scheme):
        page = opened(name, width=360, color_scheme=scheme)
        assert page.locator(".mark").first.bounding_box()["y"] < 800
        return page.evaluate("getComputedStyle(document.querySelector('.band')).fill")

    assert int(ink("dark")[4:].split(",")[0]) < 60 < 200 < int(ink("light")[4:].split(",")[0])
