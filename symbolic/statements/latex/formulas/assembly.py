"""A link and its hypotheses as one statement. What only the whole can show is settled here."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count

from ....kernel.errors import Rejected
from ....kernel.terms import (
    CLASSES,
    FUNCTIONS,
    MEANS,
    ONE,
    TRUE,
    Term,
    all_of,
    conjuncts,
    dimensions,
    fold,
    rebuild,
    subterms,
)
from ....kernel.variables import free_variables, functions
from ...errors import StatementError
from ...from_sympy import Reader
from ...symbols import Symbols
from .context import names_in, point_of
from .formula import Formula
from .means import ALL_RANDOM, over_all
from .names import Declaration, Names
from .properties import ITS_INPUT, with_its_input


def completed(
    formulas: Sequence[Formula], names: Names, reader: Reader, others: Iterable[Term] = ()
) -> list[Formula]:
    """With bare classes and means filled in, and with their names made known to the reader.

    `others` are the statement's formulas that are not in LaTeX.
    """
    terms = subterms(*(formula.term for formula in formulas), *others)
    used = names_in(*terms)
    declared = {each.name: each for each in names.declared.values() if each.name in used}
    uses = {x.data[0]: x for x in terms if x.operator in FUNCTIONS and ITS_INPUT not in x.arguments}
    random = [each.term for each in declared.values() if each.kind == "random" and each.term]
    letters = (f"{letter}{lap or ''}" for lap in count() for letter in "uvw")
    letter = next(each for each in letters if each not in used)

    def visit(term: Term, arguments: list[Term]) -> Term:
        term = rebuild(term, arguments)
        if term.operator not in CLASSES or term.arguments[1] is not ITS_INPUT:
            return over_all(term, random)
        [name] = names_in(term.arguments[0]) & {x for x, y in declared.items() if not y.term}
        if name not in uses and not term.arguments[3:]:
            return TRUE
        # What it says of its constants is the same for any input, so a number will do.
        point = point_of(uses[name]) if name in uses else [ONE]
        return with_its_input(term, declared[name], point, letter)

    for each in declared.values():
        if each.term:
            reader.read(each.original)
    done, is_open = [], ALL_RANDOM in terms or ITS_INPUT in terms
    for formula in formulas:
        try:
            term = fold(formula.term, visit) if is_open else formula.term
            _check_applications(term, declared, reader.symbols)
        except (Rejected, StatementError) as error:
            formula.place.refuse(str(error))
        done.append(replace(formula, term=term))
    return done


def _check_applications(term: Term, declared: dict[str, Declaration], symbols: Symbols) -> None:
    for each in subterms(term):
        if each.operator in FUNCTIONS and (function := declared.get(each.data[0])):
            symbols.application(function.original, list(point_of(each)), *function.sizes)


def restrict_measures(formulas: Sequence[Formula], names: Names, symbols: Symbols) -> None:
    """A hypothesis on a random variable holds for each of its values."""
    terms = subterms(*(formula.term for formula in formulas))
    groups = {term.arguments[1:] for term in terms if term.operator in MEANS}
    random = set(names.of_kind("random")).intersection(each for group in groups for each in group)
    for formula in formulas[1:] if random else ():
        for part in conjuncts(formula.term):
            varying = random.intersection(free_variables(part))
            if not varying:
                continue
            if fixed := _equal_to_a_random(part, random):
                formula.place.refuse(
                    f"{fixed} depends on a random variable, so declare it as random too"
                )
            group = next((each for each in groups if varying <= set(each)), None)
            if group is None or any(each.operator in MEANS for each in subterms(part)):
                formula.place.refuse(
                    "this hypothesis has a random variable outside its mean, and cannot be stated "
                    "for each of its values. Write it into the display"
                )
            symbols.supports[group[0]] = all_of([symbols.supports.get(group[0], TRUE), part])


def _equal_to_a_random(hypothesis: Term, random: set[Term]) -> str | None:
    """A name that is not random, on the far side of an equation from one that is.

    To hold for each value of the random one, the equation would leave it just one.
    """
    for equation in (each for each in subterms(hypothesis) if each.operator == "equal"):
        steady = [x for x in equation.arguments if random.isdisjoint(free_variables(x))]
        if len(steady) == 1:
            sizes = names_in(*dimensions(equation))
            sequences = sorted(functions(steady[0]))
            if found := sequences or sorted(names_in(steady[0]) - sizes):
                return found[0]
    return None
