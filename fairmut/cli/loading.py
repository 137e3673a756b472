"""What the commands make of their flags: the table, and its columns."""

from argparse import Namespace
from collections.abc import Hashable
from pathlib import Path

from fairmut import datasets
from fairmut.cli.arguments import repeated_flags
from fairmut.data.dataset import Dataset
from fairmut.data.selection import parts
from fairmut.errors import InputError
from fairmut.io import cards, roles
from fairmut.io.options import fold
from fairmut.io.reader import read_with

ROLES = ["target", "favourable", "unfavourable", "protected", "privileged", "unprivileged"]
LAYOUT = "separator decimal encoding header skip_rows sheet missing not_missing".split()
ONE_COLUMN = ("split_by", "order_by", "weights")


def load(args: Namespace) -> Dataset:
    """Read the file, and respell the column flags in `args` as the file does."""
    options = {name: getattr(args, name) for name in [*ROLES, *LAYOUT]}
    protected = args.protected
    if protected is None and args.file in datasets.NAMES:
        protected = datasets.CATALOGUE[args.file].protected
    card = cards.load(Path(args.file).expanduser()) if cards.is_card(args.file) else {}
    decisions = parts(getattr(args, "decisions", None) or [])
    if len(decisions) == 1 and not (args.target or card or args.file in datasets.NAMES):
        # Without labels, the decisions take the target's place.
        stand_in = roles.ANY_ONE if (args.threshold, args.top) != (None, None) else None
        if args.favourable:
            raise InputError("--favourable names a value of the labels. Add --target for them.")
        if not (favourable := args.accepted or stand_in):
            raise InputError("Say who was accepted, with --accepted, --threshold or --top.")
        options |= dict(target=decisions[0], favourable=favourable)
    options["where"] = _where(args.where)
    # What the model never sees needn't be a number, unless it has another job.
    unseen = [name for name in [*args.hide, args.split_by] if name is not None]
    with_a_job = [args.target, protected, *decisions, *getattr(args, "by", [])]
    with_a_job += [card.get(key) for key in ("target", "protected", "order_by")]
    with_a_job += [getattr(args, flag, None) for flag in ("order_by", "weights")]
    with_a_job += [pair.partition("=")[0] for pair in getattr(args, "aim", [])]
    busy = {fold(str(name)) for name in with_a_job}
    options["categorical"] = args.categorical + [n for n in unseen if fold(n) not in busy]
    options |= dict(
        names=None, skip_rows=args.skip_rows or None, needed=busy if decisions else None
    )
    data = read_with(args.file, options)
    data.notes += tuple(repeated_flags(args))
    for flag in ("hide", "categorical"):
        found = [roles.column("column", name, data.frame) for name in getattr(args, flag)]
        setattr(args, flag, [name for name in found if name != data.target])
    if decisions:
        found = [roles.column("column of decisions", name, data.frame) for name in decisions]
        args.decisions = found if isinstance(args.decisions, list) else found[0]
    if hasattr(args, "by"):
        args.by = [roles.column("column", name, data.features) for name in args.by]
    for flag in ONE_COLUMN:
        if getattr(args, flag, None) is not None:
            setattr(args, flag, roles.column("column", getattr(args, flag), data.features))
    return data


def _where(pairs: list[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for pair in pairs:
        column, sign, value = pair.partition("=")
        if not sign:
            raise InputError(f"--where takes a column and a value, as in year=2024, not {pair!r}.")
        found.setdefault(column, []).append(value)
    return found


def by_column(args: Namespace, flag: str, data: Dataset) -> dict[Hashable, list[str]]:
    """The values of a flag of the form `COL=V`."""
    found: dict[Hashable, list[str]] = {}
    for pair in getattr(args, flag):
        # A column's name may hold a = too, and so may a value.
        cuts = [place for place, letter in enumerate(pair) if letter == "="]
        if not cuts:
            raise InputError(f"--{flag} takes a column and a value, as in age=30, not {pair!r}.")
        known = set(map(fold, data.features))
        cut = next((place for place in cuts if fold(pair[:place]) in known), cuts[0])
        column, value = roles.column("column", pair[:cut], data.features), pair[cut + 1 :]
        found.setdefault(column, []).extend(value.split(",") if flag == "bands" else [value])
    return found
