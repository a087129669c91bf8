"""What each name of a statement is, with its shape."""

import re
from collections.abc import Sequence

from ..kernel.terms import MEANS, MEASURES, ONE, Statement, Term, dimensions, named_by, subterms
from ..kernel.variables import free_variables, functions
from ..notation.binders import binds
from ..notation.latex import latex
from ..notation.plain import Printer
from .applications import inputs
from .lines import Math, Spans
from .scope import SIGN_WORDS, shape_in_words, shapes_of, sign_of
from .sequences import integer_variables, sequences

_LIKE_CONSTANTS = ("e", "π", "pi", r"\pi", "I")


def declarations(
    statement: Statement, complete: bool = False, printer: Printer | None = None
) -> str:
    """On one plain line. Unless `complete`, it leaves out plain real numbers and sizes."""
    formulas = statement.formulas
    printer, sizes = printer or Printer(*formulas), dimensions(*formulas)
    kinds: dict[str, list[str]] = {}
    for term in _variables(statement, complete):
        scalar = "size" if term in sizes else "real"
        kind = f"{shape_in_words(term, printer)} matrix" if term.shape else scalar
        kinds.setdefault(kind, []).append(printer.whole(term))
    counted = sequences(statement)
    for name, term in functions(*formulas).items():
        sign = SIGN_WORDS[sign_of(term)]
        if name not in counted:
            kind = f"smooth {sign}function"
            kind += f" {shapes_of(term, printer)}" if term.operator == "mapping" else ""
        elif term.shape in (None, (ONE, ONE)):
            kind = f"sequence of {sign}numbers"
        else:
            kind = f"sequence of {shape_in_words(term, printer)} matrices"
        kinds.setdefault(kind, []).append(printer.name(term))
    named = [f"{name}: {text}" for text, name in printer.abbreviations.items()]
    return "; ".join([*(f"{', '.join(names)}: {kind}" for kind, names in kinds.items()), *named])


def typeset(statement: Statement, names: dict[str, str], shown: str, complete: bool) -> list[Spans]:
    """One entry for each kind of name. If `complete`, also for the bound ones that are `shown`."""

    def space(term: Term, scalar: Sequence[Term] = ()) -> str:
        if not term.shape or term.shape == scalar:
            return r"\mathbb{R}"
        sizes = term.shape[:1] if term.columns is ONE is not term.rows else term.shape
        texts = [latex(size, names=names) for size in sizes]
        texts = [f"({x})" if sizes[1:] and " + " in x else x for x in texts]
        return r"\mathbb{R}^{" + r" \times ".join(texts) + "}"

    formulas, integers = statement.formulas, integer_variables(statement)
    sizes, counted = dimensions(*formulas), sequences(statement)
    kinds: dict[tuple[str, str], list[str]] = {}
    for term in _variables(statement, complete):
        if term.shape:
            kind = rf"\in {space(term)}", "column" if term.columns is ONE else "matrix"
        elif term in sizes:
            kind = r"\in \mathbb{Z}", "size, at least 1"
        else:
            kind = (r"\in \mathbb{Z}", "") if term in integers else (r"\in \mathbb{R}", "")
        if term.data in _LIKE_CONSTANTS:
            kind = kind[0], ", ".join(filter(None, (kind[1], f"{term.data} is a variable")))
        kinds.setdefault(kind, []).append(names[term.data])
    for term, role in _bound(statement).items() if complete else ():
        if re.search(rf"(?<![A-Za-z\\]){re.escape(names[term.data])}(?![A-Za-z])", shown):
            kinds.setdefault((rf"\in {space(term)}", role), []).append(names[term.data])
    for name, term in functions(*formulas).items():
        domain = r" \times ".join(map(space, inputs(term)))
        role = f"smooth {SIGN_WORDS[sign_of(term)]}function"
        if name in counted:
            domain, role = r"\mathbb{Z}", f"{SIGN_WORDS[sign_of(term)]}sequence"
        kind = rf": {domain} \to {space(term, (ONE, ONE))}", role
        kinds.setdefault(kind, []).append(names[name])
    return [
        (Math(f"{', '.join(members)} {kind}"), *([f" ({role})"] if role else []))
        for (kind, role), members in kinds.items()
    ]


def _variables(statement: Statement, complete: bool) -> list[Term]:
    free = free_variables(*statement.formulas)
    return [term for term in free if complete or term.shape or term.data in _LIKE_CONSTANTS]


def _bound(statement: Statement) -> dict[Term, str]:
    """The variables of measures, and the other bound matrices."""
    free, roles = set(free_variables(*statement.formulas)), {}
    for term in subterms(*statement.formulas):
        for each in named_by(term.operator, term.arguments) if binds(term) else ():
            if term.operator in (*MEANS, *MEASURES):
                roles[each] = "variable of a measure"
            elif each.shape and each not in free:
                roles.setdefault(each, "bound variable")
    return roles
