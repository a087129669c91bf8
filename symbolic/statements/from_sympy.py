"""SymPy expressions as kernel terms, node for node, without recursion and without evaluating.

A node is read only if its class is listed here. docs/statements.md gives the list in words.
"""

from collections.abc import Sequence
from fractions import Fraction
from itertools import chain
from typing import Any

import mpmath
import sympy
from flint import fmpq
from sympy.core.function import AppliedUndef
from sympy.integrals.transforms import IntegralTransform
from sympy.logic.boolalg import Boolean, BooleanAtom

from ..kernel.errors import Rejected
from ..kernel.meaning import domain
from ..kernel.terms import (
    FALSE,
    ONE,
    PI,
    TRUE,
    VARIABLES,
    ZERO,
    Term,
    at_least,
    fold,
    greater,
    make,
    number,
    replace,
    subterms,
    whole_number,
    written_as_defined,
)
from ..notation.spellings import SPELLINGS
from . import binders, structures, vocabulary
from .errors import StatementError
from .limits import MOST_ORDER
from .measures import refuse_measured
from .partials import with_slot
from .symbols import Symbols, in_words
from .vocabulary.functions import Value, function
from .vocabulary.nodes import refuse_misplaced_matrix

MOST_NODES = 200_000

_OPERATORS = {kind: name for name in SPELLINGS for kind in vocabulary.sympy_classes(name)}
_COMPLEX_PARTS = (sympy.re, sympy.im, sympy.conjugate)
_OTHER_NODES = (
    *(sympy.Symbol, sympy.MatrixSymbol, sympy.MatrixBase, sympy.Number, sympy.NumberSymbol),
    *(BooleanAtom, Value, AppliedUndef, sympy.Derivative, sympy.Subs),
    *(sympy.UnevaluatedExpr, sympy.ITE, type(sympy.I), type(sympy.zoo)),
    vocabulary.Substitution,
)
# SymPy's functions of numbers. Its transforms are Functions too, but they bind a variable.
_FUNCTION_MODULES = ("sympy.functions.", "sympy.core.", "sympy.codegen.")
_FIXES = (
    (
        (sympy.Integral, sympy.Limit, IntegralTransform),
        "work it out with .doit(), or use cv.scalar for the entry of a 1×1 product",
    ),
    ((function,), "apply it to an argument"),
    ((sympy.Order,), "state an expansion with cv.agree"),
    ((sympy.AppliedPredicate,), "write a relation such as x > 0, or use cv.invertible and its kin"),
    ((sympy.Contains, sympy.Set), "write inequalities. The only set that is read is Integers"),
    ((sympy.NDimArray, sympy.Tuple), "use a Matrix, or state one claim for each entry"),
    ((sympy.MatrixExpr,), "give it a fixed size, and call .as_explicit() on it"),
    ((Boolean,), "write it with And, Or, Not and Implies"),
    ((sympy.Basic,), "use a Symbol in its place, and state what you need of that in `given`"),
)
_SORTS = {"s": "a scalar", "m": "a matrix", "f": "a claim"}


def _is_function_of_numbers(kind: type) -> bool:
    """Whether the class is one of SymPy's functions, or a user's own that binds no variable."""
    if not issubclass(kind, sympy.Function):
        return False
    for base in kind.__mro__:
        if base in sympy.Function.__mro__:
            continue
        if (base.__module__ or "").startswith("sympy."):
            if not base.__module__.startswith(_FUNCTION_MODULES):
                return False
        elif vars(base).keys() & {"free_symbols", "bound_symbols", "variables", "_eval_subs"}:
            return False
    return True


def step_function(x: Term, at_zero: Term) -> Term:
    return make("if", greater(x, 0), ONE, make("if", at_least(x, 0), at_zero, ZERO))


def _may_be_complex(term: Term) -> bool:
    """Whether SymPy may give a complex value where the kernel gives none. A pole has neither."""
    if (body := written_as_defined(term)) is term:
        needs = domain(term)
        return needs not in (TRUE, FALSE) and needs.operator not in ("unequal", "invertible")
    inside = fold(
        body,
        lambda x, below: any(below) or _may_be_complex(x),
        dict.fromkeys(term.arguments, False),
    )
    return inside and term.operator != "asinh"


def _in_users_words(error: Rejected, node: Any, parts: list[Term]) -> str:
    if "this mix" not in str(error):
        return str(error)
    sorts = " and ".join(dict.fromkeys(_SORTS[part.sort] for part in parts))
    fix = "Use cv.scalar on a 1×1 matrix, and a relation such as x > 0 for a claim"
    return f"{type(node).__name__} cannot take {sorts} here. {fix}"


def _check_order(product: Any, parts: list[Term]) -> None:
    """SymPy takes a `Derivative` or a `Sum` for a scalar, and moves it about in a product."""
    factors = [factor for factor, part in zip(product.args, parts, strict=True) if part.shape]
    if factors[1:] and not all(factor.is_Matrix for factor in factors):
        raise StatementError(
            "SymPy does not know that this Derivative or Sum is a matrix, so it cannot multiply "
            "it by another. Use cv.grad, cv.diff or cv.sum"
        )


def _gradient(body: Term, target: Term, *rest: Term) -> Term:
    """Only here is SymPy's layout of a derivative in a matrix the same as everyone's."""
    if rest != (ONE,) or body.shape not in (None, (ONE, ONE)):
        raise StatementError(
            f"a Derivative in a matrix must be a first one, of a scalar, but this is of "
            f"{in_words(body)} in {in_words(target)}. Use cv.jacobian, cv.hessian or cv.diff"
        )
    if target.operator != "matrix_variable":
        raise StatementError("a Derivative in a matrix must be in a MatrixSymbol")
    return make("gradient", make("trace", body) if body.shape else body, target)


class Reader:
    """Reads the expressions of one statement, so that they share their symbols."""

    def __init__(self, symbols: Symbols | None = None) -> None:
        self.symbols = symbols or Symbols()
        self.notes: list[str] = []
        # By identity: SymPy's hashing and equality recurse, and walk the whole tree.
        self._read: dict[int, tuple[Any, Term]] = {}
        self._slots = 0
        self._unknowns: dict[str, type] = {}

    def read(self, expression: Any) -> Term:
        stack = [(expression, self._children(expression))]
        while stack:
            node, children = stack[-1]
            waiting = [child for child in children if id(child) not in self._read]
            if id(node) in self._read:
                stack.pop()
            elif waiting:
                stack += [(child, self._children(child)) for child in reversed(waiting)]
            else:
                parts = [self._read[id(child)][1] for child in children]
                try:
                    self._read[id(node)] = node, self._convert(node, parts)
                except Rejected as error:
                    refuse_misplaced_matrix(node)
                    raise StatementError(_in_users_words(error, node, parts)) from None
                if len(self._read) > MOST_NODES:
                    raise StatementError(
                        f"the statement has over {MOST_NODES:,} nodes. Name its large parts with "
                        "symbols, or split it"
                    )
        return self._read[id(expression)][1]

    def _children(self, node: Any) -> Sequence[Any]:
        if isinstance(node, sympy.MatrixBase):
            return list(node.flat())
        if not isinstance(node, sympy.Basic):
            raise StatementError(f"a statement is made of SymPy objects, not {type(node).__name__}")
        if isinstance(node, sympy.Contains) and node.args[1] == sympy.S.Integers:
            return [node.args[0]]
        kind = type(node)
        if kind in structures.READERS:
            return structures.children(node)
        if kind in binders.READERS:
            return binders.children(self.symbols, node)
        listed = kind in _OPERATORS or isinstance(node, _OTHER_NODES)
        if not listed and not _is_function_of_numbers(kind):
            fix = next(fix for kinds, fix in _FIXES if isinstance(node, kinds))
            raise StatementError(f"a statement cannot contain {kind.__name__}: {fix}")
        if isinstance(node, sympy.MatrixSymbol):
            return list(node.shape)
        if isinstance(node, Value):
            return [*node.args[1:], *node.function.sizes]
        if isinstance(node, sympy.Piecewise):
            return [part for piece in node.args for part in piece.args]
        if isinstance(node, sympy.Derivative):
            return [node.expr, *(part for pair in node.variable_count for part in pair)]
        if isinstance(node, sympy.Subs | vocabulary.Substitution):
            pairs = zip(*node.args[1:], strict=True)
            return [node.args[0], *(part for pair in pairs for part in pair)]
        if isinstance(node, sympy.Function) and any(isinstance(x, sympy.Tuple) for x in node.args):
            raise StatementError(f"a statement cannot contain {kind.__name__}: {_FIXES[-1][1]}")
        return list(node.args)

    def _convert(self, node: Any, parts: list[Term]) -> Term:
        if type(node) is sympy.log and len(parts) == 2:
            return make("log", parts[0]) / make("log", parts[1])
        if type(node) is sympy.Equivalent:
            return make("and", *(make("iff", parts[0], part) for part in parts[1:]))
        if type(node) in structures.READERS:
            return structures.READERS[type(node)](node, *parts)
        if type(node) in binders.READERS:
            return binders.READERS[type(node)](self.symbols, node, *parts)
        if isinstance(node, sympy.Mul):
            _check_order(node, parts)
        if type(node) in _OPERATORS:
            return make(_OPERATORS[type(node)], *parts)
        if isinstance(node, sympy.Symbol | sympy.MatrixSymbol):
            return self.symbols.variable(node, *parts)
        if isinstance(node, sympy.MatrixBase):
            if not parts:
                raise StatementError("a matrix needs at least one row and one column")
            return make("matrix", *parts, data=(int(node.rows), int(node.cols)))
        if isinstance(node, Value):
            count = len(node.args) - 1
            return self.symbols.application(node.function, parts[:count], *parts[count:])
        if isinstance(node, AppliedUndef):
            return self.symbols.application(node.func, parts)
        if isinstance(node, sympy.Derivative):
            return self._derivative(parts)
        if isinstance(node, sympy.Subs):
            return self._substitution(parts)
        if isinstance(node, vocabulary.Substitution):
            refuse_measured(parts[0], parts[1::2])
            # New names, since "at a = a + w" would be hard to read.
            slots = {name: self.symbols.bound(name.data) for name in parts[1::2]}
            pairs = zip(slots.values(), parts[2::2], strict=True)
            return make("substitute", replace(parts[0], slots), *chain.from_iterable(pairs))
        if not parts:
            return self._constant(node)
        return self._function(node, parts)

    def _function(self, node: Any, parts: list[Term]) -> Term:
        if isinstance(node, sympy.UnevaluatedExpr):
            return parts[0]
        if isinstance(node, _COMPLEX_PARTS):
            # re(√x) is real even where √x is not, and the kernel has no value for it there.
            if any(map(_may_be_complex, subterms(parts[0]))):
                raise StatementError(
                    f"everything is real, but {type(node).__name__} is taken of something that "
                    "need not be. Declare its symbols real or positive before SymPy works on them"
                )
            return 0 * parts[0] if isinstance(node, sympy.im) else parts[0]
        if isinstance(node, sympy.Contains):
            return make("integer", parts[0])
        if isinstance(node, sympy.Piecewise):
            result = make("undefined")
            for value, condition in reversed(list(zip(parts[::2], parts[1::2], strict=True))):
                result = value if condition is TRUE else make("if", condition, value, result)
            return result
        if isinstance(node, sympy.Heaviside) and node.args[1] != sympy.S.Half:
            return step_function(*parts)
        if isinstance(node, sympy.Heaviside | sympy.DiracDelta):
            # SymPy makes these by differentiating a corner, where there is no true value.
            slot = self.symbols.bound("ξ")
            slope = make("derivative", make("relu", slot), slot)
            if isinstance(node, sympy.DiracDelta):
                slope = make("derivative", slope, slot)
            return make("substitute", slope, slot, parts[0])
        if isinstance(node, sympy.ITE):
            otherwise = make("or", parts[0], parts[2])
            return make("and", make("implies", parts[0], parts[1]), otherwise)
        if isinstance(node, sympy.Function):
            kind = type(node)
            own = "" if getattr(sympy, kind.__name__, None) is kind else f"{kind.__module__}."
            name = own + kind.__name__
            while self._unknowns.setdefault(name, kind) is not kind:
                name += "′"
            return make("unknown", *parts, data=(name, (0,) * len(parts), "real"))
        raise StatementError(f"a statement cannot contain {type(node).__name__}")

    def _constant(self, node: Any) -> Term:
        if isinstance(node, sympy.Rational):
            return number(fmpq(int(node.p), int(node.q)))
        if isinstance(node, sympy.Float):
            return self._float(node)
        known = {sympy.pi: PI, sympy.E: make("exp", ONE), sympy.true: TRUE, sympy.false: FALSE}
        if node in known:
            return known[node]
        if node in (sympy.nan, sympy.oo, -sympy.oo, sympy.zoo, sympy.I):
            raise StatementError(
                f"the statement contains {node}, which is not a real number. It usually comes from "
                "a division by zero, or from the root or logarithm of a negative number"
            )
        raise StatementError(f"a statement cannot contain {type(node).__name__}: use a Symbol")

    def _float(self, node: Any) -> Term:
        """The shortest decimal that gives the same float, at the float's own precision."""
        _, mantissa, exponent, bits = node._mpf_
        if abs(exponent + bits) > 100_000:
            raise StatementError("a float's exponent is out of range: write it as a power")
        text = "0"
        for digits in range(1, node._prec + 2 if mantissa else 0):
            text = mpmath.libmp.to_str(node._mpf_, digits)
            if mpmath.libmp.from_str(text, node._prec, "n") == node._mpf_:
                break
        value = Fraction(text)
        near = value.limit_denominator(1000)
        note = f"the float {text} was read exactly, as {sympy.Rational(value)}"
        if near != value and abs(near - value) < abs(value) * Fraction(1, 2 ** (node._prec - 4)):
            note += f"; write Rational({near.numerator}, {near.denominator}) if that is meant"
        if value.denominator != 1 and abs(exponent) < 2000 and note not in self.notes:
            self.notes.append(note)
        return number(fmpq(value.numerator, value.denominator))

    def _derivative(self, parts: list[Term]) -> Term:
        body = parts[0]
        if any(target.shape for target in parts[1::2]):
            return _gradient(*parts)
        if body.operator == "matrix":
            entries = [self._derivative([entry, *parts[1:]]) for entry in body.arguments]
            return make("matrix", *entries, data=body.data)
        for target, count in zip(parts[1::2], parts[2::2], strict=True):
            order = whole_number(count)
            if order is None or not 0 <= order <= MOST_ORDER:
                raise StatementError(f"a Derivative must have a literal order, up to {MOST_ORDER}")
            slot = target
            if target.operator != "variable":
                self._slots += 1
                slot = self.symbols.bound(f"ξ{self._slots}")
                body = with_slot(body, target, slot)
            for _ in range(order):
                body = make("derivative", body, slot)
            if slot is not target:
                body = make("substitute", body, slot, target)
        return body

    def _substitution(self, parts: list[Term]) -> Term:
        body, pairs = parts[0], parts[1:]
        if any(target.operator not in VARIABLES for target in pairs[::2]):
            raise StatementError("Subs must replace Symbols, not other expressions")
        if any(
            set(subterms(point)) & set(pairs[2 * index + 2 :: 2])
            for index, point in enumerate(pairs[1::2])
        ):
            raise StatementError(
                "this Subs is ambiguous: one of its points uses a symbol that it replaces later. "
                "Use new symbols for the ones that it replaces"
            )
        return make("substitute", body, *pairs)
