"""What the built book offers to take away: each table as CSV, and its notebooks."""

import base64
import csv
import functools
import io
import re
import shutil
from xml.etree import ElementTree

import nbformat
import papermill
import pytest
from bs4 import BeautifulSoup
from jupyter_client.manager import KernelManager
from support import ROOT

PAGES = re.findall(r"(?:file|root): generated/(\S+)", (ROOT / "_toc.yml").read_text())
TEACHING = ["primer", "method", "how_cfsmote_works", "tutorial", "propublica", "audit-german"]
TEACHING += ["many_groups", "operators_roles", "operators_rows", "operators_columns"]
ANYWHERE = " runs wherever"
NUMBER = r"[+−-]?\d[\d,]*(?:\.\d+)?%?"
ONLY_THE_PACKAGE = """\
%reset -f
%cd -q {folder}
%env LOKY_MAX_CPU_COUNT=1
import sys
for name in ["compendium", "matplotlib", "seaborn", "fairlearn", "lightgbm", "oxonfair"]:
    sys.modules[name] = None  # importing it now fails
del sys, name"""


@functools.cache
def article(page):
    text = (ROOT / f"_build/html/generated/{page}.html").read_text()
    return BeautifulSoup(text, "html.parser").select_one("article.bd-article")


def content(link):
    return base64.b64decode(link["href"].partition("base64,")[2]).decode("utf-8-sig")


def portable(page):
    """The notebooks of which the page says that they run anywhere."""
    links = article(page).select('a[download$=".ipynb"]')
    return [nbformat.reads(content(a), 4) for a in links if a.next_sibling.startswith(ANYWHERE)]


def text_of(cell):
    return " ".join(cell.get_text().split())


def rounds_to(field, printed):
    """Whether a field of the CSV is a number that the page could print like this."""
    if not re.fullmatch(r"-?\d+\.?\d*(e[+-]\d+)?", field):
        return False
    digits = printed.replace("−", "-").replace(",", "").removesuffix("%")
    scale = 100 if printed.endswith("%") else 1
    half_a_digit = 0.5001 * 10 ** -len(digits.partition(".")[2])
    return abs(scale * float(field) - float(digits)) <= half_a_digit


@pytest.mark.parametrize("page", PAGES)
def test_each_tables_csv_is_that_table(page):
    results = article(page).select(".result:has(table):not(.playground)")
    names = [result.select_one("a.csv")["download"] for result in results]
    assert all(result.select_one("a.tex") for result in results)
    links = article(page).select("a[download]")
    offered = [link["download"] or link["href"].rpartition("/")[2] for link in links]
    assert len(set(offered)) == len(offered)
    assert all(name.startswith(f"{page}-") for name in names)
    for name, result in zip(names, results, strict=True):
        header, *rows = csv.reader(io.StringIO(content(result.select_one("a.csv"))))
        headings = [text_of(cell) for cell in result.select("thead th")]
        starts = [place for place, heading in enumerate(header) if heading in headings]
        assert [header[place] for place in starts] == headings, name
        for shown, row in zip(result.select("tbody tr"), rows, strict=True):
            cells = shown.find_all(["th", "td"])
            for cell, start, end in zip(cells, starts, [*starts[1:], None], strict=True):
                assert_same(text_of(cell), [field for field in row[start:end] if field], name)


def assert_same(text, fields, name):
    """A cell's fields are its text, or its numbers in their order and any mark of a miss."""
    if text == "".join(fields).removeprefix("'"):
        assert "±" not in text or re.search("[a-z]{3}", text), f"{name}: {text} is left as text"
        return
    if "✗" in text:
        assert fields.pop() == "yes", name
    numbers = re.findall(NUMBER, text)
    assert len(numbers) == len(fields), (name, text, fields)
    assert all(map(rounds_to, fields, numbers)), (name, text, fields)


@pytest.mark.parametrize("page", PAGES)
def test_a_table_that_marks_misses_says_how_to_retrain_it(page):
    for result in article(page).select(".result"):
        if "✗ marks" in result.get_text():
            said = result.select_one(".retrain").get_text()
            assert re.search(r"--results retrained \(about [\d.]+ \w+ on one core", said)


@pytest.mark.parametrize("page", TEACHING)
def test_a_teaching_page_is_offered_whole_and_with_its_results(page):
    (notebook,) = portable(page)
    assert len(article(page).select('a[download$=".ipynb"]')) == 1
    copies = [cell for cell in notebook.cells if 'class="result' in cell.source]
    assert len(copies) == len(article(page).select(".cell_output .result:has(a.csv, img)")) > 0


@pytest.mark.parametrize("page", ["method", "how_cfsmote_works"])
def test_a_notebook_has_its_pages_diagram(page):
    (notebook,) = portable(page)
    (cell,) = (cell for cell in notebook.cells if ".svg)" in cell.source)
    ((name, bundle),) = cell.attachments.items()
    assert f"(attachment:{name})" in cell.source
    assert ElementTree.fromstring(base64.b64decode(bundle["image/svg+xml"])).tag.endswith("}svg")


@pytest.fixture(scope="module")
def kernel():
    """One for all notebooks, since importing the libraries takes longer than most of them."""
    manager = KernelManager(client_class="jupyter_client.asynchronous.AsyncKernelClient")
    yield manager
    if manager.has_kernel:
        manager.shutdown_kernel(now=True)


@pytest.mark.trains
@pytest.mark.parametrize("page", PAGES)
def test_a_notebook_that_should_run_anywhere_needs_only_the_package(page, kernel, tmp_path):
    # The two pages with long audits find their fits, as on a reader's second run.
    parameters = None
    if page == "tutorial":
        shutil.copytree(ROOT / "results/audits/tutorial", tmp_path / "fairmut-tutorial")
    if page == "audit-german":
        parameters = {"out": str(shutil.copytree(ROOT / "results/audits/german", tmp_path / "out"))}
    for notebook in portable(page):
        start = nbformat.v4.new_code_cell(ONLY_THE_PACKAGE.format(folder=tmp_path))
        notebook.cells.insert(0, start)
        done = papermill.execute_notebook(notebook, None, parameters, progress_bar=False, km=kernel)
        outputs = [output for cell in done.cells[1:] for output in cell.get("outputs", [])]
        assert outputs, "a run shows nothing of its own"
        if page == "tutorial":  # its shell commands can fail without stopping the notebook
            (last_line,) = re.findall(r"Women minus men: \S+", article(page).get_text())[-1:]
            assert last_line in "".join(output.get("text", "") for output in outputs)
