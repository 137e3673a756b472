"""The public surface is on the API page, and documented as scikit-learn's is."""

import inspect
import re
from functools import cached_property

import pytest
from support import ROOT, parameters, public_objects

import fairmut

PUBLIC = public_objects()
MODULES = {"fairmut", *(name for name, value in PUBLIC.items() if inspect.ismodule(value))}
DOCUMENTED = {
    name: value
    for name, value in PUBLIC.items()
    if callable(value) and (name.rpartition(".")[0] or "fairmut") in MODULES
}
PROPERTIES = {
    name: value
    for name, value in PUBLIC.items()
    if isinstance(value, property | cached_property) and value.__doc__
}
PUBLISHED = """operators.ColumnChange operators.ColumnShuffle operators.Redistribute
    strategies.blind strategies.redistribution strategies.correlated_attributes guided.worst_case
    repair.fair_smote repair.reweigh
    stream.CFSMOTE stream.CSMOTE stream.FABBOO stream.FAHT""".split()


def sections(value):
    """Of the object's own docstring. One that it inherits, or that dataclass made up, has none."""
    _, *parts = re.split(r"^(\w+)\n-+\n", inspect.cleandoc(value.__doc__ or ""), flags=re.M)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def test_every_public_name_is_on_the_api_page():
    listed = re.findall(r"auto\w+:: fairmut\.(\w+)", (ROOT / "book/manual/api.md").read_text())
    assert sorted(listed) == sorted(fairmut.__all__)


@pytest.mark.parametrize("name", DOCUMENTED)
def test_a_public_function_or_class_is_documented_in_full(name):
    value, found = DOCUMENTED[name], sections(DOCUMENTED[name])
    described = found.get("Attributes" if name in ("Audit", "Comparison") else "Parameters", "")
    named = {word for line in re.findall(r"^\w.*", described, re.M) for word in line.split(", ")}
    assert named == {parameter for parameter, *_ in parameters(value) or []}
    assert ">>>" in found["Examples"]
    assert inspect.isclass(value) or "Returns" in found


@pytest.mark.parametrize("name", PUBLISHED)
def test_a_published_method_names_its_source(name):
    assert re.search(r"\b20\d\d\b", sections(DOCUMENTED[name])["References"])


@pytest.mark.parametrize("name", PROPERTIES)
def test_a_property_is_not_garbled_on_the_api_page(name):
    """Sphinx takes whatever precedes a colon in the first line for the property's type."""
    assert ":" not in re.sub("`.*?`", "", inspect.getdoc(PROPERTIES[name]).splitlines()[0])


def test_the_citation_names_this_release():
    assert f"\nversion: {fairmut.__version__}\n" in (ROOT / "CITATION.cff").read_text()
