"""The page on the two papers: `papers.template`, filled in from the bundled claims.

`make papers` runs this script, with the page's path as its argument.
"""

import contextlib
import functools
import sys
from pathlib import Path
from string import Template

from covarify.reports.errata import is_erratum, slips
from covarify.reports.markdown import details, heading
from covarify.reports.markdown_escape import paragraphs, table, text
from covarify.reports.plain import by_file, evidence, summary
from covarify.runner.files import BUNDLED, files_under
from covarify.runner.pool import Pool, default_jobs
from covarify.runner.results import LoadFailure, Result

# A script belongs to the paper that its name starts with, and otherwise to both.
_PAPERS = ("decoupling", "foliated")


@functools.cache  # Several tests read them.
def bundled_results() -> list[Result]:
    results: list[Result] = []
    with contextlib.closing(Pool(default_jobs())) as pool:
        for listing in pool.start(files_under([BUNDLED], ".py")):
            if isinstance(listing, LoadFailure):
                raise ImportError(f"cannot load {listing.file}: {listing.message}")
            results += map(pool.result, listing)
    return results


def page(results: list[Result]) -> str:
    groups: dict[str, list[Result]] = {paper: [] for paper in (*_PAPERS, "both")}
    for result in results:
        prefix = Path(result.entry.file).stem.partition("_")[0]
        groups[prefix if prefix in _PAPERS else "both"].append(result)
    named = {result.entry.name: result for result in results}
    template = Path(__file__).with_name("papers.template").read_text(encoding="utf-8")
    sections = {paper: "\n\n".join(_sections(group, named)) for paper, group in groups.items()}
    return Template(template).substitute(sections, summary=text(summary(results, [])))


def _sections(results: list[Result], named: dict[str, Result]) -> list[str]:
    pieces = ["### What holds"]
    for group in by_file([each for each in results if each.status == "proved"]).values():
        rows = [(*_in_words(each), each.scope or "", evidence(each)) for each in group]
        pieces += [f"#### {title}" for title in paragraphs(group[0].entry.file_description)[:1]]
        pieces.append(table(("claim", "source", "statement", "scope", "evidence"), rows))
    refuted = [each for each in results if each.status == "refuted"]
    errata = [each for each in refuted if is_erratum(each)]
    for title, group in (
        ("Errata", errata),
        ("Refuted, but not errata", [each for each in refuted if each not in errata]),
    ):
        if group:
            pieces.append(f"### {title}")
        if group and group is errata:
            pieces.append(_count(errata))
        for result in group:
            pieces += [f"#### {heading(result)}", *details(result)]
            if correction := named.get(result.entry.corrected_by or ""):
                name, _, statement = map(text, _in_words(correction))
                label = "Correction" if group is errata else "What holds instead"
                pieces.append(f"**{label}** ({name}, {correction.status}). {statement}")
    return pieces


def _count(errata: list[Result]) -> str:
    count = len(slips(errata, []))
    shared = " Claims with the same correction show one slip." if count < len(errata) else ""
    return f"There are {count}.{shared}"


def _in_words(result: Result) -> tuple[str, str, str]:
    entry = result.entry
    return entry.name, entry.source or "", entry.description or entry.title or ""


def main(target: str) -> None:
    results = bundled_results()
    if failed := [result.entry.name for result in results if not result.passed]:
        sys.exit(f"{target} was not written, since `covarify check` fails on {', '.join(failed)}")
    Path(target).write_text(page(results), encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1])
