"""The table of axioms, and those of logic. The rest are in `theories`.

An axiom is a function from terms to a `Law`. It must hold for all values of those terms, also
outside their domains, where `meaning` says what the values are.
"""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from .errors import Rejected
from .logic import negate
from .terms import SCOPES, Term, equal, fold, make, rebuild, subterms, whole_number


class Law(NamedTuple):
    """The conclusion holds wherever all the premises do."""

    premises: Sequence[Term]
    conclusion: Term


class Axiom(NamedTuple):
    """`sorts` is a pattern for its terms, and `statement` its docstring, which proofs cite."""

    sorts: str
    law: Callable[..., Law]
    statement: str


AXIOMS: dict[str, Axiom] = {}
Registration = Callable[[Callable[..., Law]], Callable[..., Law]]


def axiom(sorts: str, converse: bool = False) -> Registration:
    """Register a law over terms of these sorts; with `converse`, also `NAME_converse`."""

    def register(law: Callable[..., Law]) -> Callable[..., Law]:
        def reversed_law(*terms: Term) -> Law:
            (premise,), conclusion = law(*terms)
            return Law([conclusion], premise)

        statement = " ".join((law.__doc__ or "").split())
        AXIOMS[law.__name__] = Axiom(sorts, law, statement)
        if converse:
            AXIOMS[f"{law.__name__}_converse"] = Axiom(sorts, reversed_law, statement)
        return law

    return register


def instantiate(name: str, terms: Sequence[Term]) -> Law:
    sorts, law, _ = AXIOMS[name]
    require(re.fullmatch(sorts, "".join(term.sort for term in terms)), f"bad terms for {name}")
    return law(*terms)


def require(condition: object, message: str = "the axiom does not apply to these terms") -> None:
    if not condition:
        raise Rejected(message)


@axiom("f")
def excluded_middle(formula: Term) -> Law:
    """A formula is true or false."""
    return Law([], make("or", formula, negate(formula)))


@axiom("ss|mm|ff")
def congruence(old: Term, new: Term) -> Law:
    """Equal arguments give equal values."""
    require((old.operator, old.data) == (new.operator, new.data))
    require(old.operator not in ("defined", "smooth"))  # These depend on more than a value.
    require(old.operator not in SCOPES)  # Their bodies are no terms of their own.
    pairs = zip(old.arguments, new.arguments, strict=True)
    premises = [equal(before, after) for before, after in pairs if before is not after]
    return Law([*premises, old], new) if old.sort == "f" else Law(premises, equal(old, new))


@axiom("f(ss|mm)+")
def substitution(formula: Term, *sides: Term) -> Law:
    """Equal terms may stand for each other, also under a binder."""
    require(all(term.operator not in ("defined", "smooth") for term in subterms(formula)))
    require(not any(side.loose for side in sides), "a bound variable is outside its binder")
    pairs = dict(zip(sides[::2], sides[1::2], strict=True))
    changed = dict(pairs)
    premise = fold(formula, rebuild, changed)
    # With another size, a matrix of the same name is another variable.
    require(all(old.shape == new.shape for old, new in changed.items()), "a size cannot change")
    return Law([*(equal(*pair) for pair in pairs.items()), premise], formula)


@axiom("s")
def if_true(choice: Term) -> Law:
    """Where its condition holds, a choice is its first branch."""
    require(choice.operator == "if")
    return Law([choice.arguments[0]], equal(choice, choice.arguments[1]))


@axiom("s")
def if_false(choice: Term) -> Law:
    """Where its condition fails, a choice is its second branch."""
    require(choice.operator == "if")
    return Law([negate(choice.arguments[0])], equal(choice, choice.arguments[2]))


def counted_terms(terms: tuple[Term, ...]) -> list[tuple[Term, Term]]:
    """Terms, each with a literal integer."""
    require(all(whole_number(count) is not None for count in terms[1::2]))
    return list(zip(terms[::2], terms[1::2], strict=True))
