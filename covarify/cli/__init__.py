"""The `covarify` command. Each module in COMMANDS has `configure(parser)` and `run(options)`."""

import argparse
import importlib.metadata
import io
import sys
from collections.abc import Sequence

from . import check, prove, replay, rules, show
from .terminal import UsageError, complain

COMMANDS = {"check": check, "show": show, "prove": prove, "replay": replay, "rules": rules}


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command. The result is 0 if all is as expected, 1 if not, and 2 for bad input."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    words = list(sys.argv[1:] if arguments is None else arguments)
    try:
        options = _parser().parse_args(prove.shielded(words) if words[:1] == ["prove"] else words)
        code: int = COMMANDS[options.command].run(options)
    except UsageError as error:
        complain(str(error))
        return 2
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        return 2
    except KeyboardInterrupt:
        complain("interrupted")
        return 130
    return code


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="covarify", description="Machine-check theorems about learning rules."
    )
    version = importlib.metadata.version("covarify")
    parser.add_argument("--version", action="version", version=f"covarify {version}")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, module in COMMANDS.items():
        module.configure(commands.add_parser(name, help=module.__doc__, description=module.__doc__))
    return parser
