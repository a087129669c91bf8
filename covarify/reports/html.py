"""The HTML report: one file, with its styles, script and pictures inside."""

import re
from collections import Counter

import jinja2

from ..runner.files import display_name
from ..runner.results import LoadFailure, Result
from ..symbolic.notation.escape import printable
from ..symbolic.verdicts.lines import Math
from .errata import false_sentence, is_erratum, is_refuted, slips
from .graph import diagrams
from .lemmas import checked_uses
from .plain import by_file, evidence, split_paragraphs, summary, verdict
from .wrapping import formula

_SEARCHED = ("claim", "given", "with")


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
        false_sentence=false_sentence,
        formula=formula,
        paragraphs=split_paragraphs,
        verdict=verdict,
        words=_words,
    )
    environment.tests.update(
        erratum=is_erratum, math=lambda span: isinstance(span, Math), refuted=is_refuted
    )
    errata = [each for each in results if is_erratum(each)]
    corrected = [x for x in results if is_refuted(x) and x.entry.corrected_by and not is_erratum(x)]
    return environment.get_template("report.html").render(
        summary=summary(results, unloaded),
        results={result.entry.key: result for result in results},
        kinds=Counter(map(_kind, results)).most_common(),
        files=by_file(results),
        unloaded=unloaded,
        anchors=_anchors(results),
        errata=slips(errata, results),
        refuted_quotations=len(errata),
        corrected=slips(corrected, results),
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


def _words(result: Result) -> str:
    """What the search goes by."""
    entry = result.entry
    stated = (text for part in result.parts for label, text in part.rows if label in _SEARCHED)
    texts = (entry.name, entry.title, entry.source, entry.description, display_name(entry.file))
    return " ".join(filter(None, (*texts, verdict(result), *stated)))


def _anchors(results: list[Result]) -> dict[tuple[str, str], str]:
    """Links go by name, so that they outlive a new claim. A repeated name gets a number."""
    seen: Counter[str] = Counter()
    anchors = {}
    for result in results:
        name = re.sub(r"\W", "_", result.entry.name)
        seen[name] += 1
        anchors[result.entry.key] = f"claim-{name}" + (f"-{seen[name]}" if seen[name] > 1 else "")
    return anchors
