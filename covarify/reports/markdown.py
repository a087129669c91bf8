"""The Markdown report. It has no times and no counts of samples, so it can be kept in git."""

from ..runner.files import display_name
from ..runner.results import LoadFailure, Result
from .errata import false_sentence
from .markdown_escape import block, paragraphs, table, text
from .plain import by_file, evidence, labelled, summary, verdict


def markdown(results: list[Result], unloaded: list[LoadFailure]) -> str:
    pieces = ["# Claims", text(summary(results, unloaded)) + "."]
    for file, group in by_file(results).items():
        pieces += [f"## {text(display_name(file))}", *paragraphs(group[0].entry.file_description)]
        rows = [
            (each.entry.name, verdict(each), each.scope or "", evidence(each)) for each in group
        ]
        pieces.append(table(("claim", "verdict", "scope", "evidence"), rows))
        for result in group:
            pieces += [f"### {heading(result)}", *details(result)]
    for failure in unloaded:
        cause = labelled((("cause", failure.message),))
        name = text(display_name(failure.file))
        pieces += [f"## {name}", "This file did not load.", block(cause)]
    return "\n\n".join(pieces) + "\n"


def heading(result: Result) -> str:
    return text(result.entry.title or "") or text(result.entry.name)


def details(result: Result) -> list[str]:
    """One claim: what it says in words, then each statement as the prover received it."""
    entry = result.entry
    facts = {
        "Claim": entry.name,
        "Source": entry.source,
        "Verdict": verdict(result),
        "Evidence": evidence(result),
        "Uses": ", ".join(used.name for used in entry.uses),
        "Corrected by": entry.corrected_by,
    }
    listed = "\n".join(f"- {label}: {text(fact)}" for label, fact in facts.items() if fact)
    groups = [tuple(row for row in part.rows if row[0] != "trust") for part in result.parts]
    groups += [(("cause", problem),) for problem in result.problems]
    quoted, rest = false_sentence(result)
    marked = [f"**False:** “{text(quoted)}”"] if quoted else []
    return [*marked, *paragraphs(rest), listed, block("\n\n".join(map(labelled, groups)))]
