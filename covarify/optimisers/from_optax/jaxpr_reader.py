"""A jaxpr as terms, equation by equation.

What cannot be read becomes a stand-in, which is an error only if the step depends on it. So a
metric that is only logged, or the branch that a constant rules out, does no harm.
"""

import contextlib
import os
from collections.abc import Callable
from typing import Any

import jax
import numpy as np
from jax.extend import core

from ...symbolic.kernel.terms import ONE, ZERO, Term, make, number, subterms
from .. import operations, scalars
from ..arrays import Array, contracted
from ..errors import RANDOMNESS, Frames, Unreadable, refusal
from ..floats import literal
from ..sizes import settled
from . import primitives, values
from .values import Value, cells_of, from_cells, plain, shape_of, terms_of

MOST_EQUATIONS = 20_000
_TYPES = ("float64", "float32", "int64", "int32", "bool")
_CALLS = (
    "jit",
    "pjit",
    "closed_call",
    "custom_jvp_call",
    "custom_vjp_call",
    "remat2",
    "checkpoint",
)
# JAX builds these from truncation and several choices.
_WHOLE: dict[str, Callable[[Term, Term], Term]] = {
    "remainder": operations.remainder,
    "floor_divide": operations.floor_divide,
}
_NORMS = {"reduce_max": "spectral_norm", "reduce_sum": "nuclear_norm"}
_JAX = os.path.dirname(jax.__file__) + os.sep

# Stands for whatever `JaxprReader.marked` gives for its key and its operands.
MARK = core.Primitive("covarify")
MARK.def_abstract_eval(lambda *operands, key, like: like)


class JaxprReader:
    def __init__(self, marked: Callable[..., Value]) -> None:
        self._marked = marked
        self._failures: dict[Term, tuple[str, list[tuple[str, int | None]]]] = {}
        self._infinities: dict[Term, int] = {}
        self._spectra: dict[Term, tuple[Term, tuple[Term, ...]]] = {}  # A matrix, and their shape.
        self._equations = 0
        self._caller: Any = None  # The equation that called one of JAX's own functions.
        self.finite: list[Term] = []  # What the code was told is no NaN and no infinity.
        self.is_single = False  # Whether it met a number in single precision.

    def stand_in(self, reason: str, frames: Frames = ()) -> Term:
        term = make("unknown", ZERO, data=(f"#{len(self._failures)}", (0,), "real"))
        self._failures[term] = reason, list(frames)
        return term

    def has_read(self, *roots: Term) -> bool:
        return self._failures.keys().isdisjoint(subterms(*roots))

    def require_read(self, *roots: Term) -> None:
        parts = set(subterms(*roots))
        for term, why in self._failures.items():
            if term in parts:
                raise refusal(*why)

    def read(self, closed: Any, *operands: Value) -> list[Value]:
        jaxpr = getattr(closed, "jaxpr", closed)
        known = dict(zip(jaxpr.invars, operands, strict=True))
        constants = dict(zip(jaxpr.constvars, getattr(closed, "consts", ()), strict=True))

        def value(variable: Any, equation: Any = None) -> Value:
            if isinstance(variable, core.Literal):
                return self._constant(variable.val, variable.aval, equation)
            if variable not in known:
                known[variable] = self._constant(constants[variable], variable.aval, equation)
            return known[variable]

        for equation in jaxpr.eqns:
            self._equations += 1
            if self._equations > MOST_EQUATIONS:
                raise refusal(f"one step has over {MOST_EQUATIONS:,} operations")
            inputs = [value(each, equation) for each in equation.invars]
            try:
                outputs = self._results(equation, inputs)
            except Unreadable as error:
                outputs = self._failed(error, equation, inputs)
            known |= zip(equation.outvars, outputs, strict=True)
        return [value(each) for each in jaxpr.outvars]

    def _frames(self, equation: Any) -> Frames:
        equation = self._caller or equation
        calls = equation and equation.source_info.traceback
        return [(frame.file_name, frame.line_num) for frame in calls.frames] if calls else []

    def _failed(self, error: Unreadable, equation: Any, inputs: list[Value]) -> list[Value]:
        """An earlier failure is the likelier cause, unless this one is about randomness."""
        parts = subterms(*(term for each in inputs for term in terms_of(each)))
        earlier = [x for x in parts if x in self._failures and x not in self._infinities]
        name = (self._caller or equation).params.get("name") or equation.primitive.name
        if earlier and str(error) != RANDOMNESS:
            term = earlier[0]
        else:
            term = self.stand_in(f"in the operation {name}, {error}", self._frames(equation))
        return [Array(term, shape_of(each.aval)) for each in equation.outvars]

    def _constant(self, data: Any, aval: Any, equation: Any) -> Value:
        def cell(entry: Any) -> Term:
            if aval.dtype.kind != "f":
                return number(int(entry))
            self.is_single |= aval.dtype == np.float32
            try:
                return self._float(float(entry))
            except Unreadable as error:
                term = self.stand_in(str(error), self._frames(equation))
                if abs(entry) >= np.finfo(aval.dtype).max:
                    self._infinities[term] = 1 if entry > 0 else -1
                return term

        shape = shape_of(aval)
        try:
            _require_type(aval)
            if values.fixed_shape(shape) is None:
                raise Unreadable(f"it uses an array of the fixed shape {aval.shape}")
        except Unreadable as error:
            return Array(self.stand_in(str(error), self._frames(equation)), shape)
        return from_cells(np.frompyfunc(cell, 1, 1)(np.asarray(data)))

    def _float(self, value: float) -> Term:
        """One that single precision holds exactly may have been rounded to it."""
        with np.errstate(over="ignore"):
            single = np.float32(value)
        is_typed = float(f"{value:.11e}") == value or (value.is_integer() and abs(value) <= 2**53)
        if float(single) == value and not is_typed:
            with contextlib.suppress(Unreadable):
                term, self.is_single = literal(single), True
                return term
        return literal(value)

    def _results(self, equation: Any, inputs: list[Value]) -> list[Value]:
        name, options = equation.primitive.name, equation.params
        if equation.primitive is MARK:
            return [self._marked(options["key"], *inputs)]
        if name in _CALLS:
            return self._call(equation, inputs)
        if name in ("cond", "scan", "while"):
            return list(getattr(self, f"_{name}")(options, inputs))
        if not name.startswith(("random_", "threefry")):
            for each in equation.outvars:
                _require_type(each.aval)
                self.is_single |= each.aval.dtype == np.float32
        is_reflexive = name in ("eq", "ne") and terms_of(inputs[0]) == terms_of(inputs[1])
        if is_reflexive or name == "is_finite":
            self.finite += terms_of(inputs[0])
        special = self._with_infinity(equation, inputs) or self._of_spectrum(equation, inputs)
        outputs = special or primitives.results(equation, inputs)
        return list(map(_settled, outputs)) if name in scalars.RELATIONS else outputs

    def _of_spectrum(self, equation: Any, inputs: list[Value]) -> list[Value] | None:
        """Singular values are read only on their way to the largest, or to their sum."""
        name, options = equation.primitive.name, equation.params
        if name not in ("svd", *_NORMS) or not isinstance(array := inputs[0], Array):
            return None
        shape = shape_of(equation.outvars[0].aval)
        if name == "svd" and not options["compute_uv"] and not options.get("subset_by_index"):
            if any(size is not ONE for size in array.shape[:-2]) or not array.whole.shape:
                return None
            term = self.stand_in("it uses single singular values", self._frames(equation))
            self._spectra[term] = array.whole, shape
            return [Array(term, shape)]
        if name == "svd" or array.term not in self._spectra:
            return None
        matrix, whole = self._spectra[array.term]
        if array.shape != whole or len(whole) - 1 not in options["axes"]:
            return None
        return [Array(make(_NORMS[name], matrix), shape)]

    def _with_infinity(self, equation: Any, inputs: list[Value]) -> list[Value] | None:
        """A bound that is never reached. The largest integer is one: overflow is not modelled."""
        name = equation.primitive.name
        if name not in ("neg", "max", "min", "lt", "le", "gt", "ge"):
            return None
        kind = equation.invars[0].aval.dtype
        ends = self._infinities | ({number(np.iinfo(kind).max): 1} if kind.kind == "i" else {})
        signs = [ends.get(each.term, 0) if isinstance(each, Array) else 0 for each in inputs]
        shape = shape_of(equation.outvars[0].aval)
        if sum(map(abs, signs)) != 1 or (name == "neg" and kind.kind == "i"):
            return None
        if name == "neg":
            term = self.stand_in(*self._failures[plain(inputs[0]).term])
            self._infinities[term] = -signs[0]
            return [Array(term, shape)]
        if name in ("max", "min"):
            taken = inputs[signs.index(max(signs) if name == "max" else min(signs))]
            return [taken.broadcast(shape) if isinstance(taken, Array) else taken]
        if any(map(scalars.is_partial, terms_of(inputs[signs.index(0)]))):
            return None
        self.finite += terms_of(inputs[signs.index(0)])
        return [Array(scalars.compare(scalars.RELATIONS[name], *map(number, signs)), shape)]

    def _call(self, equation: Any, inputs: list[Value]) -> list[Value]:
        options = equation.params
        closed = options.get("jaxpr") or options["call_jaxpr"]
        source = getattr(closed, "jaxpr", closed).debug_info.func_src_info or ""
        if _JAX not in source:
            return self.read(closed, *inputs)
        if options.get("name") in _WHOLE and len(inputs) == 2:
            return [values.entrywise(_WHOLE[options["name"]], *inputs)]
        if options.get("name") in ("inv", "solve") and _is_square(inputs[0]):
            inverse = Array(make("inverse", plain(inputs[0]).whole), plain(inputs[0]).shape, (0, 1))
            if not inputs[1:]:
                return [inverse]
            if len(plain(inputs[1]).shape) <= 2:
                return [contracted(inverse, plain(inputs[1]), 1, 0)]
        # JAX keeps the trace of its own function, with the lines of whoever called it first.
        caller, self._caller = self._caller, self._caller or equation
        try:
            return self.read(closed, *inputs)
        finally:
            self._caller = caller

    def _cond(self, options: Any, inputs: list[Value]) -> list[Value]:
        index, *operands = inputs
        if scalars.are_numbers(term := plain(index).term):
            return self.read(options["branches"][int(term.data)], *operands)
        branches = [self.read(each, *operands) for each in options["branches"]]
        return [
            values.entrywise(primitives.select, index, *cases)
            for cases in zip(*branches, strict=True)
        ]

    def _scan(self, options: Any, inputs: list[Value]) -> list[Value]:
        fixed, carried, length = options["num_consts"], options["num_carry"], options["length"]
        if not isinstance(length, int):
            raise Unreadable("it loops over the entries of an array")
        carry, stacks = inputs[fixed : fixed + carried], inputs[fixed + carried :]
        rows, order = [], -1 if options["reverse"] else 1
        for index in range(length)[::order]:
            slices = [from_cells(cells_of(each)[index]) for each in stacks]
            outputs = self.read(options["jaxpr"], *inputs[:fixed], *carry, *slices)
            carry = outputs[:carried]
            rows.append(outputs[carried:])
        stacked = []
        for aval, *column in zip(options["jaxpr"].out_avals[carried:], *rows[::order], strict=True):
            try:
                stacked.append(from_cells([cells_of(each).tolist() for each in column]))
            except Unreadable:
                term = self.stand_in("it stacks arrays in a loop")
                stacked.append(Array(term, (number(length), *shape_of(aval))))
        return [*carry, *stacked]

    def _while(self, options: Any, inputs: list[Value]) -> list[Value]:
        middle = options["cond_nconsts"]
        end = middle + options["body_nconsts"]
        carry = inputs[end:]
        while True:
            self._equations += 1
            goes_on = plain(self.read(options["cond_jaxpr"], *inputs[:middle], *carry)[0]).term
            if goes_on is ZERO:
                return carry
            if goes_on is not ONE or self._equations > MOST_EQUATIONS:
                raise Unreadable("the number of turns is not fixed")
            carry = self.read(options["body_jaxpr"], *inputs[middle:end], *carry)


def _is_square(value: Value) -> bool:
    return isinstance(value, Array) and value.axes == (0, 1) and len(value.shape) == 2


def _settled(truth: Value) -> Value:
    """JAX guards against empty arrays, which ours never are."""
    if not isinstance(truth, Array) or truth.axes:
        return truth
    return Array(scalars.indicator(settled(scalars.holds(truth.term))), truth.shape)


def _require_type(aval: Any) -> None:
    name = str(getattr(aval, "dtype", aval))
    if name.startswith("key"):
        raise Unreadable(RANDOMNESS)
    if name not in _TYPES:
        raise Unreadable(f"it computes in {name}, which is too far from real arithmetic")
