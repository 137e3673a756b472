"""The commands and their flags."""

import argparse
from collections import Counter
from typing import Any

from fairmut._version import __version__

MODELS = "logistic (default), forest, boosting, svc, mlp, module:callable, or a .joblib file"
REPAIRS = "weights, group_weights, reweigh, guided, fair_smote, redistribute, or module:function"


MANY: dict[str, Any] = dict(action="append", default=[])


def repeated_flags(args: argparse.Namespace) -> list[str]:
    """A sentence for each flag that takes one value and was given several."""
    flags = Counter(
        word.partition("=")[0] for word in getattr(args, "words", []) if word.startswith("--")
    )
    values = {flag: vars(args).get(flag[2:].replace("-", "_")) for flag in flags if flags[flag] > 1}
    return [
        f"{flag} takes one value and was given {flags[flag]}: the last, {value!r}, is used."
        for flag, value in values.items()
        if not isinstance(value, list | bool | None)
    ]


def report_folder(words: list[str]) -> str | None:
    """The `--out` of a command that writes a report, even if its other flags are wrong."""
    if words[:1] not in (["audit"], ["compare"]):
        return None
    only_out = argparse.ArgumentParser(add_help=False)
    only_out.add_argument("--out", nargs="?")
    only_out.add_argument("-h", "--help", action="store_true")
    found, _ = only_out.parse_known_args(words[1:])
    return None if found.help else found.out


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="fairmut",
        description="Learn which flaws in training data break a model's fairness.",
        epilog="Exit status: 0 done, 1 a limit or check failed, 2 bad input or no result.",
    )
    top.add_argument("--version", action="version", version=f"fairmut {__version__}")
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")
    _audit(commands.add_parser("audit", help="find the data flaws that break a model's fairness"))
    _compare(commands.add_parser("compare", help="audit several models or repairs side by side"))
    _repair(commands.add_parser("repair", help="write a mended training table"))
    _file(commands.add_parser("describe", help="show how a file is understood"))
    _reproduce(commands.add_parser("reproduce", help="train a study's models, or check them"))
    return top


def _reproduce(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("study", metavar="STUDY", help="such as blind; or all")
    add("--dataset", required=True, metavar="NAME", help="a benchmark set such as adult, or a card")
    add("--scale", default="paper", choices=["paper", "quick"], help="default: paper")
    add("--results", metavar="DIR", help="default: the checkout's results, else ./results")
    add("--learner", action="append", metavar="NAME", help="only these, or your module:callable")
    add("--operator", **MANY, metavar="NAME", help="for blind: also your module:callable")
    add("--strategy", **MANY, metavar="NAME", help="for redistribution: also your module:callable")
    add("--split", type=int, default=0, metavar="S", help="for those two: the split; default: 0")
    add("--check", type=int, metavar="N", help="retrain N stored rows drawn at random, and compare")
    _workers(command)


def _workers(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--jobs", dest="n_jobs", type=int, default=-1, metavar="N", help="default: one per core")
    add("--scheduler", metavar="ADDRESS", help="train on this Dask cluster instead")


def _file(command: argparse.ArgumentParser) -> None:
    """What all commands on a table share: the file, its roles, and how to read it."""
    command.add_argument("file", metavar="FILE", help="a table, a card, or a benchmark set's name")
    command.add_argument("--json", action="store_true", help="print JSON alone")
    about = "V is a value (repeat the flag for several) or an inclusive range: 25..60, 10.."
    add = command.add_argument_group("roles", about).add_argument
    add("--target", metavar="COL", help="the label; without a header, columns are 0, 1, ...")
    add("--favourable", action="append", metavar="V", help="the outcome that people want")
    add("--unfavourable", action="append", metavar="V", help="leave out rows with any other label")
    add("--protected", metavar="COL", help="the column that gives each row's group")
    add("--privileged", action="append", metavar="V", help="the group compared against")
    add("--unprivileged", action="append", metavar="V", help="leave out rows in neither group")
    add("--where", **MANY, metavar="COL=V", help="keep only these rows")

    add = command.add_argument_group("columns").add_argument
    add("--hide", **MANY, metavar="COL", help="keep it from the model")
    add("--categorical", **MANY, metavar="COL", help="its values are codes")
    add("--split-by", metavar="COL", help="keep rows that share it on one side of each split")

    add = command.add_argument_group("reading", "All are detected where possible.").add_argument
    add("--separator", metavar="CHAR", help="such as ';' or 'tab'")
    add("--decimal", choices=[".", ","], metavar="MARK", help="'.' or ','")
    add("--encoding", metavar="NAME", help="such as cp1250")
    add("--header", action=argparse.BooleanOptionalAction, help="whether a row names the columns")
    add("--skip-rows", type=int, default=0, metavar="N", help="lines above the table")
    add("--sheet", metavar="NAME", help="of a workbook")
    add("--missing", **MANY, metavar="TEXT", help="also means 'no value'")
    add("--not-missing", **MANY, metavar="TEXT", help="a value, such as NA")


def _audit(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--model", metavar="M", help=MODELS)
    add("--repair", metavar="NAME", help=f"mend each training set: relabel, {REPAIRS}")
    add("--decisions", metavar="COL", help="judge this column's decisions, and train nothing")
    _auditing(command)


def _compare(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--model", action="append", metavar="M", help=f"{MODELS}; repeat for several")
    also = f"also try each model with this repair: relabel, {REPAIRS}; repeat for several"
    add("--repair", **MANY, metavar="NAME", help=also)
    add("--decisions", action="append", metavar="COL", help="a candidate's recorded decisions")
    _auditing(command)


def _repair(command: argparse.ArgumentParser) -> None:
    _file(command)
    add = command.add_argument
    add("--method", default="weights", metavar="NAME", help=f"{REPAIRS}; default: weights")
    add("--out", required=True, metavar="FILE", help="a .csv or .parquet file for the mended table")
    add("--model", default="logistic", metavar="M", help=MODELS)
    add("--metric", default="spd", metavar="NAME", help="the gap to close; default: spd")
    add("--by", **MANY, metavar="COL", help="weigh each value; repeat for combinations")
    add("--threshold", type=float, metavar="P", help="the model accepts from this chance on")
    add("--top", type=float, metavar="SHARE", help="the model accepts this share of the rows")
    add("--seed", type=int, default=0, metavar="S", help="default: 0")


def _auditing(command: argparse.ArgumentParser) -> None:
    """What `audit` and `compare` share."""
    _file(command)

    add = command.add_argument_group("the system as it is deployed").add_argument
    add("--accepted", action="append", metavar="V", help="the values of --decisions that accept")
    add("--threshold", metavar="P", help="accept from this chance or score on")
    add("--top", type=float, metavar="SHARE", help="accept this share of the rows")
    add("--weights", metavar="COL", help="sample weights, for fitting and for scoring")
    add("--plain-text", action="store_true", help="give the model text, not categories")
    add("--test", metavar="FILE", help="score on this test set, not on random splits")
    add("--order-by", metavar="COL", help="score on the latest 30%% of the rows")

    add = command.add_argument_group("more groups").add_argument
    add("--by", **MANY, metavar="COL", help="judge each value; repeat for combinations")
    add("--reference", **MANY, metavar="COL=V", help="the value that the others are compared with")
    add("--bands", **MANY, metavar="COL=A,B", help="start a new band of numbers at A and at B")
    add("--aim", **MANY, metavar="COL=V", help="strike these rows, not the unprivileged ones")
    add("--min-rows", type=int, metavar="N", help="don't judge a group with fewer scored rows")

    add = command.add_argument_group("faults").add_argument
    only = "only this fault: a name, module:function, or none; repeat for several"
    add("--fault", dest="faults", action="append", metavar="NAME", help=only)
    usual = "default: 0.01, 0.05, 0.1, 0.2"
    add("--rate", dest="rates", action="append", type=float, metavar="R", help=usual)
    add("--worst-case", action="store_true", help="add the edits that widen the gap most")
    add("--metric", default="spd", metavar="NAME", help="the gap to judge; default: spd")
    add("--margin", type=float, default=0.02, help="the smallest effect that counts; default: 0.02")

    add = command.add_argument_group("wrong labels").add_argument
    add("--recheck", type=int, metavar="N", help="write N rows to re-examine into the --out folder")
    add("--rechecked", metavar="FILE", help="that file, with its true labels filled in")

    add = command.add_argument_group("gate").add_argument
    add("--limit", type=float, metavar="G", help="exit with 1 if the absolute gap exceeds G")
    ratio = "exit with 1 if one group's selection rate is under R times the other's"
    add("--min-ratio", type=float, metavar="R", help=ratio)
    add("--strict", action=argparse.BooleanOptionalAction, help="a doubt stops it; default: yes")
    add("--tolerate", type=float, metavar="RATE", help="the limit must hold under faults up to it")

    add = command.add_argument
    add("--out", metavar="DIR", help="keep report.html and the scores here, and resume from them")
    add("--save-model", metavar="FILE", help="unless the gate fails, train and save the model")
    add("--max-minutes", type=float, metavar="N", help="stop in time, and judge what there is")
    add("--seed", type=int, default=0, metavar="S", help="default: 0")
    _workers(command)
