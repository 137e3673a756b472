"""`fairmut compare`."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from fairmut import models
from fairmut.auditing.compare import carry_out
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
        for number, own in enumerate(result.audits.values() if args.save_model else (), start=1):
            path = Path(args.save_model)
            audit.save_model(own, path.with_stem(f"{path.stem}-{number}"))
    audit.show(result, args)
    return int(any(own.passed is False for own in result.audits.values()))
