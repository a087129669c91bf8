"""A user's goal and hypotheses as one statement, or an error that says what went wrong."""

from collections.abc import Iterable
from typing import Any

import sympy

from ..kernel.terms import CLASSES, FALSE, TRUE, Statement, Term, dimensions, subterms
from ..kernel.variables import free_variables
from ..notation.plain import show
from ..notation.spellings import RANGES
from .errors import StatementError
from .from_sympy import Reader
from .measures import declared_measures
from .reading import Reading as Reading
from .text.exponents import unstated
from .text.names import MOST_NOTES
from .text.to_terms import read_texts
from .text.tokens import LATEX, Source
from .to_sympy import to_sympy
from .vocabulary.functions import function

_ALREADY_TRUE = (
    "SymPy evaluated it before the prover could see it, and it does that even where a claim is "
    "only conditional (x/x, sqrt(x)**2, A*A.I) or false. Use cv.equal in place of Eq and cv.inv in "
    'place of .I, pass evaluate=False, or give the claim as text: cv.prove("x/x = 1")'
)
_ALREADY_FALSE = (
    "SymPy evaluated it before the prover could see it. The usual causes are floats (use "
    "Rational), 0 in place of ZeroMatrix, sides of different shapes, and a symbol's own "
    "assumptions. Use cv.equal in place of Eq, pass evaluate=False, or give the claim as text"
)


def read_formula(reader: Reader, source: Any, role: str) -> Term:
    if isinstance(source, bool) or type(source).__name__ in ("bool", "bool_"):
        raise StatementError(
            f"{role} is the Python value {source}, not a statement: == and != compare at once. "
            "Write sympy.Eq(a, b) or cv.equal(a, b), and sympy.Ne(a, b)"
        )
    if type(source).__name__ == "Verdict":
        raise StatementError(f"{role} is a verdict, not a statement. Pass a lemma in `using`")
    if type(source).__name__ == "ndarray":
        raise StatementError(f"{role} is a NumPy array. Compare SymPy matrices with Eq or Ne")
    formula = reader.read(source)
    if formula.sort != "f":
        raise StatementError(f"{role} is an expression, not a claim. Use Eq, Ne, < or <= on it")
    if formula is FALSE:
        raise StatementError(f"{role} is already `false`. {_ALREADY_FALSE}")
    return formula


def as_list(given: Any) -> list[Any]:
    """One hypothesis may come without its list."""
    single = isinstance(given, str | sympy.Basic) or not isinstance(given, Iterable)
    return [] if given is None else [given] if single else list(given)


def _check_parts_of_sizes(reader: Reader, sizes: list[Term], *formulas: Term) -> None:
    """The kernel takes each symbol in a size to be a size, but k + 1 is one at k = 0 too."""
    whole = {size for term in subterms(*formulas) for size in term.shape or ()}
    for part in sizes:
        symbol = reader.symbols.originals.get(part)
        if (
            part not in whole
            and symbol is not None
            and not (symbol.is_integer and symbol.is_positive)
        ):
            raise StatementError(
                f"{symbol} is part of a size, so it must be a positive integer. "
                "Declare it with integer=True, positive=True"
            )


def _check_limits(reader: Reader, *formulas: Term) -> None:
    """A limit that may be whole is left to the verdict, which is conditional on that."""
    for term in (each for each in subterms(*formulas) if each.operator in RANGES):
        for limit in term.arguments[2:]:
            if to_sympy(limit, reader.symbols.originals).is_integer is False:
                raise StatementError(
                    f"{show(term.arguments[1])} runs over integers, but its limit "
                    f"{show(limit, 60)} is not one. Use an integer, or take the floor"
                )


def _fixed_in_constants(*formulas: Term) -> list[str]:
    """A paper's L(y) may mean a local constant, but ours is outside the variable's scope."""
    return [
        f"the {show(term.arguments[1])} in the constant {show(constant, 60)} is one fixed value, "
        f"and not the {show(term.arguments[1])} that {term.operator} binds"
        for term in subterms(*formulas)
        if term.operator in CLASSES
        for constant in term.arguments[3:]
        if term.arguments[1] in free_variables(constant)
    ]


def assemble(reader: Reader, goal: Term, hypotheses: Iterable[Term]) -> Reading:
    """Add the assumptions of the symbols that the formulas use."""
    kept = tuple(dict.fromkeys(formula for formula in hypotheses if formula is not TRUE))
    variables = free_variables(goal, *kept)
    sizes = dimensions(goal, *kept)
    _check_parts_of_sizes(reader, sizes, goal, *kept)
    _check_limits(reader, goal, *kept)
    # A size is a positive integer whatever its symbol says.
    assumptions = tuple(
        formula
        for formula in reader.symbols.assumptions(variables)
        if formula.arguments[0] not in sizes
        or formula.operator not in ("integer", "greater", "greater_equal", "unequal")
    )
    statement = Statement(
        goal, kept, (*assumptions, *declared_measures(reader.symbols, goal, *kept))
    )
    notes = *reader.notes, *dict.fromkeys(_fixed_in_constants(goal, *kept))
    return Reading(statement, reader.symbols.originals, notes)


def read_statement(goal: Any, given: Any = (), declared: Iterable[Any] = ()) -> Reading:
    """A name in a text means the SymPy object of that name in the statement, or in `declared`."""
    reader = Reader()
    for thing in declared:
        if isinstance(thing, sympy.FunctionClass | function):
            reader.symbols.declare(thing, *map(reader.read, getattr(thing, "sizes", ())))
        else:
            reader.read(thing)
    hypotheses = enumerate(as_list(given), start=1)
    sources = {"the goal": goal, **{f"hypothesis {place}": each for place, each in hypotheses}}
    formulas = {
        role: read_formula(reader, source, role)
        for role, source in sources.items()
        if not isinstance(source, str)
    }
    if formulas.get("the goal") is TRUE:
        raise StatementError(f"the goal is already `true`. {_ALREADY_TRUE}")
    texts = [Source(text, role) for role, text in sources.items() if isinstance(text, str)]
    in_latex = {text.role: text.text for text in texts if LATEX.search(text.text)}
    if plain := [text for text in texts if text.role not in in_latex]:
        formulas |= _read_texts(reader, plain, formulas)
    if in_latex:
        from .latex.alone import read_latex  # Most statements need none of its modules.

        formulas |= read_latex(reader, in_latex, formulas)
    first, *rest = (formulas[role] for role in sources)
    reading = assemble(reader, first, rest)
    for role in (text.role for text in texts if text.role != "the goal"):
        if part := unstated(formulas[role], reading.statement):
            raise StatementError(
                f"in {role}, the power of a matrix must be a fraction or an integer, but "
                f"{show(part, 40)} may be neither. Write a number, as in A^(1/2), or state that "
                "it is whole, as in integer(k)"
            )
    return reading


def _read_texts(reader: Reader, texts: list[Source], others: dict[str, Term]) -> dict[str, Term]:
    terms, names = read_texts(reader, texts)
    reader.notes += names.notes[:MOST_NOTES]
    vanished = [role for role, formula in others.items() if formula is TRUE]
    if vanished and names.introduced:
        raise StatementError(
            f"SymPy evaluated {vanished[0]} to `true`, so what it said of "
            f"{' or '.join(names.introduced[:5])} is lost. Give that hypothesis as text too"
        )
    return {text.role: term for text, term in zip(texts, terms, strict=True)}
