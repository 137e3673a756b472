"""What a page offers to take away: its notebook, its stored rows and the command that makes it."""

import base64
import copy
import html
import json
import re
import shlex
import shutil
from pathlib import Path
from typing import Any, NamedTuple

import nbformat
from nbformat import NotebookNode

from compendium import standalone
from compendium.analysis.names import code, join, name
from compendium.cards import NOTEBOOKS, Page
from fairmut import datasets
from fairmut.studies.planning import results_folder


class Chapter(NamedTuple):
    """One that has no page per data set."""

    on_one_set: str
    """The notebook that gives its result on the reader's data."""
    studies: dict[str, str]
    """With a pattern for the data sets of each."""


CHAPTERS = {
    "noise_across": Chapter("noise_floor", {"noise": "*"}),
    "guided_across": Chapter("guided", {"guided": "*"}),
    "repair_across": Chapter("repair", {"repair": "*", "group_repair": "*"}),
    "recovery_across": Chapter("relabel", {"relabel": "*", "recovery": "*"}),
    "balancing_across": Chapter("balancing", {"balancing": "*"}),
    "drift_across": Chapter("drift", {"drift": "*", "streams": "student-*"}),
    "fairlogistic": Chapter("stream_learners", {"streams": "*"}),
    "other_streams": Chapter("stream_claims", {"other_streams": "*"}),
}
OFFER = "Take this page away.**"
IN_A_CLONE = """\
*This notebook reads the stored scores and imports the book's helpers, which are in a clone of
fairmut and not in the package. At the top of the clone, run `pip install -e ".[book]"`. The
notebook then runs from any folder.*"""


def with_parameters(notebook: NotebookNode, values: dict[str, Any]) -> NotebookNode:
    """A copy whose parameters cell holds these values, so that its code runs when copied."""
    notebook = copy.deepcopy(notebook)
    for cell in notebook.cells:
        if "parameters" in cell.metadata.get("tags", []):
            cell.source = "\n".join(_assigning(line, values) for line in cell.source.splitlines())
    return notebook


def _assigning(line: str, values: dict[str, Any]) -> str:
    parameter, _, rest = line.partition(" = ")
    if parameter not in values:
        return line
    value, (_, mark, comment) = values[parameter], rest.partition("  #")
    literal = json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)
    return f"{parameter} = {literal}{mark}{comment}"


def add_offers(page: Page, notebook: NotebookNode, folder: Path) -> None:
    """Name the files of a page that has been run, and add its last lines. It lies in `folder`."""
    _name_tables(page, notebook)
    paragraphs = [_notebooks(page, notebook), _stored_scores(page, folder), _commands(page)]
    opening = notebook.cells[0]
    if OFFER in opening.source:  # the page wants its notebook seen at once
        opening.source = opening.source.replace(OFFER, f"{OFFER} {paragraphs.pop(0)}")
    lines = " ".join(filter(None, paragraphs))
    notebook.cells.append(nbformat.v4.new_markdown_cell(f"{{.origin}}\n**{OFFER} {lines}"))


def _name_tables(page: Page, notebook: NotebookNode) -> None:
    """Start the name of each table's files with the page's, which has its data set."""
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            if markup := output.get("data", {}).get("text/html"):
                start = f"{html.escape(page.name)}-"
                output.data["text/html"] = re.sub(
                    r'(?<=class="(?:csv|tex)" download=")', start, markup
                )


def _notebooks(page: Page, notebook: NotebookNode) -> str:
    """One for the part that needs only the package, and one for a page that needs the clone."""
    portable = standalone.of(notebook)
    anywhere = "runs wherever [fairmut](../manual/install) and Jupyter are installed."
    if portable and len(standalone.before_stored_scores(notebook.cells)) == len(notebook.cells):
        return f"{_link(portable, page.name, 'Its notebook')} {anywhere}"
    said = (
        f"{_link(_for_a_clone(notebook), page.name, 'Its notebook')} reads stored results, so it "
        "needs [a clone with the book's packages](../manual/install.md#notebooks)."
    )
    if portable:
        said += f" {_link(portable, f'{page.name}-example', 'Its opening example')} {anywhere}"
    return said


def _for_a_clone(notebook: NotebookNode) -> NotebookNode:
    """Every cell, the hidden ones too, and no output: a run makes all of it again."""
    cells = [
        standalone.text_cell(cell.source)
        if cell.cell_type == "markdown"
        else nbformat.v4.new_code_cell(
            cell.source, metadata={"tags": cell.metadata.get("tags", [])}
        )
        for cell in notebook.cells
    ]
    return standalone.assembled(notebook, cells, IN_A_CLONE)


def _link(notebook: NotebookNode, file: str, text: str) -> str:
    """The notebook lies in the link itself. A browser would show a local file, and not save it."""
    content = base64.b64encode(nbformat.writes(notebook).encode()).decode()
    return (
        f'<a class="reference download" download="{html.escape(file)}.ipynb" '
        f'href="data:application/x-ipynb+json;base64,{content}">{text}</a>'
    )


def _stored_scores(page: Page, folder: Path) -> str:
    results = results_folder(page.parameters.get("results"))

    def download(text: str, path: Path) -> str:
        """By a copy that is named after its study too, since a page may offer several."""
        named = shutil.copyfile(path, folder / f"{path.parent.name}-{path.name}")
        return f"{{download}}`{text} <{named.name}>`"

    said = []
    if dataset := page.parameters.get("dataset"):
        for study, notebooks in NOTEBOOKS.items():
            path = results / study / f"{Path(dataset).stem}.csv"
            if page.notebook in notebooks and path.exists():
                link = download("its stored scores as CSV", path)
                said.append(f"Here are {link}, with a row for each trained model.")
    studies = CHAPTERS[page.notebook].studies if page.notebook in CHAPTERS else {}
    for study, pattern in studies.items():
        # The folder may hold the rows of a user's card too, which belong on the card's own pages.
        paths = sorted((results / study).glob(f"{pattern}.csv"))
        links = [download(name(path.stem), path) for path in paths if path.stem in datasets.NAMES]
        if links:
            said.append(f"The stored scores of the study {code(study)}, as CSV: {join(links)}.")
    return " ".join(said)


def _commands(page: Page) -> str:
    said = f"In a clone, {_papermill(page.notebook, page.parameters)} makes this page."
    if page.notebook not in CHAPTERS:
        return said
    command = _papermill(
        CHAPTERS[page.notebook].on_one_set, {"dataset": "compas", "scale": "quick"}
    )
    return (
        f"{said} To try its study on one data set, run {command}, with any benchmark set or "
        "[your own card](../manual/studies.md#a-card) in place of `compas`. Without the scale, "
        "it runs in full."
    )


def _papermill(notebook: str, parameters: dict[str, Any]) -> str:
    given = [word for key, value in parameters.items() for word in ("-p", key, value)]
    return code(shlex.join(["papermill", f"notebooks/{notebook}.ipynb", "out.ipynb", *given]))
