"""Each tool's way from a SymPy model to a function `metric(theta, x, chunk)`."""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import numpy as np
import symengine
import sympy

import covarify as cv
from covarify.numeric.jit import drivers, elementary

Metric = Callable[[Any, Any, int], Any]

# Each peer gets the best of these. They divide every N, so no peer pays for a ragged chunk.
CHUNKS = (500, 2000, 10000)


def with_covarify(backend: str, expression: Any, inputs: Any, parameters: Any) -> Metric:
    core = cv.Model(expression, inputs, parameters).compile(backend)
    return lambda theta, x, chunk: core.metric(theta, x)


def with_sympy(expression: Any, inputs: Any, parameters: Any) -> Metric:
    slopes = [expression.diff(parameter) for parameter in parameters]
    gradient = sympy.lambdify([*parameters, *inputs], slopes, "scipy", cse=True, docstring_limit=0)

    def metric(theta: Any, x: Any, chunk: int) -> Any:
        rows, total = np.empty((len(theta), chunk)), np.zeros((len(theta), len(theta)))
        for block in x.reshape(-1, chunk, len(inputs)):
            for index, slope in enumerate(gradient(*theta, *np.ascontiguousarray(block.T))):
                rows[index] = slope
            total += rows @ rows.T
        return total / len(x)

    return metric


def with_symengine(expression: Any, inputs: Any, parameters: Any) -> Metric:
    converted = symengine.sympify(expression)
    symbols = [symengine.sympify(symbol) for symbol in [*parameters, *inputs]]
    slopes = [converted.diff(symbol) for symbol in symbols[: len(parameters)]]
    gradient = symengine.Lambdify(symbols, slopes, backend="llvm", cse=True)

    def metric(theta: Any, x: Any, chunk: int) -> Any:
        size = len(theta)
        arguments, jacobian = np.empty((chunk, len(symbols))), np.empty((chunk, size))
        arguments[:, :size] = theta
        total = np.zeros((size, size))
        for block in x.reshape(-1, chunk, len(inputs)):
            arguments[:, size:] = block
            gradient(arguments, out=jacobian)
            total += jacobian.T @ jacobian
        return total / len(x)

    return metric


def with_jax(expression: Any, inputs: Any, parameters: Any) -> Metric:
    modules = [{"erf": jax.scipy.special.erf}, "jax"]
    value = sympy.lambdify([parameters, inputs], expression, modules, cse=True, docstring_limit=0)
    gradients = jax.vmap(jax.grad(value), in_axes=(None, 0))

    @partial(jax.jit, static_argnums=2)
    def metric(theta: Any, x: Any, chunk: int) -> Any:
        scalars = list(theta)

        def add(total: Any, block: Any) -> tuple[Any, None]:
            rows = jax.numpy.stack(gradients(scalars, block))
            return total + rows @ rows.T, None

        start = jax.numpy.zeros((len(theta), len(theta)))
        return jax.lax.scan(add, start, x.reshape(-1, chunk, len(inputs)))[0] / len(x)

    return lambda theta, x, chunk: np.asarray(metric(theta, x, chunk))


OURS = {name: partial(with_covarify, name) for name in ("auto", "jit", "numpy")}
PEERS = {"SymPy": with_sympy, "SymEngine": with_symengine, "JAX": with_jax}
TOOLS = OURS | PEERS


def placed(tool: str, array: Any) -> Any:
    """The array where the tool wants it, so that no copy is timed."""
    return jax.device_put(array).block_until_ready() if tool == "JAX" else array


def clear_caches() -> None:
    sympy.core.cache.clear_cache()
    jax.clear_caches()
    drivers.driver.cache_clear()
    elementary._compiled.cache_clear()
