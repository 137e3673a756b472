"""The command line. It only parses, so that `--help` is quick; `commands` does the work."""

import argparse
import importlib
import sys
from collections.abc import Sequence

from fairmut import __version__
from fairmut.errors import InputError


def main(argv: Sequence[str] | None = None) -> int:
    """Exit status: 0 done, 1 a limit or check failed, 2 bad input, 130 interrupted."""
    args = parser().parse_args(argv)
    try:
        return int(importlib.import_module(f"fairmut.commands.{args.command}").run(args))
    except (InputError, OSError) as error:
        print(f"fairmut: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("\nfairmut: interrupted. A rerun goes on from the rows saved.", file=sys.stderr)
        return 130


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="fairmut",
        description="Learn which flaws in training data break a model's fairness.",
        epilog="Exit status: 0 done, 1 a limit or check failed, 2 bad input.",
    )
    top.add_argument("--version", action="version", version=f"fairmut {__version__}")
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")
    _reproduce(commands.add_parser("reproduce", help="train a study's models, or check them"))
    return top


def _reproduce(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("study", metavar="STUDY", help="such as blind")
    add("--dataset", required=True, metavar="NAME", help="such as adult, compas or bank")
    add("--scale", default="paper", choices=["paper", "quick"], help="default: paper")
    add("--results", metavar="DIR", help="default: the checkout's results, else ./results")
    add("--learner", action="append", metavar="NAME", help="only this learner; repeat for several")
    add("--check", type=int, metavar="N", help="retrain N stored rows drawn at random, and compare")
    _workers(command)


def _workers(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--jobs", type=int, default=-1, metavar="N", help="processes; default: one per core")
