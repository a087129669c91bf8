"""What each name in a text stands for: a variable, a constant, or a function."""

import difflib
import re
from collections import Counter
from collections.abc import Callable, Container, Iterable
from functools import partial
from typing import TYPE_CHECKING

from ...kernel.errors import Rejected
from ...kernel.terms import (
    HALF,
    ONE,
    PI,
    VARIABLES,
    Shape,
    Term,
    all_of,
    dimensions,
    make,
    number,
    signature,
)
from ...notation.lettering import GREEK
from ...notation.spellings import SPELLINGS
from ..errors import StatementError
from ..limits import MOST_ORDER
from . import binders, matrices
from .matrices import known, square
from .shapes import DECLARE, IDENTITY, E, claim, lowered, matrix, relation, scalar, settled, value
from .tokens import likeness, plain_name

if TYPE_CHECKING:
    from ..from_sympy import Reader

MOST_NOTES = 5
_CONSTANTS = {"pi": PI, "π": PI, "e": E, "ℯ": E, "ⅇ": E}
_LONGEST_PRODUCT = 20
_SUBSCRIPTED = re.compile(r"(.+?)(?:_?[0-9]+|_[a-z]{1,2})")
_NOT_NUMBERS = ("inf", "infinity", "infty", "oo", "zoo", "nan", "true", "false", "none")
_FOR_A_MATRIX = {
    "abs": "Write det(A), norm(v) or abs.(A), whichever is meant",
    "exp": "Write expm(A), or exp.(A) for each entry",
    "sqrt": "Write sqrtm(A), or sqrt.(A) for each entry",
}


def _applied(operator: str, *arguments: Term) -> Term:
    """The operator on arguments that are fitted to its signature, as a 1×1 matrix to a scalar."""
    pattern, result = signature(operator)
    if result == "f" and pattern.startswith("ss"):
        return relation(operator, *arguments)
    entrywise = f"Write {operator}.(A) for each entry" if (pattern, result) == ("s", "s") else ""
    fix = _FOR_A_MATRIX.get(operator, entrywise)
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


# Each function's least and most arguments, and what builds it.
_Function = tuple[int, int | None, Callable[..., Term]]
_STRUCTURED: dict[str, Callable[..., Term]] = {
    "hadamard": partial(matrices.same_shaped, "hadamard"),
    "kronecker": matrices.kronecker,
    "diagonal_matrix": matrices.diagonal_matrix,
    "diagonal": lambda a: make("diagonal", square(known(a), "a diagonal")),
    "vec": lambda a: make("vec", known(a)),
    "expm": lambda a: make("expm", square(known(a), "expm")),
    "softmax": lambda v: make("softmax", matrices.column(v, "softmax")),
    "delta": partial(_applied, "delta"),
}
# These are functions only where they are called, so that each may also name a variable.
_WHEN_CALLED: dict[str, _Function] = {
    **{
        name: (*_arity(operator), build)
        for operator, build in _STRUCTURED.items()
        for name in SPELLINGS[operator].text
    },
    "dot": (2, 2, partial(matrices.same_shaped, "dot")),
    "ones": (1, 2, lambda rows, columns=ONE: _applied("ones", rows, columns)),
    "sqrtm": (1, 1, lambda a: make("power_of", square(known(a), "a root"), HALF)),
    "logdet": (1, 1, lambda a: make("log", make("determinant", square(known(a), "logdet")))),
    "grad": (2, 2, partial(binders.in_matrix, "gradient")),
    **{name: (2, 2, partial(binders.in_matrix, name)) for name in ("jacobian", "hessian")},
}
SPECIAL_FORMS = ("forall", "power", *binders.FORMS)  # `calls` reads these.
_RESERVED: dict[str, _Function] = {
    **{
        name: (*_arity(operator), partial(_applied, operator))
        for operator, spelling in SPELLINGS.items()
        for name in spelling.text
        if name not in _WHEN_CALLED
    },
    **dict.fromkeys(("log", "ln"), (1, 2, _logarithm)),
    "log2": (1, 1, lambda x: _logarithm(x, number(2))),
    "log10": (1, 1, lambda x: _logarithm(x, number(10))),
    "log1p": (1, 1, lambda x: _logarithm(1 + scalar(x))),
    "sqrt": (1, 1, lambda x: scalar(x, _FOR_A_MATRIX["sqrt"]) ** HALF),
    "norm": (1, 2, matrices.called_norm),
    "scalar": (1, 1, scalar),
    **dict.fromkeys(("diff", "Derivative"), (2, None, binders.derivative)),
}
_FUNCTIONS = _RESERVED | _WHEN_CALLED


def built_in(name: str, arguments: list[Term]) -> Term:
    least, most, build = _FUNCTIONS[name]
    if not least <= len(arguments) <= (most or len(arguments)):
        count = least if least == most else f"{least} or {most or 'more'}"
        raise Rejected(
            f"{name} takes {count} argument{'s' if count != 1 else ''}, not {len(arguments)}"
        )
    return build(*arguments)


def is_built_in(name: str) -> bool:
    return name in _RESERVED


def is_run_of_letters(name: str) -> bool:
    """Whether a name, such as xy, looks like a product that was typed without its signs."""
    is_word = name in _RESERVED or name in _CONSTANTS or name in GREEK
    return name.isalpha() and 1 < len(name) <= 3 and not is_word


def _split(name: str, pieces: Container[str]) -> list[str] | None:
    """The name as a run of other names, in as few as it can be."""
    runs: dict[int, list[str]] = {0: []}
    for end in range(1, len(name) + 1):
        options = [[*run, name[at:end]] for at, run in runs.items() if name[at:end] in pieces]
        if options := [run for run in options if run != [name]]:
            runs[end] = min(options, key=len)
    return runs.get(len(name))


def _input(argument: Term) -> Term:
    return lowered(settled(value(argument)))


class Names:
    """The names of one statement. Those that SymPy objects or declarations gave come first."""

    def __init__(self, reader: "Reader", in_use: Iterable[str], uncalled: Iterable[str]) -> None:
        self._symbols = symbols = reader.symbols
        self._uncalled = set(uncalled)
        self._slots: dict[Shape | None, Term] = {}
        self._sizes = {
            plain_name(each.name): [reader.read(size) for size in getattr(each, "sizes", ())]
            for key, each in list(symbols.originals.items())
            if isinstance(key, str)
        }
        named = [(plain_name(each.name), key, each) for key, each in symbols.originals.items()]
        self._variables = {name: key for name, key, _ in named if isinstance(key, Term)}
        self._functions = {name: each for name, key, each in named if isinstance(key, str)}
        self._counts = Counter(name for name, _, _ in named)
        self._spellings = {likeness(name): name for name in (*self._variables, *self._functions)}
        self._has_matrices = any(term.shape for term in self._variables.values())
        self._has_matrices |= any(self._sizes.values())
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
        self._variables[name] = self._symbols.real(name)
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
        if (entry := _SUBSCRIPTED.fullmatch(name)) and entry[1] in matrices - {"I"}:
            is_vector = ONE in (self._variables[entry[1]].shape or ())
            meant = meant or f"the entry {entry[1]}[{'i' if is_vector else 'i, j'}], from 0,"
        if meant:
            self.notes.append(f"{name} was read as one new scalar. Write {meant} if that is meant")
        elif any(each in name and not each.islower() for each in matrices - {"I"}):
            self.notes.append(f"{name} was read as a new scalar. Matrices take A*B, A' and inv(A)")

    def is_scalar(self, name: str) -> bool:
        """Whether the statement uses the name for a number."""
        if name in self._variables:
            return not self._variables[name].shape
        return name in self.in_use and name not in self._functions

    def is_ours(self, name: str) -> bool:
        """Whether a call of this name is to a built-in function."""
        if name in self._functions or name in self._variables:
            return False
        is_called_only = name not in self._uncalled
        return name in _RESERVED or (name in (*_WHEN_CALLED, *SPECIAL_FORMS) and is_called_only)

    def call(self, name: str, arguments: list[Term], order: int = 0) -> Term:
        """The function, or its derivative of that order, at the arguments."""
        self._require_one(name)
        if name not in self._functions and not self.is_ours(name):
            is_variable = name in self._variables or name in self._uncalled
            near = difflib.get_close_matches(
                name.lower(), [*_FUNCTIONS, *SPECIAL_FORMS], n=1, cutoff=0.7
            )
            fixes = f"Write {name}*(...) for a product, or declare it with --function {name}"
            guess = f"Did you mean {near[0]}? " if near and not is_variable else ""
            raise Rejected(f"{name} is not a known function. {guess}{fixes}")
        if order and (len(arguments) > 1 or order > MOST_ORDER):
            raise Rejected(f"primes need one argument, and {MOST_ORDER} is the most. Use diff")
        if name in SPECIAL_FORMS and name not in self._functions:
            raise Rejected(f"{name} takes no prime and no dot")
        if not order:
            return self._at(name, *(arguments if self.is_ours(name) else map(_input, arguments)))
        point = scalar(arguments[0], "Write grad or jacobian in a matrix, or f'.(A) for each entry")
        term = self._at(name, point)
        if term.operator == "apply":
            return make("apply", point, data=(term.data[0], (order,), term.data[2]))

        def take(slot: Term) -> Term:
            return binders.derivative(self._at(name, slot), slot, number(order))

        return self._slope_at(take, point)

    def nabla(self, operator: str, name: str, arguments: list[Term]) -> Term:
        """∇f(y) or ∇²f(y): of the function in its own argument, and then at the point."""
        self._require_one(name)
        if name not in self._functions:
            raise Rejected(f"declare {name} with --function {name}, or write ∇_x(...)")
        if arguments[1:]:
            raise Rejected(f"say which argument varies, as in grad({name}(x, y), x)")
        if not _input(arguments[0]).shape:
            raise Rejected(f"write {name}'(x) for the derivative in a scalar. {DECLARE}")
        return self._slope_at(
            lambda slot: binders.in_matrix(operator, self._at(name, slot), slot), arguments[0]
        )

    def slot(self, like: Term) -> Term:
        """A variable of that shape for a binder of ours. No text can name it."""
        if like.shape not in self._slots:
            name = self._symbols.bound("ξ′")
            shaped = like.shape and make("matrix_variable", *like.shape, data=name.data)
            self._slots[like.shape] = shaped or name
        return self._slots[like.shape]

    def _slope_at(self, take: Callable[[Term], Term], point: Term) -> Term:
        """`take` gives a derivative in the variable that it is handed."""
        slot = self.slot(point)
        slope = take(slot)
        if point.operator in VARIABLES and point not in dimensions(slope):
            return take(point)
        return make("substitute", slope, slot, point)

    def guard(self, variable: Term) -> Term:
        """What the variable's symbol is declared to be."""
        return all_of(self._symbols.assumptions([variable]))

    def restrict(self, variable: Term, sign: Term) -> None:
        """Keep the variable's measure to that sign, throughout the statement."""
        if self._symbols.supports.setdefault(variable, sign) is not sign:
            raise Rejected(f"{variable.data} has one measure, so give it one sign throughout")

    def _at(self, name: str, *arguments: Term) -> Term:
        if name not in self._functions:
            return built_in(name, list(arguments))
        try:
            return self._symbols.application(
                self._functions[name], [*arguments], *self._sizes[name]
            )
        except StatementError as error:
            raise Rejected(str(error)) from None

    def _require_one(self, name: str) -> None:
        if self._counts[name] > 1:
            raise Rejected(f"{name} may mean either of two SymPy objects. Rename one of them")

    def _is_function(self, name: str) -> bool:
        return name in self._functions or (name in _RESERVED and name not in self._variables)
