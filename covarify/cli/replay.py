"""Check stored certificates with the kernel alone."""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from ..reports.plain import counted, labelled
from ..runner.files import files_under, short
from ..symbolic.kernel.errors import InvalidCertificate
from .options import existing
from .terminal import UsageError, complain, console_on, say


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="+", type=existing, metavar="PATH", help="certificates, or folders of them"
    )


def run(options: argparse.Namespace) -> int:
    from ..symbolic.verdicts.replay import replay

    files = files_under(options.paths, ".json")
    if not files:
        raise UsageError("no certificate was found: `covarify check --certificates DIR` makes them")
    console = console_on(sys.stdout)
    codes = []
    for file in files:
        try:
            established = replay(_read(file))
        except UsageError as error:
            complain(f"cannot read {short(file)}: {error}")
            codes.append(2)
        except InvalidCertificate as error:
            cause = labelled((("cause", str(error)),))
            say(console, f"invalid  {short(file)}\n{cause}", "bold red")
            codes.append(1)
        else:
            rows = tuple(
                row
                for part in established.parts or (established,)
                for row in (
                    ("claim", str(part.statement)),
                    ("status", part.status if established.parts else ""),
                    ("needs", ", ".join(part.conditions)),
                    ("at" if part.status == "refuted" else "met at", part.point or ""),
                    *(("note", note) for note in part.notes),
                )
            )
            say(console, f"{established.status}  {short(file)}\n{labelled(rows)}", "green")
            codes.append(0)
    say(console, f"\n{codes.count(0)} of {counted(len(files), 'certificate')} replayed")
    return max(codes)


def _read(file: Path) -> Any:
    try:
        return json.loads(file.read_bytes())
    except OSError as error:
        raise UsageError(error.strerror) from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"it is not JSON ({error})") from None
