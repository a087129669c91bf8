"""Run claims, and compare each verdict with the expected one."""

import argparse
import contextlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from rich.console import Console

from ..reports.json_report import report
from ..reports.markdown import markdown
from ..reports.plain import counted, failure, headline, summary
from ..runner.files import is_document, short, show_command
from ..runner.pool import Pool
from ..runner.results import LoadFailure, Result
from ..symbolic.notation.escape import printable
from .options import add_cache, add_claim_files, add_selection, claim_files
from .output_files import check_destinations, save, save_certificates, save_json
from .terminal import complain, console_on, progress_on, say


def configure(parser: argparse.ArgumentParser) -> None:
    add_claim_files(parser)
    add_selection(parser, "claims", "theorem and not printed")
    add_cache(parser)
    for option, kind in (("--json", "JSON"), ("--markdown", "Markdown"), ("--html", "HTML")):
        purpose = f"write the {kind} report; - is standard output"
        parser.add_argument(option, metavar="FILE", help=purpose)
    parser.add_argument(
        "--certificates", type=Path, metavar="DIR", help="write each certificate as DIR/NAME.json"
    )


def run(options: argparse.Namespace) -> int:
    targets = {"--json": options.json, "--markdown": options.markdown, "--html": options.html}
    check_destinations(targets)
    if options.certificates:
        options.certificates.mkdir(parents=True, exist_ok=True)
    console = console_on(sys.stderr if "-" in targets.values() else sys.stdout)
    pool = Pool(options.jobs, options.timeout, options.cache, explains=options.html is not None)
    with contextlib.closing(pool):
        outcomes = list(_outcomes(pool, options, console))
    results = [each for each in outcomes if isinstance(each, Result)]
    unloaded = [each for each in outcomes if isinstance(each, LoadFailure)]
    for result in results:
        if not result.passed:
            say(console, "\n" + failure(result, show_command(result.entry)), "bold red")
    if results:
        say(console, "\n" + summary(results, unloaded))
    elif not unloaded:
        complain(
            "no claim was found whose name matches -k"
            if options.selected
            else "no claim was found: mark a function with @cv.claim, or a display with "
            "% covarify: check"
        )
    if options.json is not None:
        save_json(options.json, report(results, unloaded), indent=2)
    if options.markdown is not None:
        save(options.markdown, markdown(results, unloaded))
    if options.html is not None:
        from ..reports.html import html  # Its libraries would slow the start of every command.

        save(options.html, html(results, unloaded))
    if options.certificates:
        written = save_certificates(options.certificates, results, unloaded)
        say(console, f"{counted(written, 'certificate')} written to {options.certificates}")
    return exit_code(results, unloaded)


def exit_code(results: list[Result], unloaded: list[LoadFailure]) -> int:
    if unloaded or not results or any(result.bad_statement for result in results):
        return 2
    return 0 if all(result.passed for result in results) else 1


def complain_of(unloaded: LoadFailure) -> None:
    if is_document(unloaded.file) and re.match(r".+?:[0-9]+: ", unloaded.message):
        # It starts with its place, for editors, and may end with directives to paste.
        print(unloaded.message, file=sys.stderr)
        return
    details = unloaded.message.replace("\n", "\n  ")
    complain(f"cannot load {short(unloaded.file)}\n  {details}")


def _outcomes(
    pool: Pool, options: argparse.Namespace, console: Console
) -> Iterator[Result | LoadFailure]:
    files = claim_files(options)
    with progress_on(console) as progress:
        task = progress.add_task("", total=len(files))
        listings = pool.start(files, options.selected or bool)
        for done, file in enumerate(files):
            progress.update(task, completed=done, description=printable(file.name))
            entries = next(listings)
            if isinstance(entries, LoadFailure):
                complain_of(entries)
                yield entries
                continue
            width = max((len(entry.name) for entry in entries), default=0)
            if entries:
                say(console, short(file) if options.paths else file.name, "bold")
            for entry in entries:
                progress.update(task, description=printable(entry.name))
                result = pool.result(entry)
                say(console, _line(result, width, console), "green" if result.passed else "red")
                if entry.place and result.rows:
                    say(console, f"      {printable(dict(result.rows)['claim'])}")
                progress.advance(task, 1 / len(entries))
                yield result


def _line(result: Result, width: int, console: Console) -> str:
    good, bad = ("✓", "✗") if console.encoding.startswith("utf") else ("ok  ", "FAIL")
    notes = [f"expected: {result.entry.expected}"]
    if result.passed:
        facts = ["as expected" if result.status != "proved" else result.scope, result.trust]
        notes = [fact for fact in (*facts, agreement(result)) if fact]
    mark = good if result.passed else bad
    return f"  {mark} {headline(result):8} {result.entry.name:{width}}  {' | '.join(notes)}"


def agreement(result: Result) -> str | None:
    check = result.cross_check
    if check is None:
        return None
    if not check.samples:
        return f"not cross-checked ({check.reason})"
    return f"cross-checked at {counted(check.samples, 'point')}"
