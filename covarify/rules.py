"""Well-known learning rules. Each serves `cv.covariance`, `cv.same_rule` and `core.run` alike.

In the equations J is `at.jacobian`, r is `at.residual`, g = Jᵀr is `at.gradient` and H is
`at.hessian`. The constants are positive symbols, to which `core.run` gives values by name:
alpha, beta, beta1, beta2, epsilon, damping and delta.

The last three are rules for one layer, with A for `at.inputs`, Δ for `at.output_gradients` and
G = ΔAᵀ for `at.gradient`. They take a pair of classes, and `core.run` does not run them.

>>> import covarify as cv
>>> print(cv.covariance(cv.rules.newton, under="affine").status)
proved
"""

from collections.abc import Callable
from typing import Any

import sympy

from .symbolic.learning.rules.rule import At, LayerAt, Rule
from .symbolic.statements.vocabulary import inv, pinv
from .symbolic.statements.vocabulary.matrices import norm, power

__all__ = [  # noqa: RUF022 (the order of the table)
    "gradient_descent",
    "td0",
    "momentum",
    "sign_descent",
    "adam",
    "newton",
    "gauss_newton",
    "levenberg",
    "marquardt",
    "natural_gradient",
    "empirical_fisher",
    "trpo",
]
# Apart from `__all__`, all of whose rules take one class of map.
_FOR_A_LAYER = ["kfac", "shampoo", "muon"]

_alpha, _beta, _beta1, _beta2 = sympy.symbols("alpha beta beta1 beta2", positive=True)
_epsilon, _damping, _delta = sympy.symbols("epsilon damping delta", positive=True)
_entry = sympy.Dummy("u", real=True)


def _each(column: Any, body: Any) -> Any:
    return column.applyfunc(sympy.Lambda(_entry, body))


def _zero(at: At) -> Any:
    return sympy.ZeroMatrix(*at.theta.shape)


def _gram(at: At) -> Any:
    return at.jacobian.T * at.jacobian


def _with_state(update: Callable[[Any, Any], tuple[Any, Any]], init: Callable[[Any], Any]) -> Rule:
    rule = Rule(update, init)
    vars(rule)["__doc__"] = update.__doc__  # For help().
    return rule


def gradient_descent(at: At) -> Any:
    """Gradient descent: −alpha·g.

    >>> import covarify as cv
    >>> print(cv.covariance(cv.rules.gradient_descent, under="scaling").status)
    refuted
    """
    return -_alpha * at.gradient


def td0(at: At) -> Any:
    """TD(0): alpha·Jᵀe, where the outputs are values v(s), and e = −r holds the TD errors.

    The target, reward + γ·v(s′), is held fixed, so the step is that of gradient descent on half
    the squared error. In `core.run`, y is that target: compute it again between steps.

    >>> import covarify as cv
    >>> print(cv.covariance(cv.rules.td0, under="orthogonal").status)
    proved
    """
    errors = -at.residual
    return _alpha * at.jacobian.T * errors


def _momentum(at: At, velocity: Any) -> tuple[Any, Any]:
    """Heavy-ball momentum: the step is v ← beta·v − alpha·g, from v = 0.

    >>> import covarify as cv
    >>> print(cv.covariance(cv.rules.momentum, under="orthogonal", steps=2).status)
    proved
    """
    velocity = _beta * velocity - _alpha * at.gradient
    return velocity, velocity


momentum = _with_state(_momentum, _zero)


def sign_descent(at: At) -> Any:
    """Sign descent: −alpha·sign(g), entry by entry.

    >>> import covarify as cv
    >>> print(cv.covariance(cv.rules.sign_descent, under="permutation").status)
    proved
    """
    return -_alpha * _each(at.gradient, sympy.sign(_entry))


def _adam(at: At, state: Any) -> tuple[Any, Any]:
    """Adam: −alpha·m̂/(√v̂ + epsilon), entry by entry.

    m̂ and v̂ are the means of g and g² so far, with weights that decay by beta1 and beta2. That is
    the usual bias correction, written so that it is defined for all positive constants.
    Source: Kingma and Ba, "Adam: A Method for Stochastic Optimization".

    >>> import covarify as cv
    >>> print(cv.covariance(cv.rules.adam, under="orthogonal").status)
    refuted
    """
    total, squares, weight, weight_of_squares = state
    total = _beta1 * total + at.gradient
    squares = _beta2 * squares + _each(at.gradient, _entry**2)
    weight, weight_of_squares = _beta1 * weight + 1, _beta2 * weight_of_squares + 1
    rates = _each(squares / weight_of_squares, 1 / (sympy.sqrt(_entry) + _epsilon))
    step = -_alpha / weight * sympy.HadamardProduct(total, rates)
    return step, (total, squares, weight, weight_of_squares)


adam = _with_state(_adam, lambda at: (_zero(at), _zero(at), sympy.S.Zero, sympy.S.Zero))


def newton(at: At) -> Any:
    """Newton's method: −alpha·H⁻¹g.

    >>> import covarify as cv
    >>> print(cv.covariance(cv.rules.newton, under="affine").status)
    proved
    """
    return -_alpha * inv(at.hessian) * at.gradient


def gauss_newton(at: At) -> Any:
    """Gauss–Newton, for J of full column rank: −alpha·(JᵀJ)⁻¹g.

    >>> import covarify as cv
    >>> print(cv.covariance(cv.rules.gauss_newton, under="diffeomorphism").status)
    proved
    """
    return -_alpha * inv(_gram(at)) * at.gradient


def levenberg(at: At) -> Any:
    """Gauss–Newton with Levenberg's damping: −alpha·(JᵀJ + damping·I)⁻¹g.

    Source: MathWorld, "Levenberg-Marquardt Method".

    >>> import covarify as cv
    >>> print(cv.covariance(cv.rules.levenberg, under="scaling").status)
    refuted
    """
    return -_alpha * inv(_gram(at) + _damping * sympy.Identity(at.theta.rows)) * at.gradient


def marquardt(at: At) -> Any:
    """Gauss–Newton with Marquardt's damping: −alpha·(JᵀJ + damping·diag(JᵀJ))⁻¹g.

    >>> import covarify as cv
    >>> print(cv.covariance(cv.rules.marquardt, under="scaling").status)
    proved
    """
    diagonal = sympy.DiagMatrix(sympy.DiagonalOf(_gram(at)))
    return -_alpha * inv(_gram(at) + _damping * diagonal) * at.gradient


def natural_gradient(at: At) -> Any:
    """The natural gradient: −alpha·G⁺g, where G = JᵀJ is the Fisher matrix of unit Gaussian noise.

    For another metric, use `cv.naturalize`. Source: Thomas, Dann and Brunskill, "Decoupling
    Gradient-Like Learning Rules from Representations".

    >>> import covarify as cv
    >>> print(cv.covariance(cv.rules.natural_gradient, under="submersion", on="batch").status)
    proved
    """
    return -_alpha * pinv(_gram(at)) * at.gradient


def empirical_fisher(at: At) -> Any:
    """The empirical Fisher: −alpha·F⁺g, where F = Jᵀdiag(r²)J takes each output as one example.

    >>> import covarify as cv
    >>> print(cv.covariance(cv.rules.empirical_fisher, under="orthogonal").status)
    proved
    """
    weights = sympy.DiagMatrix(sympy.HadamardProduct(at.residual, at.residual))
    return -_alpha * pinv(at.jacobian.T * weights * at.jacobian) * at.gradient


def trpo(at: At) -> Any:
    """TRPO's step, before its line search: −√(2·delta/(gᵀG⁺g))·G⁺g, where G = JᵀJ.

    It is the natural gradient, scaled so that ½·stepᵀG·step = delta.

    >>> import covarify as cv
    >>> print(cv.covariance(cv.rules.trpo, under="orthogonal").status)
    proved
    """
    direction = pinv(_gram(at)) * at.gradient
    return -sympy.sqrt(2 * _delta / sympy.Trace(at.gradient.T * direction)) * direction


def kfac(at: LayerAt) -> Any:
    """K-FAC for one layer, undamped: −alpha·N·(ΔΔᵀ)⁻¹·G·(AAᵀ)⁻¹, for A and Δ of full row rank.

    It takes the Fisher matrix of the N examples to be AAᵀ ⊗ ΔΔᵀ/N. The factors are those of this
    batch and its own targets, where the paper averages over batches and samples the targets.
    Source: Martens and Grosse, "Optimizing Neural Networks with Kronecker-factored Approximate
    Curvature".

    >>> import covarify as cv
    >>> print(cv.covariance(cv.rules.kfac, under=("linear", "linear")).status)
    proved
    """
    inputs, errors = at.inputs, at.output_gradients
    return -_alpha * inputs.cols * inv(errors * errors.T) * at.gradient * inv(inputs * inputs.T)


def _shampoo(at: LayerAt, sums: Any) -> tuple[Any, Any]:
    """Shampoo: −alpha·L^(−1/4)·G·R^(−1/4), where L = epsilon·I + ΣGGᵀ and R = epsilon·I + ΣGᵀG.

    The sums are over the steps so far.
    Source: Gupta, Koren and Singer, "Shampoo: Preconditioned Stochastic Tensor Optimization".

    >>> import covarify as cv
    >>> print(cv.covariance(cv.rules.shampoo, under=("identity", "scaling")).status)
    refuted
    """
    gradient, exponent = at.gradient, sympy.Rational(-1, 4)
    left, right = sums[0] + gradient * gradient.T, sums[1] + gradient.T * gradient
    return -_alpha * power(left, exponent) * gradient * power(right, exponent), (left, right)


shampoo = _with_state(
    _shampoo, lambda at: tuple(_epsilon * sympy.Identity(size) for size in at.weight.shape)
)


def _muon(at: LayerAt, total: Any) -> tuple[Any, Any]:
    """Muon: −alpha·X, where X is the momentum B ← beta·B + G, made nearly orthogonal.

    From X = B/(‖B‖ + epsilon), five Newton–Schulz steps each put X ← aX + (bS + cS²)X, with
    S = XXᵀ and (a, b, c) = (3.4445, −4.775, 2.0315). There is no Nesterov term, and no factor for
    the layer's shape. Source: Jordan, "Muon: An optimizer for hidden layers in neural networks".

    >>> import covarify as cv
    >>> print(cv.covariance(cv.rules.muon, under=("orthogonal", "orthogonal")).status)
    proved
    """
    a, b, c = map(sympy.Rational, ("3.4445", "-4.775", "2.0315"))
    total = _beta * total + at.gradient
    direction = total / (norm(total) + _epsilon)
    for _ in range(5):
        gram = direction * direction.T
        direction = a * direction + (b * gram + c * gram * gram) * direction
    return -_alpha * direction, total


muon = _with_state(_muon, lambda at: sympy.ZeroMatrix(*at.weight.shape))
