"""The user's symbols and functions: one name each, and their assumptions as hypotheses."""

from collections.abc import Callable
from functools import partial
from typing import Any

import sympy

from ..kernel.terms import HALF, ONE, ZERO, Term, make, size_text, sized, variable
from .errors import StatementError
from .vocabulary.functions import function as OurFunction
from .vocabulary.nodes import MatrixDummy, shape_in_words

_DUMMIES = (sympy.Dummy, MatrixDummy)
_SIGNS = {
    **{"positive": ("greater", sympy.Gt), "negative": ("less", sympy.Lt)},
    **{"nonnegative": ("greater_equal", sympy.Ge), "nonpositive": ("less_equal", sympy.Le)},
    "nonzero": ("unequal", sympy.Ne),
}
# In order of strength, so that a symbol states each thing once.
_ASSUMPTIONS: dict[str, Callable[[Term], Term]] = {
    "zero": lambda x: make("equal", x, ZERO),
    "integer": lambda x: make("integer", x),
    "noninteger": lambda x: make("not", make("integer", x)),
    **{fact: partial(lambda name, x: make(name, x, ZERO), to[0]) for fact, to in _SIGNS.items()},
    "even": lambda x: make("integer", HALF * x),
    "odd": lambda x: make("integer", HALF * (x + 1)),
}


def declared_sign(symbol: Any) -> Any:
    """The SymPy relation to 0 that the symbol is declared to have, or None."""
    return next((to[1] for fact, to in _SIGNS.items() if symbol.assumptions0.get(fact)), None)


def _implied(**assumptions: bool) -> dict[str, bool]:
    return dict(sympy.Symbol("x", real=True, **assumptions).assumptions0)


def _expressed(name: str, declared: dict[str, bool]) -> list[str]:
    """The few assumptions that imply all the declared ones. Refuses any that we cannot state."""
    declared = {fact: value for fact, value in declared.items() if value is not None}
    try:
        closure = dict(sympy.Symbol("x", **{"real": True, **declared}).assumptions0)
    except ValueError:
        closure = {}
    if not closure.get("real"):
        raise StatementError(f"{name} is declared not to be a real number, but everything is real")
    chosen: dict[str, bool] = {}
    for fact in _ASSUMPTIONS:
        if closure.get(fact) and not _implied(**chosen).get(fact):
            chosen[fact] = True
    implied = _implied(**chosen)
    rest = [f"{fact}={value}" for fact, value in closure.items() if implied.get(fact) != value]
    if rest:
        raise StatementError(
            f"the prover cannot use these assumptions on {name}: {', '.join(sorted(rest))}. "
            "Declare it without them, and state what you need in `given`"
        )
    return list(chosen)


def declared(symbol: Any) -> list[str]:
    """The assumptions of a symbol, such as "positive". A matrix has none."""
    return _expressed(symbol.name, symbol.assumptions0) if isinstance(symbol, sympy.Symbol) else []


def assumptions_of(symbol: Any, term: Term) -> list[Term]:
    return [_ASSUMPTIONS[fact](term) for fact in declared(symbol)]


def _identity(thing: Any) -> Any:
    """SymPy's plain `Function` and our scalar one mean the same."""
    if isinstance(thing, sympy.FunctionClass) and not _expressed(thing.name, thing._kwargs):
        return OurFunction(thing.name)
    return thing


def in_words(term: Term) -> str:
    return "a {}×{} matrix".format(*map(size_text, term.shape)) if term.shape else "a scalar"


def _describe(thing: Any) -> str:
    if isinstance(thing, OurFunction):
        return f"a cv.function whose value is {shape_in_words(thing.sizes)}"
    if isinstance(thing, sympy.MatrixSymbol):
        return "a {}×{} MatrixSymbol".format(*thing.shape)
    if isinstance(thing, sympy.Symbol):
        facts = [*(["real"] if thing.is_real else []), *declared(thing)]
        return f"a Symbol ({', '.join(facts) or 'no assumptions'})"
    return f"a Function ({', '.join(thing._kwargs) or 'no assumptions'})"


class Symbols:
    """Hands out the kernel's variables, and remembers which SymPy object each stands for.

    A caller that makes variables of its own passes `is_taken`. A user's symbol for which that is
    true gets `_own` after its name.
    """

    def __init__(self, is_taken: Callable[[Any], bool] = lambda thing: False) -> None:
        self._is_taken = is_taken
        self.originals: dict[Term | str, Any] = {}
        self.entries: set[Any] = set()  # The variables that SymPy made for `applyfunc`.
        self.supports: dict[Term, Term] = {}  # The signs that a text gives a measure's variables.
        self.as_sizes: dict[Any, Any] = {}  # The user's symbols that stand for the caller's sizes.
        self._owners: dict[str, Any] = {}
        self._names: dict[Any, str] = {}
        self._sizes: dict[str, tuple[Term, ...]] = {}
        self._first_uses: dict[str, list[Term]] = {}

    def _name(self, thing: Any) -> str:
        if thing not in self._names:
            name = str(thing.name) + "_own" * self._is_taken(thing)
            if isinstance(thing, _DUMMIES) or isinstance(self._owners.get(name), _DUMMIES):
                name = "u" if name.startswith("Dummy_") else name
                name = "ξ" if thing in self.entries else name
                is_ours = thing not in self.entries and self._is_taken(sympy.Symbol(f"{name}′"))
                while name in self._owners:
                    name += "_own" if is_ours else "′"
            if name.startswith("#"):
                raise StatementError(f"a name cannot start with #, as {name!r} does")
            owner = self._owners.setdefault(name, thing)
            if owner != thing and _identity(owner) != _identity(thing):
                raise StatementError(
                    f"two different things are both named {name}: {_describe(owner)} and "
                    f"{_describe(thing)}. Create it once and use that object everywhere"
                )
            self._names[thing] = name
        return self._names[thing]

    def variable(self, symbol: Any, *sizes: Term) -> Term:
        name = self._name(symbol)
        term = make("matrix_variable", *sizes, data=name) if sizes else variable(name)
        self.originals[term] = symbol
        return term

    def real(self, name: str) -> Term:
        """The variable for a name that only a text has."""
        return self.variable(sympy.Symbol(name, real=True))

    def bound(self, name: str) -> Term:
        """A new variable for a binder of ours. No name of the user's ever refers to it."""
        return variable(self._name(sympy.Dummy(name)))

    def declare(self, function: Any, *sizes: Term) -> str:
        """Make a function known, with the shape of its value if that is a matrix."""
        name = self._name(function)
        self.originals.setdefault(name, function)
        self._sizes.setdefault(name, sizes)
        return name

    def application(self, function: Any, arguments: list[Term], *sizes: Term) -> Term:
        name = self.declare(function, *sizes)
        sizes = self._sizes[name]
        first = self._first_uses.setdefault(name, arguments)
        if len(first) != len(arguments) or not arguments:
            raise StatementError(f"{name} must always take the same, positive number of arguments")
        for before, now in zip(first, arguments, strict=True):
            if before.shape != now.shape:
                number = next((x.data for x in (before, now) if x.operator == "variable"), None)
                fix = f"Declare {number} as a matrix" if number else "Transpose one"
                raise StatementError(
                    f"{name} takes {in_words(before)} in one place and {in_words(now)} in another. "
                    f"{fix} if that is meant, or use two functions"
                )
        facts = [] if isinstance(function, OurFunction) else _expressed(name, function._kwargs)
        if sizes or any(argument.shape for argument in arguments):
            if facts:
                raise StatementError(
                    f"a function of a matrix cannot be declared {facts[0]}. "
                    f"State that in `given`, as in cv.forall(X, {name}(X) > 0)"
                )
            value = make("mapping", *sized(*sizes or (ONE, ONE)), *arguments, data=(name, ()))
            return value if sizes else make("trace", value)
        if facts not in ([], ["positive"], ["nonnegative"]):
            raise StatementError(
                f"a function can be real, positive or nonnegative, but {name} is {facts[0]}. "
                "State what you need of its values in `given`"
            )
        return make("apply", *arguments, data=(name, (0,) * len(arguments), [*facts, "real"][0]))

    def assumptions(self, variables: list[Term]) -> tuple[Term, ...]:
        return tuple(
            x for each in variables for x in assumptions_of(self.originals.get(each), each)
        )
