"""The flow and the gap of a quadratic loss in one column MatrixSymbol, checked by the prover."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import sympy

from ... import formulas
from ...learning.any_size import substitute
from ...statements.errors import StatementError
from ...statements.vocabulary.claims import equal, invertible, positive_semidefinite
from ...statements.vocabulary.matrices import expm, inv, pinv, power
from . import check
from .problem import NoClosedForm, Problem

SECONDS = 40
_TIME = sympy.Dummy("time", real=True)
_STEPS = sympy.Dummy("steps", integer=True, nonnegative=True)
_FIX = "State claims about an unknown path with `.equations(path, k)`, or list the model's Symbols"


@dataclass(frozen=True)
class ColumnFlow(Problem):
    """The field is −rate·(model − rest), so the distance from rest decays by a matrix function.

    Such a field has one solution only, so a path that meets `equations` at any time is the flow.
    """

    equations: Callable[[Any, Any], list[Any]]

    def flow(self, k: Any) -> Any:
        if self.step_size is not None and not k.is_integer:
            raise ValueError(f"{k} counts steps, so declare it with integer=True, nonnegative=True")
        return self._solution[0].xreplace({self._time: k})

    def gap(self, k: Any) -> Any:
        there = _cancelled(substitute(self.loss, {self.model: self.flow(k)}))
        least, where = self._infimum
        return sympy.Piecewise((there - least, where))

    @property
    def _time(self) -> Any:
        return _TIME if self.step_size is None else _STEPS

    @cached_property
    def _hessian(self) -> Any:
        if self.model in self.metric.free_symbols:
            raise _failure("flow", "the metric depends on the model")
        try:
            hessian = formulas.hessian(self.loss, self.model).doit()
        except StatementError:
            raise _failure("flow", "the Hessian of the loss has no formula") from None
        if self.model in hessian.free_symbols:
            raise _failure("flow", "the loss is not quadratic in the model")
        return hessian.doit()

    @cached_property
    def _solution(self) -> tuple[Any, Any, tuple[Any, ...]]:
        """The path, the point where the field is zero, and what they need to be defined."""
        search = check.Search(SECONDS)
        try:
            for path, rest, needs in self._guesses(search):
                if search.holds(sympy.And(*self.equations(path, self._time)), needs):
                    return path, rest, needs
        except check.Unsolved as reason:
            raise _failure("flow", str(reason)) from None
        raise _failure("flow", "no formula was proved to follow the field")

    def _guesses(self, search: check.Search) -> Iterator[tuple[Any, Any, tuple[Any, ...]]]:
        hessian, slope = self._hessian, formulas.grad(self.loss, self.model)
        origin = sympy.ZeroMatrix(*self.model.shape)
        pull = -substitute(slope.doit(), {self.model: origin}).doit()
        scale = _multiple_of_identity(self.metric)
        inverse = inv(self.metric) if scale is None else 1 / scale
        if hessian.is_ZeroMatrix:
            path = self.start + self._time * (self.step_size or 1) * inverse * pull
            yield path, self.start if pull.is_ZeroMatrix else None, _needs(path)
            return
        decay = self._decay(inverse * hessian)
        for rest in self._rests(pull):
            path = rest + decay * (self.start - rest)
            needs = _needs(sympy.Tuple(path, self.field))
            if search.holds(equal(slope, hessian * (self.model - rest)), needs):
                yield path, rest, needs

    def _rests(self, pull: Any) -> Iterator[Any]:
        """Guesses at a solution of hessian·model = pull, those that need no inverse first."""
        if pull.is_ZeroMatrix:
            yield pull
        for part in sympy.ordered(self.loss.atoms(sympy.MatAdd)):
            if part.shape == self.model.shape:
                for rest in (self.model - part, self.model + part):
                    if self.model not in rest.free_symbols:
                        yield rest
        if (curvature := _multiple_of_identity(self._hessian)) is not None:
            yield pull / curvature
        else:
            yield pinv(self._hessian) * pull
            yield inv(self._hessian) * pull

    def _decay(self, rate: Any) -> Any:
        scale = _multiple_of_identity(rate)
        if self.step_size is None:
            return expm(-_TIME * rate) if scale is None else sympy.exp(-_TIME * scale)
        if scale is not None:
            return (1 - self.step_size * scale) ** _STEPS
        return power(sympy.Identity(rate.rows) - self.step_size * rate, _STEPS)

    @cached_property
    def _infimum(self) -> tuple[Any, Any]:
        """The loss at rest, and the condition on which that is proved to be its least value."""
        _, rest, needs = self._solution
        if rest is None:
            raise _failure("gap", "the loss is linear in the model")
        search, least = check.Search(SECONDS), substitute(self.loss, {self.model: rest})
        scale = _multiple_of_identity(self._hessian)
        convex = positive_semidefinite(self._hessian) if scale is None else scale >= 0
        try:
            if search.holds(equal(least, 0), needs):
                least = sympy.S.Zero
            where = sympy.true if search.holds(convex, needs) else convex
            if search.holds(sympy.Ge(self.loss, least, evaluate=False), [*needs, where]):
                return least, where
        except check.Unsolved as reason:
            raise _failure("gap", str(reason)) from None
        raise _failure("gap", "the loss was not proved to be bounded below")


def _multiple_of_identity(matrix: Any) -> Any:
    """c if the matrix is written as a sum of multiples of I, and otherwise None."""
    terms = [term.as_coeff_mmul() for term in sympy.MatAdd.make_args(matrix)]
    if all(factor.is_Identity for _, product in terms for factor in product.args if factor != 1):
        return sympy.Add(*(scale for scale, _ in terms))
    return None


def _cancelled(formula: Any) -> Any:
    """Without the t − t that a path about t leaves in a loss of m − t."""

    def shortened(whole: Any) -> Any:
        kept: list[Any] = []
        for term in sympy.flatten([whole], cls=sympy.MatAdd):
            if -term in kept:
                kept.remove(-term)
            else:
                kept.append(term)
        return sympy.MatAdd(*kept) if kept[1:] else kept[0] if kept else whole

    return formula.xreplace({whole: shortened(whole) for whole in formula.atoms(sympy.MatAdd)})


def _needs(formula: Any) -> tuple[Any, ...]:
    """That each constant which the formula divides by, or inverts, allows it."""
    inverted = sympy.ordered(each.args[0] for each in formula.atoms(inv, sympy.Inverse))
    return (*check.divisors(formula), *map(invertible, inverted))


def _failure(what: str, reason: str) -> NoClosedForm:
    return NoClosedForm(f"no closed form was found for the {what}: {reason}. {_FIX}")
