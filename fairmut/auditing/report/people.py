"""People's words for groups and faults, such as "Asian men" for `race=Asian, sex=Male`."""

import re
from collections.abc import Iterable

from fairmut.auditing.faults import NAMED
from fairmut.auditing.tables import AuditTables
from fairmut.grouping import UNKNOWN

SEX = re.compile(r"(?i)(^|[\W_])(sex|gender)$")
NOUNS = {
    **dict.fromkeys(["f", "female", "woman", "women"], "women"),
    **dict.fromkeys(["m", "male", "man", "men"], "men"),
}
RACE = re.compile(r"(?i)(^|[\W_])(race|ethnicity|rac1p)$")
NO_ADJECTIVE = re.compile(r"(?i)\b(other|another|races?|joint|not|unknown|only)\b|^.?$|\d")


class Words:
    """Rewrites the labels of one audit's groups, and the names of faults, in any text."""

    def __init__(self, result: AuditTables) -> None:
        settings = result.settings
        columns = [str(name) for name in (settings["protected"], *settings["by"])]
        labels = {*result.gaps["group"], *result.gaps["reference"], *result._sides}
        labels |= {f"{columns[0]}={value}" for value in [*result.groups["value"], UNKNOWN]}
        self._words = {label: of_a_group(label, columns) for label in labels}
        if len(set(self._words.values())) < len(labels):  # as for the values F and Female
            self._words = {}
        for name in [*NAMED, "worst_case"]:
            self._words |= {own: own.replace("_", " ") for own in (name, capitalised(name))}
        longest_first = "|".join(map(re.escape, sorted(self._words, key=len, reverse=True)))
        self._pattern = re.compile(rf"(?<![\w'])(?<!--fault )(?:{longest_first})(?![\w']|-\w|\.\.)")

    def __call__(self, text: str) -> str:
        return self._pattern.sub(lambda found: self._words[found[0]], text)

    def leading(self, text: str) -> str:
        """For the start of a sentence or a cell."""
        return capitalised(self(text))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def of_a_group(label: str, columns: Iterable[str]) -> str:
    """A label has `column=value` for each of some `columns`."""
    names = "|".join(map(re.escape, sorted(columns, key=len, reverse=True)))
    _, *pieces = re.split(rf"(?:^|, )({names})=", label)
    noun = "people"
    adjectives, attributes = [], []
    for column, value in zip(pieces[::2], pieces[1::2], strict=True):
        if SEX.search(column) and value.lower() in NOUNS and noun == "people":
            noun = NOUNS[value.lower()]
        elif RACE.search(column) and not NO_ADJECTIVE.search(value):
            adjectives.append(value)
        elif RACE.search(column) and re.fullmatch(r"not [A-Za-z-]{2,}", value):
            adjectives.append(value.replace("not ", "non-"))
        else:
            attributes.append(f"{column.replace('_', ' ')} {_of_a_value(value)}")
    rest = f" with {' and '.join(attributes)}" if attributes else ""
    return " ".join([*adjectives, noun]) + rest if pieces else label


def _of_a_value(value: str) -> str:
    if value == UNKNOWN:
        return "unknown"
    value = re.sub(r"^not ", "other than ", value)
    value = re.sub(r"(\d)\.\.(-?\d)", r"\1 to \2", value)
    value = re.sub(r"(\d)\.\.$", r"\1 or more", value)
    return re.sub(r"(^| )\.\.(-?\d)", r"\1up to \2", value)
