"""What the notebooks stand on: checked parameters in; sentences, tables and figures out."""

import ast
import functools
import inspect
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from IPython import get_ipython
from IPython.display import HTML, Markdown, display
from matplotlib.figure import Figure

from compendium import choices, exporting, markup
from compendium.analysis import evidence, own, published
from compendium.analysis.comparison import Comparison
from compendium.analysis.learners import one_class_runs, planned, with_runs
from compendium.analysis.names import name, runs
from compendium.analysis.retraining import Step
from compendium.analysis.stored import AUDITS, with_columns
from compendium.figures.style import pdf, png
from fairmut import studies
from fairmut.errors import require_choice
from fairmut.io.cards import is_card
from fairmut.studies import sources
from fairmut.studies.own_learner import is_own
from fairmut.studies.planning import Folder, Worklist, declared, results_folder
from fairmut.studies.reproduction import complete

OURS = "All values are computed here."


def check_parameters() -> None:
    """Fail on a parameter that papermill injected but the notebook lacks. It would only warn."""
    shell = get_ipython()
    cells = shell.user_ns["In"] if shell else []
    for place, cell in enumerate(cells):
        if cell.startswith("# Parameters\n"):
            known = _assigned(cells[place - 1])
            for parameter in _assigned(cell):
                require_choice("parameter", parameter, known)


def _assigned(cell: str) -> list[str]:
    names = (node for node in ast.walk(ast.parse(cell)) if isinstance(node, ast.Name))
    return [node.id for node in names if isinstance(node.ctx, ast.Store)]


def trained(found: studies.Results) -> studies.Results:
    """The part of a study for whichever learners have runs. All, if none has."""
    if found.failures:
        raise RuntimeError(f"{len(found.failures)} fits failed, the first {found.failures[0]}")
    found = with_columns(found)
    return found.of(learner=with_runs(found) or planned(found))


def listed(names: Any) -> list[str] | None:
    """papermill's `-p` gives text alone, so several names may be joined by commas."""
    return names.replace(",", " ").split() if isinstance(names, str) else names


def every(
    *titles: str, datasets: Sequence[str] = (), scale: str = "paper", results: Folder = None
) -> dict[tuple[str, str], studies.Results]:
    """What is stored of these studies' own learners, by study and data set. Nothing is trained."""
    check_parameters()
    folder = results_folder(results).resolve()
    changed = max((path.stat().st_mtime_ns for path in folder.glob("*/*.csv")), default=0)
    return {
        (title, dataset): _stored(title, dataset, scale, folder, changed)
        for title in titles
        for dataset in datasets or declared(title).datasets
    }


def by_dataset(title: str, **options: Any) -> dict[str, studies.Results]:
    """The same for one study."""
    return {dataset: found for (_, dataset), found in every(title, **options).items()}


@functools.cache
def _stored(title: str, dataset: str, scale: str, folder: Path, changed: int) -> studies.Results:
    """The book makes many pages in one process, and they share what has not `changed`."""
    found = studies.reproduce(title, dataset, scale=scale, results=folder, compute=False)
    return with_columns(found).of(learner=[key for key in planned(found) if not is_own(key)])


def held_against(dataset: str, found: studies.Results) -> str:
    """The data set whose published values a page may show. On another split, it is none."""
    if split := found.protocol["split"].iloc[0]:
        say(f"These runs are on split {split}, so they stand beside no published value.")
    return "" if split else dataset


def other_splits(dataset: str, **options: Any) -> studies.Results | None:
    """The runs that the thesis's numbers are judged by; None for data that it didn't use."""
    return by_dataset("noise", **options)[dataset] if published.in_thesis(dataset) else None


def placebos(
    dataset: str, blind: studies.Results, *, compute: bool, **options: Any
) -> studies.Results:
    """Those of `blind`'s learners, on its split. The rest of the study `noise` isn't trained."""
    scale, split = blind.protocol[["scale", "split"]].iloc[0]
    named = planned(blind) if compute else None
    work = Worklist.of("noise", dataset, scale, options["results"], named, split=int(split))
    wanted = {id_: job for id_, job in work.wanted.items() if job.key["experiment"] == "placebo"}
    work = replace(work, wanted=wanted if compute else {})
    found = complete(work, "noise", n_jobs=options["n_jobs"], scheduler=options["scheduler"])
    return own.with_metrics(trained(found).of(experiment="placebo"), own.gaps_of(blind))


def stored_audit(dataset: str) -> TemporaryDirectory[str]:
    """A folder for an audit's `out`, from which it can take the fits that the checkout has."""
    folder = TemporaryDirectory()
    shutil.copytree(AUDITS / dataset, folder.name, dirs_exist_ok=True)
    return folder


def introduce(
    title: str, dataset: str, results: studies.Results, *, judged: studies.Results | None = None
) -> None:
    """Say which runs a page rests on and, unless a paper chose them, which rows and columns.

    Runs on too few rows get a warning. On data that the paper didn't use, a table shows which
    group is ahead. A learner is called out for predicting one class in the `judged` runs, by
    default all of them.
    """
    source, of_streams = sources.resolve(dataset), declared(title).streams
    split = results.protocol["split"].iloc[0] if declared(title).takes else 0
    exporting.start_names_with(title, source.name, *([f"split-{split}"] if split else []))
    is_new = ("lammers" if of_streams else "herbay") not in source.papers
    if is_new:
        say((choices.for_streams if of_streams else choices.for_batches)(source))
    coverage(results)
    if is_card(dataset):
        say(choices.on_rows_used(declared(title), source, results.protocol["scale"].iloc[0]))
    if caveat := evidence.caveat(results):
        say(caveat)
    if is_new and len(results.table):
        table(
            evidence.ahead(results, source.rows() if is_card(dataset) else None),
            """Which group is ahead. These are the shares that get the favourable outcome, by the
            labels and by each learner's decisions with no flaw planted. “Perhaps by chance” marks
            a lead that Fisher's exact test doesn't confirm at 5%.""",
        )
    for learner, count in one_class_runs(results if judged is None else judged).items():
        say(
            f"**{name(learner)} predicts one class** for every row, or all but a few, in "
            f"{count:,} of its runs. Its gaps there are near 0 because it tells nobody apart, not "
            "because it is fair. No conclusion on this page rests on it."
        )


def conclude(results: studies.Results, text: str) -> None:
    """Say this only if the runs can bear a conclusion. If not, `introduce` has said why."""
    if evidence.suffices(results):
        say(text)


def say(text: str) -> None:
    if text:
        display(Markdown(inspect.cleandoc(text)))


def coverage(results: studies.Results, part: str = "page") -> None:
    """Say how much of the protocol a page rests on."""
    learners = [results.of(learner=key) for key in planned(results)]
    short = [f"{name(p.protocol['learner'].iloc[0])} {runs(p)}" for p in learners if not p.complete]
    scale = results.protocol["scale"].iloc[0]
    rest = f" Incomplete: {'; '.join(short)}." if short else ""
    say(f"This {part} rests on **{runs(results)}** runs at {scale} scale.{rest}")


def table(
    frame: pd.DataFrame,
    caption: str,
    spec: str = ".3f",
    *,
    source: str | None = None,
    folded: bool = False,
    filters: Sequence[str] = (),
    retrain: Sequence[Step] = (),
) -> None:
    """Show a table. `source` says which values are published, and `retrain` how to remake ours."""
    file = exporting.name_for(caption)
    shown = markup.table(
        frame,
        f"{caption} {source or OURS}",
        spec,
        file=file,
        folded=folded,
        filters=filters,
        brackets="published" if source and "in brackets" in source else "in brackets",
        retrain=retrain,
    )
    display(HTML(shown.markup))
    for ending, content in shown.files.items():
        exporting.offer(f"{file}.{ending}", functools.partial(bytes, content))


def compared(comparison: Comparison, caption: str, *, folded: bool = False) -> None:
    table(
        comparison.cells,
        caption,
        source=comparison.source,
        folded=folded,
        retrain=comparison.retrain,
    )


def figure(canvas: Figure, caption: str) -> None:
    display(HTML(markup.figure(png(canvas), caption)))
    exporting.offer(f"{exporting.name_for(caption)}.pdf", functools.partial(pdf, canvas))
