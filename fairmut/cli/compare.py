"""`fairmut compare`."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from fairmut import models
from fairmut.auditing.compare import Comparison, carry_out
from fairmut.auditing.folder import OUTDATED
from fairmut.cli import audit, loading


def run(args: Namespace) -> int:
    with audit.stdout_to_stderr():
        audit.check_outputs(args)
        data = loading.load(args)
        names = args.model or ([] if args.decisions else ["logistic"])
        candidates = {name: models.load(name) for name in names}
        result = carry_out(data, candidates, audit.options(args, data))
        if args.recheck is not None:
            drawn = audit.save_sample(next(iter(result.audits.values())), data, args)
            audits = {name: replace(own, _drawn=drawn) for name, own in result.audits.items()}
            result = replace(result, audits=audits)
            result.save(args.out)
        if args.save_model:
            save_models(result, Path(args.save_model))
    audit.show(result, args)
    return int(any(own.passed is False for own in result.audits.values()))


def save_models(result: Comparison, path: Path) -> None:
    """Each under its number. An earlier run may have had more candidates."""
    for number, own in enumerate(result.audits.values(), start=1):
        audit.save_model(own, path.with_stem(f"{path.stem}-{number}"))
    for older in path.parent.iterdir():
        found = audit.names_like(path).fullmatch(older.name)
        if found and int(found[1] or 0) > len(result.audits):
            older.replace(f"{older}{OUTDATED}")
