"""A result for the terminal: what fits on one screen. The report has the rest."""

import re
import textwrap
from collections.abc import Iterable, Iterator

from fairmut.auditing.invocation import Invocation
from fairmut.auditing.report import advice, fault_verdicts, headline, plots, sentences
from fairmut.auditing.report.notation import counted, name_of, with_interval
from fairmut.auditing.report.people import Words
from fairmut.auditing.tables import AuditTables
from fairmut.checks.sentences import evidence
from fairmut.errors import printable

WIDTH = 80
HEIGHT = 29
"""The command adds a line, on where the report is."""
GROUPS = 4
REMARK = textwrap.TextWrapper(WIDTH, subsequent_indent="  ", max_lines=5, break_on_hyphens=False)


def summary(result: AuditTables) -> str:
    words = Words(result)
    top = wrapped(map(words.leading, headline.opening(result)))
    for step in advice.steps(result)[:1]:
        top += ["", *wrapped([f"Next: {words(step.text)}"]), *command_lines(step.command)]

    # A reason that the first line has given in full isn't repeated.
    against = sorted(headline.reasons(result), key=lambda own: own.kind in headline.OF_THE_GATE)
    texts = [
        *(text for text in sentences.write(against) if text not in headline.opening(result)[0]),
        *_on_the_faults(result),
        *result.notes,
        *(f"Found in the data: {evidence(own)}." for own in result.evidence.itertuples()),
    ]
    remarks = [f"- {words.leading(text)}" for text in texts if text]
    return fitted([*top, *_gaps(result, words)], remarks, result._invocation)


def _on_the_faults(result: AuditTables) -> Iterator[str]:
    """The most dangerous one, and any that couldn't be judged."""
    for place, point in enumerate(fault_verdicts.ranked(result)):
        if isinstance(point.cause, str) or (place == 0 and point.verdict == "fragile"):
            said = fault_verdicts.on_the_two_sides(result, point)
            verdict = "not known" if point.verdict == "error" else point.verdict
            yield f"Under {name_of(point)}, the two sides' gap is {verdict}: {said.rstrip('.')}."


def fitted(lines: list[str], remarks: list[str], invocation: Invocation) -> str:
    """The lines, and then as many of the remarks as there is room for."""
    lines = [*lines[: HEIGHT - 2], ""]
    left_out = 0
    for remark in remarks:
        more = REMARK.wrap(remark)
        if len(lines) + len(more) < HEIGHT:
            lines += more
        else:
            left_out += 1
    rest = f"{counted(left_out, 'more note')} and " if left_out else ""
    return printable("\n".join([*lines, f"{invocation.report} has {rest}all details."]))


def wrapped(paragraphs: Iterable[str]) -> list[str]:
    return [
        line
        for paragraph in paragraphs
        for line in textwrap.wrap(paragraph, WIDTH, break_on_hyphens=False)
    ]


def command_lines(command: str | None) -> list[str]:
    """A shell's command is broken before a flag, and Python's after a comma."""
    if command is None:
        return []
    is_shell = command.startswith("fairmut ")
    quoted_or_not = r"""(?:'[^']*'|"[^"]*"|.)+?"""
    pieces = re.findall(quoted_or_not + (r"(?: (?='?-)|$)" if is_shell else r"(?:, |$)"), command)
    lines = ["  "]
    for piece in pieces:
        if len(lines[-1] + piece) > WIDTH - 2 and lines[-1].strip():
            lines[-1] = lines[-1].rstrip() + (" \\" if is_shell else "")
            lines.append("    ")
        lines[-1] += piece
    return lines


def _gaps(result: AuditTables, words: Words) -> list[str]:
    gaps = plots.judged(result)
    if gaps.empty:
        return []
    rows = [
        [
            words.leading(row.group),
            with_interval(row.estimate, row.low, row.high, row.metric),
            plots.standing(result, row),
        ]
        for row in plots.widest(gaps, GROUPS).itertuples()
    ]
    others = len(result._gated) - len(rows)
    rest = [f"  … and {counted(others, 'other group')}"] if others else []
    return ["", f"{plots.title(result)} (95% interval):", *aligned(rows), *rest]


def aligned(rows: list[list[str]]) -> list[str]:
    """The first column gives way if the lines would be too long."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    widths[0] = min(widths[0], max(WIDTH - sum(widths[1:]) - 2 * len(widths), 12))
    lines = []
    for first, *rest in rows:
        cells = [first if len(first) <= widths[0] else f"{first[: widths[0] - 1]}…", *rest]
        lines.append("  " + "  ".join(map(str.ljust, cells, widths)).rstrip())
    return lines
