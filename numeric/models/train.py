"""A learning rule run on a compiled model, from the definition that the prover reads."""

import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import sympy

from ...symbolic.kernel.terms import ONE, ZERO, Term, make, replace
from ...symbolic.kernel.variables import free_variables, functions
from ...symbolic.learning.rules.recurrence import COUNTER, Recurrence, is_traced, quantities
from ...symbolic.learning.rules.rule import (
    OUTPUTS,
    PARAMETERS,
    At,
    OtherKind,
    Quantity,
    as_rule,
    is_taken,
    shape_of,
    symbolic_point,
    take_step,
    with_our_sizes,
)
from ...symbolic.statements import arguments
from ...symbolic.statements.errors import StatementError
from ...symbolic.statements.symbols import Symbols
from ..arrays import Array, common_batch, real
from ..binders import work_out
from ..compiler.lambdify import NumericReader
from ..compiler.source import generate
from ..derivatives import differentiate
from ..linear_algebra import EIGENVALUE_CUTOFF

MOST_NUMBERS = 2**28
Values = dict[Term, Array]


class _Formulas:
    """Terms as a function of the values of `inputs`, which are only those that they need."""

    def __init__(self, terms: Sequence[Term]) -> None:
        self.inputs = free_variables(*terms)
        self._function = generate(self.inputs, terms, EIGENVALUE_CUTOFF)

    def __call__(self, values: Values) -> list[Array]:
        return self._function(*(values[term] for term in self.inputs))


class _Case(NamedTuple):
    """A rule at some sizes. Only one that was read from code may have several."""

    applies: _Formulas | None
    states: tuple[Term, ...]
    init: _Formulas
    update: _Formulas


class Run:
    """A rule and a loss, compiled. Each is called once, on symbols."""

    def __init__(self, rule: Any, loss: Callable[[Any, Any], Any] | None) -> None:
        at = symbolic_point("′")
        output, target = sympy.Dummy("output", real=True), sympy.Dummy("target", real=True)
        cost = _cost(loss, output, target)

        weights = Quantity("diagonal′", OUTPUTS, 1)
        self._reader = reader = NumericReader(Symbols(is_taken))
        known = vars(at) | {"curvature": weights, "output": output, "target": target}
        known |= {"N": OUTPUTS, "n": PARAMETERS}
        self._terms = {name: reader.read(symbol) for name, symbol in known.items()}
        outcomes, symbols = (_traced if is_traced(rule) else _written)(rule, reader, at)
        # The compiler multiplies by a diagonal matrix without forming it.
        diagonal = {reader.read(at.curvature): make("diagonal_matrix", self._terms["curvature"])}

        def compiled(*parts: Term) -> _Formulas:
            return _Formulas([replace(work_out(x, keep_ranges=True), diagonal) for x in parts])

        self._cases = [
            _Case(
                compiled(make("if", each.sizes, ONE, ZERO)) if outcomes[1:] else None,
                each.states,
                compiled(*each.first),
                compiled(each.step, *each.following),
            )
            for each in outcomes
        ]
        needed = {x for case in self._cases for x in (*case.init.inputs, *case.update.inputs)}
        self._uses = {name for name, term in self._terms.items() if term in needed}

        slopes = [differentiate(work_out(reader.read(cost)), self._terms["output"])]
        if self._uses & {"curvature", "hessian"}:
            slopes.append(differentiate(slopes[0], self._terms["output"]))
        self._slopes = _Formulas(slopes)
        self.needs_targets = self._terms["target"] in self._slopes.inputs
        free = (symbols | cost.free_symbols) - {at.curvature, *known.values()}
        self._constants = {symbol: reader.read(symbol) for symbol in sympy.ordered(free)}

    def path(
        self, core: Any, theta: Array, x: Array, y: Array, steps: Any, constants: Any
    ) -> Array:
        """The parameters before each step and after the last. The arrays have one batch shape."""
        if isinstance(steps, bool) or not isinstance(steps, int | np.integer) or steps < 0:
            raise ValueError(f"steps must be a whole number, 0 or more, not {steps!r}")
        n = theta.shape[-1]
        fixed, batch = self._fixed(constants, theta, math.prod(y.shape[theta.ndim - 1 :]))
        if math.prod(batch) * (int(steps) + 1) * n > MOST_NUMBERS:
            raise ValueError(
                f"the path would hold over {MOST_NUMBERS:,} numbers: take fewer steps or starts"
            )
        path = np.empty((*batch, steps + 1, n))
        path[..., 0, :] = theta
        case = next(each for each in self._cases if not each.applies or each.applies(fixed)[0])
        for index in range(steps):
            with np.errstate(all="ignore"):
                values = fixed | self._point(core, path[..., index, :], x, y, fixed)
                values[COUNTER] = np.array(float(index))
                if index == 0:
                    state = case.init(values)
                step, *state = case.update(values | dict(zip(case.states, state, strict=True)))
                moved = path[..., index, :] + step[..., 0]
            finite = np.isfinite(moved).all(axis=-1, keepdims=True)
            path[..., index + 1, :] = np.where(finite, moved, np.nan)
            if finite.size and not finite.any():
                _warn_if_diverged(path[..., : index + 2, :])
                return path[..., : index + 1, :].copy()
        _warn_if_diverged(path)
        return path

    def _fixed(self, constants: Any, theta: Array, outputs: int) -> tuple[Values, tuple[int, ...]]:
        """The sizes and the constants, and the batch axes that they make with theta's."""
        sizes = {OUTPUTS: outputs, PARAMETERS: theta.shape[-1]}
        values = {self._reader.read(symbol): np.float64(size) for symbol, size in sizes.items()}
        batches = {"the data": theta.shape[:-1]}
        given = _by_name(constants, [symbol.name for symbol in self._constants])
        for symbol, term in self._constants.items():
            shape = [size.xreplace(sizes) for size in symbol.shape] if term.shape else []
            if not all(sympy.sympify(size).is_Integer for size in shape):
                raise ValueError(f"take the sizes of {symbol.name} from at.jacobian.shape")
            array = real(f"the constant {symbol.name}", given[symbol.name], tuple(map(int, shape)))
            values[term] = array.astype(np.float64)
            batches[symbol.name] = array.shape[: array.ndim - len(shape)]
        return values, common_batch(batches)

    def _point(self, core: Any, theta: Array, x: Array, y: Array, fixed: Values) -> Values:
        """What the rule uses of `at`. The curvature is diagonal, and comes as a column."""
        terms, batch = self._terms, theta.shape[:-1]
        count = int(fixed[terms["N"]])
        spread = core._arrays(theta, x)
        outputs = core._value(*spread)
        targets = np.broadcast_to(y, outputs.shape).astype(np.float64)
        given: dict[Term, Array] = {term: value[..., None, None] for term, value in fixed.items()}
        given[terms["output"]] = column = outputs.reshape(*batch, count, 1)
        given[terms["target"]] = targets.reshape(column.shape)
        # Outside the model's domain its slopes may still be finite, as those of log(σ) are.
        slopes = [np.where(np.isnan(column), np.nan, slope) for slope in self._slopes(given)]
        found = dict(zip(("residual", "curvature"), slopes, strict=False), theta=theta[..., None])
        if self._uses & {"jacobian", "gradient", "hessian"}:
            jacobian = core._jacobian(*spread).reshape(*batch, count, theta.shape[-1])
            found |= {"jacobian": jacobian, "gradient": jacobian.mT @ slopes[0]}
        if "hessian" in self._uses:
            bend = core._weighted_hessian(theta, x, slopes[0].reshape(outputs.shape))
            found["hessian"] = jacobian.mT @ (slopes[1] * jacobian) + bend
        return {terms[name]: value for name, value in found.items()}


def _written(rule: Any, reader: NumericReader, at: At) -> tuple[list[Recurrence], set[Any]]:
    """A rule in SymPy as a recurrence, and the symbols in it that are not states."""
    rule = as_rule(rule)
    symbols: list[Any] = []
    try:
        initial = rule.init(at)
        state = _stand_ins(initial, symbols)
        step, following = take_step(rule, at, state)
    except OtherKind:
        raise StatementError(
            "a model has a column of parameters, so it cannot run a layer's rule"
        ) from None
    parts = with_our_sizes(step, *_parts(initial, state), *_parts(following, state))
    states, (step, *rest) = (tuple(map(reader.read, each)) for each in (symbols, parts))
    recurrence = Recurrence(step, states, (*rest[: len(states)],), (*rest[len(states) :],))
    return [recurrence], set().union(*(each.free_symbols for each in parts)) - set(symbols)


def _traced(rule: Any, reader: NumericReader, at: At) -> tuple[list[Recurrence], set[Any]]:
    if rule.layer:
        raise StatementError("a model has a column of parameters: read the rule without layer=True")
    outcomes = rule.recurrences(reader, At(*map(reader.read, quantities(at))))
    roots = [x for each in outcomes for x in (each.step, *each.first, *each.following)]
    if schedules := functions(*roots):
        raise StatementError(
            f"the schedule {min(schedules)} has no formula, so it cannot be run. Give it as a "
            "SymPy Lambda, such as Lambda(t, alpha / (t + 1))"
        )
    originals = reader.symbols.originals
    return outcomes, {originals[x] for x in free_variables(*roots) if x in originals}


def _cost(loss: Any, output: Any, target: Any) -> Any:
    if loss is None:
        return (output - target) ** 2 / 2
    if not callable(loss):
        raise TypeError("loss must be a function, such as lambda output, target: -output")
    return arguments.scalar(loss(output, target), "the loss")


def _stand_ins(state: Any, made: list[Any]) -> Any:
    """The state with a new symbol for each part. `made` gains the symbols."""
    if isinstance(state, tuple | list):
        parts = [_stand_ins(part, made) for part in state]
        return getattr(state, "_make", type(state))(parts)
    name, shape = f"state{len(made)}′", shape_of(state)
    made.append(Quantity(name, *shape) if shape else sympy.Dummy(name, real=True))
    return made[-1]


def _parts(state: Any, like: Any) -> list[Any]:
    """The scalars and matrices of a state, which must have the form of `like`."""
    nested = isinstance(state, tuple | list)
    if nested and isinstance(like, tuple | list) and len(state) == len(like):
        return [part for pair in zip(state, like, strict=True) for part in _parts(*pair)]
    if not isinstance(like, tuple | list) and not nested:
        if not isinstance(state, int | float | sympy.Expr | sympy.MatrixBase):
            raise StatementError(
                "a rule's state must be a SymPy scalar or matrix, or a tuple of them, not a "
                + type(state).__name__
            )
        if shape_of(state) == shape_of(like):
            return [sympy.sympify(state)]
    raise StatementError("a rule's update must return a state with the parts and shapes of init's")


def _by_name(constants: Any, names: list[str]) -> dict[str, Any]:
    if not isinstance(constants, Mapping | None):
        raise TypeError("constants must be a dict from each Symbol, or its name, to a number")
    given: dict[str, Any] = {}
    for key, value in (constants or {}).items():
        name = str(getattr(key, "name", key))
        if name in given:
            raise ValueError(f"constants gives {name} twice")
        if name not in names:
            have = arguments.names(names) or "none"
            raise ValueError(f"{name} is not a constant of the rule or the loss, which have {have}")
        given[name] = value
    if missing := [name for name in names if name not in given]:
        raise ValueError(
            f"no value is given for {arguments.names(missing)}: pass "
            f"constants={{{', '.join(f'{name!r}: ...' for name in missing)}}}"
        )
    return given


def _warn_if_diverged(path: Array) -> None:
    lost = ~np.isfinite(path).all(axis=-1).reshape(-1, path.shape[-2])
    if lost.any():
        which = f" in {lost[:, -1].sum()} of {len(lost)} batch entries" if len(lost) > 1 else ""
        warnings.warn(
            f"the run diverged{which}: step {lost.any(axis=0).argmax()} is the first that is not "
            "finite. Try a smaller step size, and check that the model and the step are defined",
            RuntimeWarning,
            stacklevel=4,
        )
