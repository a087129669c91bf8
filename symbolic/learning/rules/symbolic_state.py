"""Any state of a SymPy rule: a symbol for each of its parts, on which Python may not branch."""

import dis
import numbers
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count, pairwise
from types import CodeType, FrameType
from typing import Any

import sympy

from ...statements.errors import StatementError
from ...statements.vocabulary.nodes import MatrixDummy
from .sharing import Sharing

_serial = count()
_watching = threading.RLock()
_PACKAGE = __name__.split(".")[0] + ".symbolic"
# SymPy answers `is_odd` and the like through `getit`.
_TESTS = ("__eq__", "__ne__", "__hash__", "_is_true", "equals", "ask", "getit")
_BRANCH = (
    'for steps="all", `update` gets a symbol for each part of its state, so Python cannot test or '
    "convert one. Use sympy.Piecewise in place of `if`, or give a number of steps"
)
_LIBRARIES = {*sys.stdlib_module_names, "covarify", "sympy", "mpmath", "numpy"}
_INSPECTIONS = ("isinstance", "type", "__class__", "func", "free_symbols", "atoms", "has")
_INSPECTION = (
    'for steps="all", `update` gets a symbol for each part of its state, so it cannot test what '
    "kind of object something is, as `%s` does in %s. Move that test out of `update`, or give a "
    "number of steps"
)


class _StateMatrix(Sharing, MatrixDummy):
    """A matrix of any state."""


def _is_leaf(state: Any) -> bool:
    kinds = sympy.Expr | sympy.MatrixBase | numbers.Real
    return isinstance(state, kinds) and not isinstance(state, bool)


def _parts(state: Any) -> dict[Any, Any]:
    if isinstance(state, dict):
        return state
    if isinstance(state, tuple | list | sympy.Tuple):
        return dict(enumerate(state))
    if state is None:
        return {}
    raise StatementError(
        'for steps="all", a state must be made of SymPy scalars and matrices, in tuples, lists or '
        f"dicts, but this one has a {type(state).__name__}"
    )


def leaves(state: Any, like: Any = ...) -> list[Any]:
    """The scalars and matrices of a state, which must have the layout of `like`."""
    like = state if like is ... else like
    if _is_leaf(state) and _is_leaf(like):
        return [state]
    if _is_leaf(state) or _is_leaf(like) or _parts(state).keys() != _parts(like).keys():
        raise StatementError(
            'for steps="all", `update` must return a state with the same parts as that of `init`'
        )
    return [leaf for key, part in _parts(like).items() for leaf in leaves(_parts(state)[key], part)]


def stand_in(state: Any) -> Any:
    """A state of the same layout, with a new symbol for each scalar and matrix."""

    def symbol(leaf: Any) -> Any:
        name, shape = f"state {next(_serial)}", getattr(leaf, "shape", None)
        return _StateMatrix(name, *shape) if shape else sympy.Dummy(name, real=True)

    return copied(state, symbol)


def copied(state: Any, change: Callable[[Any], Any] = lambda leaf: leaf) -> Any:
    """With new lists and dicts, which `update` may write into."""
    if _is_leaf(state):
        return change(state)
    parts = {key: copied(part, change) for key, part in _parts(state).items()}
    if isinstance(state, dict) or state is None:
        return None if state is None else parts
    if hasattr(state, "_make"):  # A named tuple.
        return state._make(parts.values())
    return list(parts.values()) if isinstance(state, list) else tuple(parts.values())


def _is_true(expression: Any) -> bool:
    """What `bool` gives for an expression anyway, as a call that a profiler sees."""
    return True


def _package_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__", "")).partition(".")[0]


def _inspection(code: CodeType) -> str | None:
    """A test by identity or by type calls nothing that could be watched, so the code is read."""
    for before, operation in pairwise(dis.get_instructions(code)):
        if operation.opname == "IS_OP" and before.argrepr != "None":
            return "is"
    return next((x for x in code.co_names if x in _INSPECTIONS or x.startswith("is_")), None)


@contextmanager
def refusing_branches(state: Any) -> Iterator[None]:
    """`if count == 0` is false of a symbol, and would be read as a rule that never takes it."""
    symbols = leaves(state)
    compared: list[Any] = []
    called: dict[CodeType, None] = {}

    def watch(frame: FrameType, event: str, _: Any) -> None:
        # Not what a library calls for its own ends, such as an import hook.
        is_own = event == "call" and _package_of(frame) not in _LIBRARIES
        if (
            is_own
            and (back := frame.f_back)
            and (back.f_code in called or _package_of(back) == "covarify")
        ):
            called[frame.f_code] = None
        if event != "call" or frame.f_code.co_name not in _TESTS:
            return
        caller = frame.f_back.f_globals.get("__name__", "") if frame.f_back else ""
        is_standard = caller.partition(".")[0] in sys.stdlib_module_names
        if not is_standard and not caller.startswith(("sympy.", _PACKAGE)):
            compared.extend(frame.f_locals.values())

    _watching.acquire()
    before, is_first = sys.getprofile(), "__bool__" not in vars(sympy.Expr)
    if is_first:
        sympy.Expr.__bool__ = _is_true
    if symbols and (before is None or callable(before)):
        sys.setprofile(watch)
    try:
        yield
    except TypeError as error:
        if symbols and any(
            x in str(error) for x in ("truth value", "convert", "as an integer", "indices must be")
        ):
            raise StatementError(_BRANCH) from error
        raise
    finally:
        if is_first:
            del sympy.Expr.__bool__
        if sys.getprofile() is watch:
            sys.setprofile(before)
        _watching.release()
    if any(isinstance(each, sympy.Basic) and each.has(*symbols) for each in compared):
        raise StatementError(_BRANCH)
    for code in called:
        if test := _inspection(code):
            raise StatementError(_INSPECTION % (test, code.co_name))
