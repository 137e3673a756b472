"""`fairmut reproduce`."""

from argparse import Namespace
from pathlib import Path

import pandas as pd

from fairmut import studies
from fairmut.errors import InputError
from fairmut.studies.planning import declared, results_folder


def run(args: Namespace) -> int:
    if args.study != "all":
        return _run_one(args.study, args)
    if args.learner or args.operator or args.strategy or args.split:
        raise InputError("To use --learner, --operator, --strategy or --split, name one study.")
    return max(_run_one(name, args) for name in studies.NAMES if declared(name).prepare)


def _run_one(study: str, args: Namespace) -> int:
    options = dict(scale=args.scale, results=args.results, learners=args.learner)
    options |= dict(n_jobs=args.n_jobs, scheduler=args.scheduler)
    options |= dict(operators=args.operator, strategies=args.strategy, split=args.split)
    if args.check is not None:
        return _report(studies.check(study, args.dataset, rows=args.check, **options))
    found = studies.reproduce(study, args.dataset, **options)
    path = results_folder(args.results) / study / f"{Path(args.dataset).stem}.csv"
    print(f"{len(found.table):,} of {len(found.protocol):,} {args.scale}-scale rows are in {path}.")
    if found.failures:
        print(f"{len(found.failures):,} fits failed. The same command tries them again.")
        return 2
    return 0


def _report(checked: pd.DataFrame) -> int:
    beyond = checked["difference"] > checked["tolerance"]
    for row, far in zip(checked.itertuples(), beyond, strict=True):
        detail = row.error or f"difference {row.difference:.4f}, tolerance {row.tolerance:g}"
        verdict = "DIFFERS" if far else "ok"
        print(f"{'ERROR' if row.error else verdict:7} {row.job}: {detail}")
    print(f"{(~beyond).sum()} of {len(checked)} retrained rows are within tolerance.")
    for others in filter(None, checked["other_versions"].unique()):
        print(f"Rows made with {others} are reported, not judged.")
    if (checked["error"] != "").any():
        return 2  # a row that could not be retrained is neither confirmed nor refuted
    excused = checked["other_versions"] != ""
    return int((beyond & ~excused).any())
