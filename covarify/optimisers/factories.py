"""The function or class that makes an optimiser: its name, and whether a call of it fits."""

import difflib
import inspect
from collections.abc import Mapping
from typing import Any

_EXAMPLES = {
    "optax": "a function, such as optax.adam",
    "torch": "a class, such as torch.optim.Adam",
}


def name_of(code: Any) -> str:
    name = getattr(getattr(code, "func", code), "__name__", "<")
    return "the optimiser" if name.startswith("<") else name


def source_of(code: Any, given: Mapping[str, Any], library: Any) -> str:
    """The call that was read, and the library's version."""
    shown = ", ".join(f"{name}={getattr(x, '__name__', repr(x))}" for name, x in given.items())
    return f"{name_of(code)}({shown}), with {library.__name__} {library.__version__}"


def check_call(library: str, code: Any, layer: Any, given: Mapping[str, Any]) -> None:
    """Raises `TypeError` if `Rule.from_optax` or `Rule.from_torch` cannot take these."""
    if not callable(code):
        raise TypeError(f"cv.Rule.from_{library} needs {_EXAMPLES[library]}, not {code!r}")
    if not isinstance(layer, bool):
        raise TypeError(f"layer must be True or False, not {layer!r}")
    other = "optax" if library == "torch" else "torch"
    if any(_package(each) == other for each in (code, *getattr(code, "__mro__", ()))):
        raise TypeError(f"{name_of(code)} is an optimiser for {other}. Use cv.Rule.from_{other}")
    positional: list[Any] = [[]] if library == "torch" else []  # The parameters.
    _check_names(code, given, *positional)


def _package(code: Any) -> str:
    return str(getattr(code, "__module__", "")).partition(".")[0]


def _check_names(code: Any, given: Mapping[str, Any], *positional: Any) -> None:
    try:
        signature = inspect.signature(code)
    except ValueError:
        return
    parameters = list(signature.parameters.values())[len(positional) :]
    names = [x.name for x in parameters if x.kind in (x.POSITIONAL_OR_KEYWORD, x.KEYWORD_ONLY)]
    if all(each.kind is not each.VAR_KEYWORD for each in parameters):
        for name in (name for name in given if name not in names):
            near = difflib.get_close_matches(name, names, 1)
            hint = f" Did you mean {near[0]}?" if near else ""
            raise TypeError(
                f"{name_of(code)} has no keyword {name}.{hint} "
                f"Its keywords are: {', '.join(names) or 'none'}"
            )
    try:
        signature.bind(*positional, **given)
    except TypeError as error:
        raise TypeError(f"{name_of(code)} is {error}. Give it as a keyword") from None
