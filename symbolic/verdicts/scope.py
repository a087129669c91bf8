"""What a verdict covers, in words."""

from collections.abc import Sequence
from itertools import product

from ..kernel.meaning import Witness
from ..kernel.scopes import last
from ..kernel.terms import (
    CLASSES,
    MEASURES,
    ONE,
    ZERO,
    Statement,
    Term,
    dimensions,
    fold,
    inputs_of,
    named_by,
    subterms,
    whole_number,
)
from ..kernel.variables import free_variables, functions
from ..notation.conventional import conventional, hides_a_size
from ..notation.plain import Printer, in_a_list, show
from ..notation.spellings import RANGES
from .passages import spelled, together
from .sequences import sequences

SIGN_WORDS = {"real": "", "positive": "positive ", "nonnegative": "non-negative "}
_SMOOTH, _SEQUENCE = "any smooth {}", "any {}sequence "
_LONGEST_LIMIT, _MOST_LIMITS = 40, 4


def listed(terms: Sequence[Term], most: int = 20) -> str:
    more = [f"and {len(terms) - most} more"] if len(terms) > most else []
    return in_a_list([*(show(term) for term in terms[:most]), *more])


def sign_of(function: Term) -> str:
    return str(function.data[2]) if function.operator == "apply" else "real"


def shape_in_words(matrix: Term, printer: Printer) -> str:
    sizes = matrix.rows, matrix.columns
    return "×".join(f"({printer.whole(x)})" if x.arguments else printer.whole(x) for x in sizes)


def shapes_of(mapping: Term, printer: Printer) -> str:
    """What a function of matrices takes and gives. A 1×1 value is a scalar."""
    inputs = [shape_in_words(x, printer) if x.shape else "a scalar" for x in inputs_of(mapping)]
    value = "a scalar" if mapping.shape == (ONE, ONE) else shape_in_words(mapping, printer)
    return f"from {' and '.join(inputs)} to {value}"


def scope(statement: Statement, witness: Witness | None = None, sizes: Sequence[Term] = ()) -> str:
    """What a verdict covers. A hypothesis that ties down a size is part of that.

    `sizes` are variables that count as sizes, though no matrix of the statement has them.
    """
    sizes = [*sizes, *dimensions(*statement.formulas)]
    if witness is not None:
        chosen = [f"{show(size)} = {show(witness[size])}" for size in sizes if size in witness]
        return ", ".join(chosen) or "example"
    variables, printer = free_variables(*statement.formulas), Printer(*statement.formulas)
    covered = []
    if sizes:
        limits = [formula for formula in statement.given if _mentions_size(formula, sizes)]
        covered.append(_limited(limits, printer) if limits else "all dimensions")
    quantifiers = [
        term
        for term in subterms(*map(conventional, statement.formulas))
        if term.operator in ("forall", "for_range", *CLASSES, *MEASURES)
    ]
    bound = [x for each in quantifiers for x in named_by(each.operator, each.arguments)]
    applied = functions(*statement.formulas).values()
    fixed = [
        f"{show(term)} of size {shape_in_words(term, printer)}"
        for term in dict.fromkeys([*variables, *bound])
        if term.shape == (ONE, ONE) or _has_special_size(term)
    ]
    fixed += [
        f"{printer.name(term)} {shapes_of(term, printer)}"
        for term in applied
        if term.operator == "mapping" and any(map(_has_special_size, (term, *inputs_of(term))))
    ]
    if any(not text.endswith(" 1×1") for text in fixed):
        covered = [text.replace("all dimensions", f"any {listed(sizes)}") for text in covered]
    covered += fixed
    counted = sequences(statement)
    for form, (sign, word) in product((_SMOOTH, _SEQUENCE), SIGN_WORDS.items()):
        alike = (x for x in applied if (x.data[0] in counted) == (form == _SEQUENCE))
        if names := [printer.name(term) for term in alike if sign_of(term) == sign]:
            covered.append(form.format(word) + ", ".join(names))
    if not covered and variables:
        covered.append(f"all {listed(variables, 8)}")
    for kind in MEASURES:
        declared = (each for each in statement.assumptions if each.operator == kind)
        if names := [spelled(together(each.arguments[1:])) for each in declared]:
            covered.append(f"any {kind} of finite support for {' and for '.join(names)}")
    return "; ".join(covered) or ("as stated" if quantifiers else "constants")


def _limited(limits: Sequence[Term], printer: Printer) -> str:
    """The statement shows every hypothesis, so only the short ones are repeated here."""
    short = [text for text in map(printer.brief, limits) if len(text) <= _LONGEST_LIMIT][
        :_MOST_LIMITS
    ]
    if not short:
        return "dimensions with which the hypotheses can hold"
    rest = " and the other hypotheses" if len(short) < len(limits) else ""
    return f"dimensions with {in_a_list(short)}{rest}"


def _has_special_size(term: Term) -> bool:
    """Such as 3, m + 1 or n·n, which leave some matrices out."""
    return any(size is not ONE and size.operator != "variable" for size in term.shape or ())


def merged_scope(scopes: list[str]) -> str:
    """The scopes of several parts, less each list of names that another one includes."""
    pieces = list(dict.fromkeys(piece for each in scopes for piece in each.split("; ")))
    forms = product((_SMOOTH, _SEQUENCE), reversed(SIGN_WORDS.values()))
    kinds = (*(form.format(word) for form, word in forms), "all ")
    names = {}
    for piece in pieces:
        if kind := next((each for each in kinds if piece.startswith(each)), None):
            names[piece] = {(kind, name) for name in piece.removeprefix(kind).split(", ")}
    lists = list(names.values())
    included = [
        piece
        for place, (piece, own) in enumerate(names.items())
        if own in lists[:place] or any(own < other for other in lists)
    ]
    return "; ".join(piece for piece in pieces if piece not in included)


def _mentions_size(formula: Term, sizes: Sequence[Term]) -> bool:
    """As a number or a limit, by an entry such as x[2], or by a matrix that has only its size."""
    formula = conventional(formula)

    def parts(term: Term) -> Sequence[Term]:
        if term.operator in ("matrix_variable", "identity", "zero"):
            return ()
        if term.operator == "mapping":
            return term.arguments[2:]
        return term.arguments[:1] if _covers_a_matrix(term) else term.arguments

    def visit(term: Term, below: list[bool]) -> bool:
        is_far = term.operator == "element" and any(map(whole_number, term.arguments[1:]))
        return term in sizes or is_far or any(below)

    measured = hides_a_size(formula) and bool(dimensions(formula))
    return measured or fold(formula, visit, children=parts)


def _covers_a_matrix(term: Term) -> bool:
    """Whether it is a sum or a "for all" whose index only runs along whole rows or columns."""
    if term.operator not in RANGES or term.arguments[2] is not ZERO:
        return False
    body, index, _, high = term.arguments
    uses = [
        (each, slot)
        for each in subterms(body)
        for slot, argument in enumerate(each.arguments)
        if argument is index
    ]
    entries = [(each.arguments[0], slot) for each, slot in uses if each.operator == "element"]
    lengths = [matrix.rows if slot == 1 else matrix.columns for matrix, slot in entries]
    is_whole = all(high in (last(size), -1 + size) for size in lengths)
    return is_whole and len(lengths) == len(uses) > 0
