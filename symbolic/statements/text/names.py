"""What each name in a text stands for: a variable, a constant, or a function."""

import difflib
from collections import Counter
from collections.abc import Callable, Container, Iterable
from functools import partial

import sympy

from ...kernel.errors import Rejected
from ...kernel.terms import HALF, PI, Term, make, number, signature, variable, whole_number
from ...notation.lettering import GREEK
from ...notation.spellings import SPELLINGS
from ..from_sympy import MOST_ORDER
from ..symbols import Symbols
from .shapes import DECLARE, IDENTITY, E, claim, matrix, relation, scalar, settled
from .tokens import likeness, plain_name

_CONSTANTS = {"pi": PI, "π": PI, "e": E, "ℯ": E, "ⅇ": E}
_LONGEST_PRODUCT = 20
_NOT_NUMBERS = ("inf", "infinity", "infty", "oo", "zoo", "nan", "true", "false", "none")


def _applied(operator: str, *arguments: Term) -> Term:
    """The operator on arguments that are fitted to its signature, as a 1×1 matrix to a scalar."""
    pattern, result = signature(operator)
    if result == "f" and pattern.startswith("ss"):
        return relation(operator, *arguments)
    fix = "Write det(A) or norm(v) if that is meant" if operator == "abs" else ""
    fit: dict[str, Callable[[Term], Term]] = {"s": partial(scalar, fix=fix), "f": claim}
    fit["m"] = matrix if result == "m" else lambda term: matrix(settled(term))
    sorts = pattern if pattern.isalpha() else pattern[0] * len(arguments)
    return make(operator, *(fit[sort](term) for sort, term in zip(sorts, arguments, strict=True)))


def _arity(operator: str) -> tuple[int, int | None]:
    pattern = signature(operator)[0].partition("|")[0]
    return (len(pattern), len(pattern)) if pattern.isalpha() else (2, None)


def _logarithm(argument: Term, base: Term = E) -> Term:
    natural = _applied("log", argument)
    return natural if base is E else natural / _applied("log", base)


def _norm(vector: Term) -> Term:
    if number(1) not in (matrix(vector).rows, vector.columns):
        raise Rejected("a matrix has many norms. Write sqrt(tr(A'*A)) for Frobenius's")
    return (
        make("trace", vector.T * vector if vector.columns.data == 1 else vector * vector.T) ** HALF
    )


def _derivative(body: Term, *rest: Term) -> Term:
    targets: list[Term] = []
    for last, part in zip((body, *rest), rest, strict=False):
        if part.operator == "variable":
            targets.append(part)
        elif targets and last is targets[-1] and 0 < (whole_number(part) or 0) <= MOST_ORDER:
            targets += [last] * (int(part.data.p) - 1)
        else:
            raise Rejected(
                f"write diff(y, x) or diff(y, x, 2): x a variable, order 1 to {MOST_ORDER}"
            )
    body = scalar(body)
    if body.operator == "variable" and body not in targets:
        raise Rejected(f"{body.data} is a variable. Write {body.data}(x) if it is a function")
    for target in targets:
        body = make("derivative", body, target)
    return body


# Each function's least and most arguments, and what builds it.
_Function = tuple[int, int | None, Callable[..., Term]]
_FUNCTIONS: dict[str, _Function] = {
    **{
        name: (*_arity(operator), partial(_applied, operator))
        for operator, spelling in SPELLINGS.items()
        for name in spelling.text
    },
    **dict.fromkeys(("log", "ln"), (1, 2, _logarithm)),
    "log2": (1, 1, lambda x: _logarithm(x, number(2))),
    "log10": (1, 1, lambda x: _logarithm(x, number(10))),
    "log1p": (1, 1, lambda x: _logarithm(1 + scalar(x))),
    "sqrt": (1, 1, lambda x: scalar(x) ** HALF),
    "norm": (1, 1, _norm),
    "scalar": (1, 1, scalar),
    **dict.fromkeys(("diff", "Derivative"), (2, None, _derivative)),
}


def built_in(name: str, arguments: list[Term]) -> Term:
    least, most, build = _FUNCTIONS[name]
    if not least <= len(arguments) <= (most or len(arguments)):
        count = least if least == most else f"{least} or {most or 'more'}"
        raise Rejected(
            f"{name} takes {count} argument{'s' if count != 1 else ''}, not {len(arguments)}"
        )
    return build(*arguments)


def is_built_in(name: str) -> bool:
    return name in _FUNCTIONS


def is_run_of_letters(name: str) -> bool:
    """Whether a name, such as xy, looks like a product that was typed without its signs."""
    is_word = name in _FUNCTIONS or name in _CONSTANTS or name in GREEK
    return name.isalpha() and 1 < len(name) <= 3 and not is_word


def _split(name: str, pieces: Container[str]) -> list[str] | None:
    """The name as a run of other names, in as few as it can be."""
    runs: dict[int, list[str]] = {0: []}
    for end in range(1, len(name) + 1):
        options = [[*run, name[at:end]] for at, run in runs.items() if name[at:end] in pieces]
        if options := [run for run in options if run != [name]]:
            runs[end] = min(options, key=len)
    return runs.get(len(name))


class Names:
    """The names of one statement. Those that SymPy objects or declarations gave come first."""

    def __init__(self, symbols: Symbols, in_use: Iterable[str]) -> None:
        self._symbols = symbols
        named = [(plain_name(each.name), key, each) for key, each in symbols.originals.items()]
        self._variables = {name: key for name, key, _ in named if isinstance(key, Term)}
        self._functions = {name: each for name, key, each in named if isinstance(key, str)}
        self._counts = Counter(name for name, _, _ in named)
        self._spellings = {likeness(name): name for name in (*self._variables, *self._functions)}
        self._has_matrices = any(term.shape for term in self._variables.values())
        self.in_use = {*in_use, *self._variables}
        self.introduced: list[str] = []
        self.notes: list[str] = []

    def value(self, name: str) -> Term:
        self._require_one(name)
        if name in self._variables:
            return self._variables[name]
        if name in _CONSTANTS:
            return _CONSTANTS[name]
        if name == "I" and self._has_matrices and name not in self._functions:
            return IDENTITY
        if self._is_function(name):
            raise Rejected(f"{name} is a function. Write {name}(x), and its power as {name}(x)^2")
        if name.lower() in _NOT_NUMBERS:
            raise Rejected(f"{name} is not a real number. Leave it out, or rename the variable")
        if name.startswith("I_") and self._has_matrices:
            raise Rejected(f"write I or Identity({name[2:]}), or rename the variable")
        other = self._spellings.setdefault(likeness(name), name)
        if other != name and not (other + name).isascii():
            raise Rejected(f"are {other} and {name} one variable? Spell them alike, or rename one")
        self._check_for_a_product(name)
        self.introduced.append(name)
        self._variables[name] = self._symbols.variable(sympy.Symbol(name, real=True))
        return self._variables[name]

    def _check_for_a_product(self, name: str) -> None:
        """AB is no new scalar if A and B are matrices. Beside x and y, xy may be one."""
        if len(name) > _LONGEST_PRODUCT or name in GREEK:
            return
        matrices = {each for each, term in self._variables.items() if term.shape}
        matrices |= {"I"} if matrices else set()
        if run := _split(name, matrices):
            raise Rejected(f"write {'*'.join(run)} for a product, or give the scalar another name")
        run = _split(name, self.in_use | {"pi"})
        if not run and len(name) == 2 and name[0] in matrices and name[1].islower():
            run = list(name)
        meant = "*".join(run) if run else None
        for cut in range(2, len(name)):
            if self._is_function(name[:cut]) and name[cut:] in self.in_use:
                meant = f"{name[:cut]}({name[cut:]})"
        if meant:
            self.notes.append(f"{name} was read as one new scalar. Write {meant} if that is meant")
        elif any(each in name and not each.islower() for each in matrices - {"I"}):
            self.notes.append(f"{name} was read as a new scalar. Matrices take A*B, A' and inv(A)")

    def call(self, name: str, arguments: list[Term], order: int = 0) -> Term:
        """The function, or its derivative of that order, at the arguments."""
        self._require_one(name)
        if not self._is_function(name):
            near = difflib.get_close_matches(name.lower(), _FUNCTIONS, n=1, cutoff=0.7)
            fixes = f"Write {name}*(...) for a product, or declare it with --function {name}"
            guess = f"Did you mean {near[0]}? " if near and name not in self._variables else ""
            raise Rejected(f"{name} is not a known function. {guess}{fixes}")
        if order and (len(arguments) > 1 or order > MOST_ORDER):
            raise Rejected(f"primes need one argument, and {MOST_ORDER} is the most. Use diff")
        if name in self._functions:
            term = self._symbols.application(self._functions[name], [*map(scalar, arguments)])
            marked = term.data[0], (order,), term.data[2]
            return make("apply", *term.arguments, data=marked) if order else term
        if not order:
            return built_in(name, arguments)
        point = scalar(arguments[0], DECLARE)
        slot = point if point.operator == "variable" else variable("ξ′")
        slope = _derivative(built_in(name, [slot]), slot, number(order))
        return slope if slot is point else make("substitute", slope, slot, point)

    def _require_one(self, name: str) -> None:
        if self._counts[name] > 1:
            raise Rejected(f"{name} may mean either of two SymPy objects. Rename one of them")

    def _is_function(self, name: str) -> bool:
        return name in self._functions or (name in _FUNCTIONS and name not in self._variables)
