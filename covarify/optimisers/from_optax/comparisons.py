"""Python's comparisons of JAX's symbolic sizes, and its `if` on a traced value, while tracing.

Left alone, JAX says that a symbolic size is unequal to every number, and that it is true. That
would fix one branch without a word. It has no hook, so its classes are patched for the while.
"""

import numbers
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import jax

from ...symbolic.kernel.terms import ONE, ZERO, Term
from .. import scalars
from ..branches import Path
from ..errors import Unreadable, frames_here, place
from ..floats import literal
from .values import size_term

_patching = threading.RLock()


class Question(BaseException):
    """Stops a trace at an `if`, to find out what the value is. User code does not catch it."""

    def __init__(self, value: Any) -> None:
        self.value, self.frames = value, frames_here()
        self.line = place(self.frames)


def _is_from_jax() -> bool:
    """Whether the caller of a patched method is JAX, which keeps its own meaning of sizes."""
    frame: Any = sys._getframe(2)
    while frame:
        package = frame.f_globals.get("__name__", "").partition(".")[0]
        if package != "numpy" and package not in sys.stdlib_module_names - {"__main__", "test"}:
            return package in ("jax", "jaxlib") or frame.f_globals is globals()
        frame = frame.f_back
    return False


@contextmanager
def following_branches(path: Path, size: Any, answers: Iterator[bool]) -> Iterator[None]:
    """`size` is a symbolic one. An `if` on a value takes the next answer, or raises `Question`."""
    kind, thread = type(size), threading.get_ident()

    def compare(name: str, own: Any, other: Any) -> Any:
        if isinstance(other, jax.Array):
            return getattr(own.__jax_array__(), f"__{name}__")(other)
        if isinstance(other, numbers.Integral) or getattr(other, "scope", None) is own.scope:
            right = size_term(other if isinstance(other, kind) else int(other))
        elif isinstance(other, numbers.Real):
            right = literal(other)
        else:
            return NotImplemented
        truth = scalars.compare(scalars.RELATIONS[name], size_term(own), right)
        return path.decide(scalars.holds(truth))

    def is_not_zero(own: Any) -> bool:
        return path.decide(scalars.holds(scalars.compare("!=", size_term(own), ZERO)))

    def look_up(own: Any) -> int:
        raise Unreadable("it looks a size up in a set or a dict. Compare it with == instead")

    def power(own: Any, exponent: Any) -> Any:
        is_whole = isinstance(exponent, int) and exponent >= 0
        return kind.__pow__(own, exponent) if is_whole else (1.0 * own) ** exponent

    def answer(value: Any) -> bool:
        if (known := next(answers, None)) is None:
            raise Question(value)
        return known

    def squeeze(array: Any, axis: Any = None) -> Any:
        """JAX cannot drop a symbolic size. Where that is 1, a sum over it does the same."""
        if axis is not None:
            return jax.numpy.squeeze(array, axis)
        array = jax.numpy.asarray(array)
        ones = [path.decide(scalars.holds(is_one(size))) for size in array.shape]
        return array.sum([k for k, one in enumerate(ones) if one]).astype(array.dtype)

    def is_one(own: Any) -> Term:
        return scalars.compare("==", size_term(own), ONE)

    def method(ours: Callable[..., Any], original: Callable[..., Any]) -> Callable[..., Any]:
        def patched(*arguments: Any, **options: Any) -> Any:
            is_ours = threading.get_ident() == thread and not _is_from_jax()
            return (ours if is_ours else original)(*arguments, **options)

        return patched

    patches: list[tuple[Any, str, Callable[..., Any]]] = [
        *((kind, f"__{name}__", partial(compare, name)) for name in scalars.RELATIONS),
        *((kind, "__bool__", is_not_zero), (kind, "__hash__", look_up), (kind, "__pow__", power)),
        (jax.core.Tracer, "__bool__", answer),
        (jax.numpy, "squeeze", squeeze),
    ]
    with _patching:
        originals = [vars(owner).get(name) for owner, name, _ in patches]
        try:
            for (owner, name, ours), original in zip(patches, originals, strict=True):
                setattr(owner, name, method(ours, original or (lambda own: True)))
            yield
        finally:
            for (owner, name, _), original in zip(patches, originals, strict=True):
                setattr(owner, name, original) if original else delattr(owner, name)
