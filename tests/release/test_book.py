"""The built book, read from file:// in Chromium at the width of a phone."""

import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
import pandas as pd
import papermill
import pytest
from playwright.sync_api import expect
from support import ROOT

HTML = ROOT / "_build/html"
PAGES = re.findall(r"(?:file|root): (\S+)", (ROOT / "_toc.yml").read_text())
CLIPPED = (
    "[...document.querySelectorAll('.scroll')].filter(t => t.scrollWidth > t.clientWidth).length"
)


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
            assert not link.fragment or f'id="{unquote(link.fragment)}"' in target.read_text()
    assert faults == []
    page.close()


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


def test_the_scoreboard_narrows_to_the_rows_of_its_csv(visit):
    page = visit("generated/scoreboard")
    numbers = pd.read_csv(download(page, page.locator(".filtered a.csv")))
    rows = page.locator(".filtered tbody tr:visible")
    assert rows.count() == len(numbers)
    for menu, choice in {
        "Paper": "Thesis",
        "Data set": "Bank",
        "Verdict": "not reproduced",
    }.items():
        page.get_by_label(menu, exact=True).select_option(choice)
    misses = numbers.query(
        "source == 'herbay' and dataset == 'bank' and verdict == 'not reproduced'"
    )
    assert rows.count() == len(misses) > 0
    assert all(cause.endswith(".") for cause in rows.locator("td:last-child").all_inner_texts())
    assert page.evaluate(CLIPPED) == 0
    assert page.locator(".filtered .stacked").count() == 0


def test_a_table_is_refitted_when_the_sidebar_takes_its_room(visit):
    page = visit("generated/fair_stream_learners-kdd", width=1200)
    table, toggle = page.locator(".scroll"), page.locator(".primary-toggle:visible").first
    expect(table).to_have_class("scroll tight")
    toggle.click()
    expect(table).to_have_class("scroll")
    toggle.click()
    expect(table).to_have_class("scroll tight")
    page.wait_for_function(f"{CLIPPED} == 0")


def test_a_downloaded_notebook_runs_and_the_scores_are_the_stored_ones(visit, tmp_path):
    page = visit("generated/guided-bank")
    scores = download(page, page.get_by_text("its stored scores as CSV"))
    assert scores.read_bytes() == (ROOT / "results/guided/bank.csv").read_bytes()
    notebook = nbformat.read(download(page, page.locator("a.download", has_text="notebook")), 4)
    done = papermill.execute_notebook(notebook, None, cwd=tmp_path, progress_bar=False)
    assert "**320 of 320** runs" in nbformat.writes(done)
    assert 'dataset = "bank"' in notebook.cells[1].source


@pytest.mark.parametrize(
    ("words", "wanted", "patterns"),
    [
        ("Table 10", "rq2_redistribution-adult", [r"table\s+10"]),
        ("label bias", "glossary", ["label", "bias"]),
    ],
)
def test_search_finds_only_pages_that_show_the_words(visit, words, wanted, patterns):
    page = visit("search", query=f"?q={words}")
    page.wait_for_selector("text=Search finished")
    links = page.locator("ul.search a").evaluate_all("all => all.map(a => a.pathname)")
    assert wanted in {Path(link).stem for link in links}
    for link in set(links):
        page.goto(f"file://{link}")
        shown = page.text_content("article.bd-article")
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
