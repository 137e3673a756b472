"""The built book, read from file:// in Chromium, on a phone and on a laptop."""

import code
import doctest
import functools
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
import pandas as pd
import papermill
import pytest
import yaml
from bs4 import BeautifulSoup
from fairlearn.metrics import MetricFrame, selection_rate, true_positive_rate
from playwright.sync_api import expect
from support import ROOT, public_objects

from compendium.analysis import playground

HTML = ROOT / "_build/html"
PAGES = re.findall(r"(?:file|root): (\S+)", (ROOT / "_toc.yml").read_text())
TOC = yaml.safe_load((ROOT / "_toc.yml").read_text())
CHAPTERS = [
    TOC["root"],
    *(chapter["file"] for part in TOC["parts"] for chapter in part["chapters"]),
]
LAPTOP = 1280 - 15
"""What a window of 1,280 pixels leaves beside a scroll bar, which this browser doesn't draw."""
LINES_TOO_LONG = """[...document.querySelectorAll('article pre')].flatMap(block => {
    block.closest('details')?.setAttribute('open', '');
    block.style.whiteSpace = 'pre';
    if (block.scrollWidth <= block.clientWidth) return [];
    return block.textContent.split('\\n').sort((a, b) => b.length - a.length)[0];
})"""
"""The longest line of each block of code or output that would wrap or be cut off."""
CLIPPED = (
    "[...document.querySelectorAll('.scroll')].filter(t => t.scrollWidth > t.clientWidth).length"
)


@functools.cache
def anchors_of(path):
    return set(re.findall(r'\bid="([^"]*)"', path.read_text()))


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_whole_and_offline(browser, name):
    page, faults = browser.new_page(viewport={"width": 390, "height": 800}), []
    page.route(re.compile("^https?:"), lambda route: route.abort())
    page.on("requestfailed", lambda request: faults.append(request.url))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.goto((HTML / f"{name}.html").as_uri())
    if page.locator(".math").count():
        page.wait_for_selector("mjx-container")

    assert page.evaluate("[...document.images].filter(i => !i.naturalWidth || !i.alt).length") == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.evaluate(CLIPPED) == 0
    assert page.locator(".stderr, mjx-merror").count() == 0
    assert not re.search(r"\bnan\b", page.inner_text("article.bd-article"))
    for link in map(urlsplit, set(page.evaluate("[...document.links].map(a => a.href)"))):
        if link.scheme == "file":
            target = Path(unquote(link.path))
            assert target.exists()
            assert not link.fragment or unquote(link.fragment) in anchors_of(target)

    page.set_viewport_size({"width": LAPTOP, "height": 800})
    page.wait_for_function("document.getAnimations().length == 0")  # the sidebars slide in
    assert page.evaluate(LINES_TOO_LONG) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= LAPTOP
    assert faults == []
    page.close()


def test_the_book_is_short():
    assert sum(name.startswith("generated/") for name in PAGES) <= 52


@pytest.mark.parametrize("name", [name for name in CHAPTERS if name.startswith("generated/")])
def test_a_chapter_has_a_figure(name):
    page = BeautifulSoup((HTML / f"{name}.html").read_text(encoding="utf-8"), "html.parser")
    assert page.select("article.bd-article :is(figure > img, svg[role=img])")


@pytest.fixture
def visit(browser):
    pages = []

    def opened(name, width=1280, query="", **options):
        pages.append(browser.new_page(viewport={"width": width, "height": 800}, **options))
        pages[-1].goto((HTML / f"{name}.html").as_uri() + query)
        return pages[-1]

    yield opened
    for page in pages:
        page.close()


def download(page, link):
    with page.expect_download() as started:
        link.click()
    return started.value.path()


def test_a_line_as_long_as_ruff_allows_fits_a_laptop_and_a_much_longer_one_is_noticed(visit):
    page = visit("generated/primer", width=LAPTOP)
    for length, found in [(100, []), (110, ["x" * 110])]:
        page.locator("article pre").first.evaluate("(e, s) => e.textContent = s", "x" * length)
        assert page.evaluate(LINES_TOO_LONG) == found


def shown_by_the_figure(page):
    """For each row of its table: the women's rate, the men's and the gap, all in percent."""
    rows = page.locator(".playground [data-among]").all()
    cells = [text for row in rows for text in row.locator("td").all_inner_texts()]
    return [int(re.match(r"[+-]?\d+", text.replace("−", "-"))[0]) for text in cells]


def expected_of_the_figure(threshold, rate, victims):
    """The same by fairlearn, to within the rounding."""
    people = playground.retrained(playground.borrowers(), rate, victims)
    numbers = []
    for metric, labels in [
        (selection_rate, "repaid"),
        (true_positive_rate, "recorded"),
        (true_positive_rate, "repaid"),
    ]:
        rates = MetricFrame(
            metrics=metric,
            y_true=people[labels],
            y_pred=(people["score"] >= threshold).astype(int),
            sensitive_features=people["sex"],
        ).by_group
        numbers += [rates["woman"], rates["man"], rates["woman"] - rates["man"]]
    return pytest.approx([100 * number for number in numbers], abs=0.501)


@pytest.mark.parametrize("victims", playground.VICTIMS)
def test_the_primers_figure_counts_as_fairlearn_does_and_draws_what_it_counts(visit, victims):
    page = visit("generated/primer", reduced_motion="reduce")
    page.locator(f".playground [value={victims}]").check()
    for threshold, rate in [(50, 0), (20, 0), (50, 30), (0, 2), (30, 20), (85, 40), (100, 14)]:
        page.get_by_role("slider", name="Threshold").fill(str(threshold))
        page.get_by_role("slider", name="Label bias").fill(str(rate))
        shown = shown_by_the_figure(page)
        assert shown == expected_of_the_figure(threshold, rate, victims)

        assert page.locator("circle.wronged[data-sex=woman]").count() == 50 * rate // 100
        line = page.locator(".playground rect.accepted").evaluate(
            "e => e.getBoundingClientRect().x"
        )
        for sex, accepted in zip(["woman", "man"], shown, strict=False):
            dots = page.locator(f"circle[data-sex={sex}]")
            places = dots.evaluate_all("all => all.map(e => e.getBoundingClientRect().x)")
            assert sum(place > line for place in places) == accepted


def test_the_primers_figure_follows_the_keyboard_and_the_mouse(visit):
    page = visit("generated/primer")
    page.get_by_role("slider", name="Threshold").focus()
    for key in ["ArrowLeft", "Tab", "End", "ArrowLeft", "Tab", "ArrowRight"]:
        page.keyboard.press(key)
    assert shown_by_the_figure(page) == expected_of_the_figure(45, 38, "random")

    page.locator(".playground .threshold rect").hover()
    page.mouse.down()
    page.locator(".playground .tick", has_text="75").hover()
    assert shown_by_the_figure(page) == expected_of_the_figure(75, 38, "random")


def test_the_primers_figure_fits_one_screen_of_a_phone_and_follows_a_finger(visit):
    page = visit("generated/primer", width=375, has_touch=True, is_mobile=True)
    assert page.locator(".playground .board").bounding_box()["height"] < 640
    page.locator(".playground .tick", has_text="75").tap()
    assert shown_by_the_figure(page) == expected_of_the_figure(75, 0, "lowest")

    box = page.locator(".playground .tick", has_text="25").bounding_box()
    goal = box["x"] + box["width"] / 2
    touch = page.context.new_cdp_session(page)  # Playwright itself can only tap
    for kind, x in [("touchStart", goal + 100), ("touchMove", goal + 50), ("touchMove", goal)]:
        points = [{"x": x, "y": box["y"]}]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    expect(page.get_by_role("slider", name="Threshold")).to_have_value("25")


@pytest.mark.parametrize("start", ["svg", "[name=threshold]", "[name=bias]"])
def test_a_scroll_that_starts_on_the_primers_figure_moves_no_slider(visit, start):
    page = visit("generated/primer", width=375, has_touch=True, is_mobile=True)
    target = page.locator(f".playground {start}")
    target.evaluate("e => e.scrollIntoView({block: 'center', behavior: 'instant'})")
    before, top, box = shown_by_the_figure(page), page.evaluate("scrollY"), target.bounding_box()
    x, y = box["x"] + 0.8 * box["width"], box["y"] + box["height"] / 2
    touch = page.context.new_cdp_session(page)
    for step, kind in enumerate(["touchStart", *["touchMove"] * 20]):
        points = [{"x": x + step / 2, "y": y - 6 * step}]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    page.wait_for_function(f"scrollY > {top}")
    assert shown_by_the_figure(page) == before


def test_the_scoreboard_narrows_to_the_rows_of_its_csv(visit):
    page = visit("generated/scoreboard")
    numbers = pd.read_csv(download(page, page.locator(".filtered a.csv"))).rename(columns=str.lower)
    rows = page.locator(".filtered tbody tr:visible")
    assert rows.count() == len(numbers)
    choices = {"Paper": "Thesis", "Data set": "Bank", "Verdict": "not reproduced"}
    for menu, choice in choices.items():
        page.get_by_label(menu, exact=True).select_option(choice)
        numbers = numbers[numbers[menu.lower()] == choice]
    assert len(numbers) > 0
    assert rows.locator("td:last-child a").all_inner_texts() == numbers["cause"].tolist()
    counted = {f"{count} × {cause}" for cause, count in numbers["cause"].value_counts().items()}
    assert set(page.locator(".causes li").all_inner_texts()) == counted
    assert page.evaluate(CLIPPED) == 0
    assert page.locator(".filtered .stacked").count() == 0


@pytest.mark.parametrize("width", [375, 1280])
def test_the_scoreboards_filters_are_on_its_first_screen(visit, width):
    expect(visit("generated/scoreboard", width).locator(".filters")).to_be_in_viewport(ratio=1)


def test_the_scoreboards_filters_live_in_the_address_and_survive_back(visit):
    page = visit("generated/scoreboard", query="?verdict=not+reproduced&paper=no+such+paper")
    menu = page.get_by_label("Data set", exact=True)
    rows = page.locator(".filtered tbody tr:visible")

    def shows_the_misses_of(dataset):
        expect(menu).to_have_value(dataset)
        expect(page.get_by_label("Paper", exact=True)).to_have_value("")
        assert set(rows.locator("th:nth-child(2)").all_inner_texts()) == {dataset}
        assert set(rows.locator("[data-label=Verdict]").all_inner_texts()) == {"not reproduced"}

    menu.select_option("Bank")
    assert "data-set=Bank" in page.url
    page.locator(".bd-sidebar-primary").get_by_role("link", name="Glossary").click()
    page.wait_for_url("**/glossary.html")
    page.go_back()
    shows_the_misses_of("Bank")
    page.reload()
    shows_the_misses_of("Bank")

    cause = rows.locator("a").first
    cause.click()
    expect(page.locator(":target")).to_have_text(cause.inner_text())
    expect(page.locator(":target")).to_be_in_viewport()
    menu.select_option("Adult")
    shows_the_misses_of("Adult")
    page.go_back()
    shows_the_misses_of("Bank")


def test_a_table_is_refitted_when_the_sidebar_takes_its_room(visit):
    page = visit("generated/primer", width=1200)
    table, toggle = page.locator(".scroll").first, page.locator(".primary-toggle:visible").first
    # Make the table a little too wide for the page with its sidebar, until it is set tighter.
    width = table.evaluate("e => e.clientWidth") + 20
    page.add_style_tag(content=f".scroll:not(.tight) table {{ min-width: {width}px }}")
    for layout in ["scroll", "scroll tight", "scroll"]:
        toggle.click()
        page.wait_for_function("document.getAnimations().length == 0")
        expect(table).to_have_class(layout)
        page.wait_for_function(f"{CLIPPED} == 0")


def test_a_downloaded_notebook_runs_and_the_scores_are_the_stored_ones(visit, tmp_path):
    page = visit("generated/rq2_redistribution-bank")
    scores = download(page, page.get_by_text("its stored scores as CSV"))
    assert scores.read_bytes() == (ROOT / "results/redistribution/bank.csv").read_bytes()
    notebook = nbformat.read(download(page, page.locator("a.download", has_text="Its notebook")), 4)
    done = papermill.execute_notebook(notebook, None, cwd=tmp_path, progress_bar=False)
    assert re.search(r"\*\*([1-9][\d,]*) of \1\*\* runs", nbformat.writes(done))
    assert any('dataset = "bank"' in cell.source for cell in notebook.cells)


def search(visit, words):
    """The page of results, and the path of each result in order."""
    page = visit("search", query=f"?q={words}")
    page.wait_for_selector("text=Search finished")
    return page, page.locator("ul.search a").evaluate_all("all => all.map(a => a.pathname)")


@pytest.mark.parametrize(
    ("words", "wanted"),
    [
        ("CFSMOTE", "how_cfsmote_works"),
        ("demographic parity", "glossary"),
        ("equal opportunity", "glossary"),
        ("best stream learner", "fairlogistic"),
        ("FairLogistic", "fairlogistic"),
        ("GroupThresholds", "fairlogistic"),
        ("LabelFlip", "api"),
    ],
)
def test_search_puts_the_right_page_first_or_second(visit, words, wanted):
    _, links = search(visit, words)
    assert wanted in [Path(link).stem for link in links[:2]]


@pytest.mark.parametrize(
    ("words", "wanted", "patterns"),
    [
        ("Table 10", "rq2_redistribution-adult", [r"table\s+10"]),
        ("label bias", "glossary", ["label", "bias"]),
    ],
)
def test_search_finds_only_pages_that_show_the_words(visit, words, wanted, patterns):
    _, links = search(visit, words)
    assert wanted in {Path(link).stem for link in links}
    for link in set(links):
        page = BeautifulSoup(Path(link).read_text(encoding="utf-8"), "html.parser")
        shown = page.select_one("article.bd-article").get_text()
        assert all(re.search(pattern, shown, re.IGNORECASE) for pattern in patterns), link


def test_a_figure_is_enlarged_by_a_click(visit):
    page = visit("generated/findings", width=390)
    page.locator(".result > img").first.click()
    assert page.locator("dialog.enlarged img").bounding_box()["width"] > 2 * 390
    page.keyboard.press("Escape")
    page.wait_for_selector("dialog.enlarged", state="detached")


def test_the_sidebar_shows_the_page_and_the_theme_is_the_systems(visit):
    page = visit("benchmarks", color_scheme="dark")
    expect(page.locator(".bd-sidebar-primary a.current")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.dataset.theme") == "dark"


def test_the_api_page_links_to_the_source(visit):
    page = visit("manual/api")
    page.locator('[id="fairmut.audit"] .viewcode-link').click()
    expect(page.locator("article.bd-article")).to_contain_text("def audit(")


def test_each_example_is_copied_as_the_code_that_its_doctest_runs(visit):
    """`make test` runs each doctest with nothing imported, so the copies need not run again."""
    docstrings = [value.__doc__ or "" for value in public_objects().values()]
    tested = {
        "".join(example.source for example in doctest.DocTestParser().get_examples(text)).strip()
        for text in docstrings
        if ">>>" in text
    }
    page = visit("manual/api")
    page.evaluate("addEventListener('copy', e => (window.copies ??= []).push(e.target.value))")
    page.locator("article .copybtn").evaluate_all("all => all.forEach(button => button.click())")
    copies = page.evaluate("copies")
    assert {copy.replace("\n\n", "\n").strip() for copy in copies} == tested

    # Python's own prompt is stricter than a script: it needs an empty line after a block.
    for copy in copies:
        prompt = code.InteractiveConsole()
        prompt.runcode = lambda compiled: None
        prompt.showsyntaxerror = lambda *_, copy=copy, **__: pytest.fail(copy)
        for line in copy.splitlines():
            prompt.push(line)


def test_no_property_has_a_piece_of_its_sentence_for_a_type(visit):
    page = visit("manual/api")
    assert page.locator("dl.py.property").count() > 0
    assert page.locator("dl.py dt", has_text=re.compile("^Type:?$")).count() == 0


@pytest.mark.parametrize("name", [name for name in PAGES if name.startswith("generated/")])
def test_the_visible_code_of_a_page_needs_no_hidden_cell(name):
    cells = nbformat.read(ROOT / f"book/{name}.ipynb", 4).cells
    visible = "\n".join(
        cell.source
        for cell in cells
        if cell.cell_type == "code" and "remove-input" not in cell.metadata.get("tags", [])
    )
    assert "compendium" not in visible
    # Running every page twice would take minutes, and the linter finds each undefined name too.
    lint = [sys.executable, "-m", "ruff", "check", "--isolated", "--select", "F821", "-"]
    checked = subprocess.run(lint, input=visible, text=True, capture_output=True)
    assert checked.returncode == 0, checked.stdout
