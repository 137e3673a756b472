"""The command line. A command's module is imported only to run it, so that `--help` is quick."""

import importlib
import io
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress

from fairmut.auditing.folder import mark_as_outdated
from fairmut.cli.arguments import parser, repeated_flags, report_folder
from fairmut.errors import InputError, RunError, printable


def main(argv: Sequence[str] | None = None) -> int:
    """Exit status: 0 done, 1 a limit or check failed, 2 bad input or no result, 130 interrupted."""
    words = list(sys.argv[1:] if argv is None else argv)
    with suppress(OSError):  # a folder that can't be written to gets its own error later
        mark_as_outdated(report_folder(words))
    args = parser().parse_args(words)
    args.words = words
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal may lack the letters of a user's file
        sys.stdout.reconfigure(errors="backslashreplace")
    for sentence in repeated_flags(args):
        print(f"fairmut: {sentence}", file=sys.stderr)
    try:
        return int(importlib.import_module(f"fairmut.cli.{args.command}").run(args))
    except (InputError, RunError, OSError) as error:
        print(printable(f"fairmut: {error}"), file=sys.stderr)
        return 2
    except (Exception, SystemExit) as error:  # Python's own status, 1, would read as "limit failed"
        traceback.print_exc()
        print(f"fairmut: the run could not be completed: {error!r}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        saves = args.command == "reproduce" or (
            args.command != "repair" and getattr(args, "out", None)
        )
        advice = " A rerun goes on from the rows saved." if saves else ""
        print(f"\nfairmut: interrupted.{advice}", file=sys.stderr)
        return 130
