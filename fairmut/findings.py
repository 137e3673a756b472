"""What a check has found, as a value. A table of sentences puts it into words."""

import string
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from fairmut.errors import listing

Wordings: TypeAlias = Mapping[str, str | Callable[..., str]]
"""By kind: a template for the facts, or a function of them. In a template, the formats `all` and
`some` list values."""


@dataclass(frozen=True, eq=False)
class Finding:
    kind: str
    """Its key in `checks.sentences` or in `auditing.report.sentences`."""
    severity: Literal["note", "doubt", "objection"]
    facts: dict[str, Any]
    """What that sentence needs."""


def note(kind: str, **facts: Any) -> Finding:
    """Something worth knowing that can't change the gate's answer."""
    return Finding(kind, "note", facts)


def doubt(kind: str, **facts: Any) -> Finding:
    """Something that may falsify the gap. No pass is then proven, and a strict gate fails."""
    return Finding(kind, "doubt", facts)


def objection(kind: str, **facts: Any) -> Finding:
    """Something that fails any gate."""
    return Finding(kind, "objection", facts)


def spell_out(findings: Iterable[Finding], wordings: Wordings) -> tuple[str, ...]:
    def sentence(finding: Finding) -> str:
        wording = wordings[finding.kind]
        if callable(wording):
            return wording(**finding.facts)
        return _Formatter().format(wording, **finding.facts)

    return tuple(map(sentence, findings))


class _Formatter(string.Formatter):
    def format_field(self, value: Any, spec: str) -> str:
        most = {"all": 50, "some": 6}.get(spec)
        return listing(value, most) if most else format(value, spec)
