"""The HTML report: one file, with its styles, script and pictures inside."""

import re
from collections import Counter

import jinja2

from ..runner.files import display_name
from ..runner.results import LoadFailure, Result
from ..symbolic.notation.escape import printable
from .graph import diagrams
from .lemmas import checked_uses
from .markdown import by_file, evidence, verdict
from .mathml import mathml
from .plain import summary


def html(results: list[Result], unloaded: list[LoadFailure]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("covarify.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_visible,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        evidence=evidence,
        file_name=display_name,
        kind=_kind,
        mathml=mathml,
        paragraphs=_paragraphs,
        verdict=verdict,
    )
    return environment.get_template("report.html").render(
        summary=summary(results, unloaded),
        results={result.entry.key: result for result in results},
        kinds=Counter(map(_kind, results)).most_common(),
        files=by_file(results),
        unloaded=unloaded,
        anchors=_anchors(results),
        errata=[(each, _correction(each, results)) for each in results if _is_among_errata(each)],
        diagrams=diagrams([result.entry for result in results]),
        checked=checked_uses(results),
    )


def _visible(value: object) -> object:
    """Plain text with its control characters spelled out. Finished markup passes as it is."""
    if not isinstance(value, str) or hasattr(value, "__html__"):
        return value
    return "\n".join(map(printable, value.expandtabs(4).splitlines()))


def _kind(result: Result) -> str:
    """What the filter goes by. A claim that failed is never listed under a verdict."""
    return result.status if result.passed else "failed"


def _paragraphs(content: str | None) -> list[str]:
    return [each for each in re.split(r"\n\s*\n", content or "") if each.strip()]


def _anchors(results: list[Result]) -> dict[tuple[str, str], str]:
    """Links go by name, so that they outlive a new claim. A repeated name gets a number."""
    seen: Counter[str] = Counter()
    anchors = {}
    for result in results:
        name = re.sub(r"\W", "_", result.entry.name)
        seen[name] += 1
        anchors[result.entry.key] = f"claim-{name}" + (f"-{seen[name]}" if seen[name] > 1 else "")
    return anchors


def _is_among_errata(result: Result) -> bool:
    entry = result.entry
    return _kind(result) == "refuted" and (entry.as_printed or entry.corrected_by is not None)


def _correction(result: Result, results: list[Result]) -> Result | None:
    return next((each for each in results if each.entry.key == result.entry.correction), None)
