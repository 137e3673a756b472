"""`fairmut audit`."""

import json
import os
import re
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

import cloudpickle

from fairmut import models
from fairmut.auditing.audit import DEFAULTS, carry_out, options_of
from fairmut.auditing.folder import OUTDATED
from fairmut.auditing.options import Options
from fairmut.auditing.recheck.population import TRUE_LABEL
from fairmut.auditing.result import Audit
from fairmut.auditing.tables import Drawn
from fairmut.cli import loading
from fairmut.data.dataset import Dataset
from fairmut.data.selection import parts
from fairmut.engine import store
from fairmut.errors import InputError, listing
from fairmut.io import writing
from fairmut.io.rereading import read_like


def run(args: Namespace) -> int:
    with stdout_to_stderr():
        check_outputs(args)
        data = loading.load(args)
        result = carry_out(data, models.load(args.model or "logistic"), options(args, data))
        if args.recheck is not None:
            result = replace(result, _drawn=save_sample(result, data, args))
            result.save(args.out)
        if args.save_model:
            save_model(result, Path(args.save_model))
    show(result, args)
    return int(result.passed is False)


def options(args: Namespace, data: Dataset) -> Options:
    """A flag has the name of its keyword, and one that is left out has its default."""
    given = {name: value for name, value in vars(args).items() if value is not None}
    keywords = {name: given[name] for name in DEFAULTS if name in given} | {"progress": True}
    if args.decisions is None and args.threshold is not None:  # or its column says what it means
        with suppress(ValueError):
            keywords["threshold"] = float(args.threshold)
    keywords |= dict(test=None if args.test is None else read_like(args.test, data))
    keywords |= {
        flag: loading.by_column(args, flag, data) for flag in ("reference", "aim", "bands")
    }
    return options_of(keywords, words=args.words)


def check_outputs(args: Namespace) -> None:
    """Before any training."""
    if args.strict is not None and args.limit is args.min_ratio is None:
        raise InputError("--strict says how surely a limit must hold. Add --limit or --min-ratio.")
    if args.recheck is not None and not args.out:
        raise InputError("--recheck writes its sample into the folder of --out. Name one.")
    if args.decisions is not None and (args.save_model or args.model):
        flag = "--save-model" if args.save_model else "--model"
        raise InputError(f"--decisions trains no model, so it can't take {flag}. Leave that out.")
    if not args.save_model:
        return
    path = Path(args.save_model)
    has_a_folder = path.parent.is_dir() or (args.out and path.parent == Path(args.out))
    if path.suffix.lower() not in models.SAVED or path.is_dir() or not has_a_folder:
        raise InputError(
            f"--save-model is a .joblib or .pkl file in a folder that exists, not {path}."
        )
    names = names_like(path)
    given = [Path(model).resolve() for model in parts(args.model or [])]
    if any(own.parent == path.parent.resolve() and names.fullmatch(own.name) for own in given):
        raise InputError(f"--save-model would overwrite the model {path}. Name another file.")


def names_like(path: Path) -> re.Pattern[str]:
    """A saved model's name, with or without the number that `compare` adds. A date is none."""
    return re.compile(rf"{re.escape(path.stem)}(?:-([1-9]\d?))?{re.escape(path.suffix)}")


def save_sample(result: Audit, data: Dataset, args: Namespace) -> Drawn:
    """Under the first name that doesn't hold anything else."""
    sample, folder = result.recheck(rows=args.recheck), Path(args.out)
    content = writing.as_csv(sample)
    paths = (folder / ("recheck.csv" if n == 1 else f"recheck-{n}.csv") for n in count(1))
    path = next(path for path in paths if not path.exists() or path.read_bytes() == content)
    store.replace(path, content)
    print(f"The {len(sample):,} rows to recheck are in {path}.", file=sys.stderr)
    labels = f"one of {listing(data.frame[data.target].unique(), 6)}"
    return Drawn(str(path), TRUE_LABEL, labels, sample.attrs.get("training_rows"))


def save_model(result: Audit, path: Path) -> None:
    """After a gate that wasn't passed, an older model must not be taken for this run's."""
    if result.passed is False:
        older = ""
        if path.exists():
            older = f" The earlier one is now {path.replace(f'{path}{OUTDATED}')}."
        print(f"The gate was not passed, so no model is saved.{older}", file=sys.stderr)
        return
    # cloudpickle also takes a lambda. joblib.load and pickle.load both open its files.
    store.replace(path, cloudpickle.dumps(result.final_model()))
    print(f"The model is {path}.", file=sys.stderr)


def show(result: Any, args: Namespace) -> None:
    print(json.dumps(result.to_dict(), indent=2) if args.json else result)
    if args.out:
        print(f"The report is {Path(args.out, 'report.html')}.", file=sys.stderr)


@contextmanager
def stdout_to_stderr() -> Iterator[None]:
    """A verbose model prints from C and from workers too, and must not spoil the JSON."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        os.dup2(saved, 1)
        os.close(saved)
