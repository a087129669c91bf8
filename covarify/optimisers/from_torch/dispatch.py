"""Sends each call of a PyTorch function or a tensor's method to its reading, or refuses it."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

import torch

from ..errors import Unreadable
from .entrywise import cast
from .functions import FUNCTIONS, SYNONYMS
from .session import guarded, refuse
from .tensors import Tensor, array_of, as_tensor, dtype_of, shape_of, write
from .traced_numbers import is_number

_WITHOUT_EFFECT = ("device", "memory_format", "requires_grad", "layout", "non_blocking")
_NOT_ARITHMETIC = ("_set_grad_enabled", "device", "_record_function", "promote_types")
_RANDOM = ("rand", "normal", "bernoulli", "uniform", "multinomial", "poisson", "dropout")
_OPERATORS = {
    **{name: name for name in ("add", "sub", "mul", "pow", "matmul")},
    **{"truediv": "div", "floordiv": "floor_divide", "mod": "remainder"},
    **{"and": "bitwise_and", "or": "bitwise_or"},
}
_PLAIN_OPERATORS = {
    **{name: name for name in ("gt", "ge", "lt", "le", "eq", "ne", "neg", "abs")},
    **{"invert": "bitwise_not", "pos": "to", "getitem": "__getitem__", "setitem": "__setitem__"},
}
_PROPERTIES: dict[str, Callable[[Any], Any]] = {
    **{"shape": shape_of, "ndim": FUNCTIONS["dim"], "T": FUNCTIONS["t"], "mT": FUNCTIONS["t"]},
    "dtype": dtype_of,
    "data": FUNCTIONS["detach"],
}
# PyTorch's own answers are right for these.
_INHERITED = ("layout", "is_leaf", "retains_grad", "is_sparse", "is_cuda")


def has_reading(name: str) -> bool:
    name = name.removeprefix("_foreach_")
    return any(SYNONYMS.get(each, each) in FUNCTIONS for each in (name, name.removesuffix("_")))


@guarded
def call(name: str, /, *arguments: Any, **keywords: Any) -> Any:
    """A name that ends in `_` writes its result to the first argument."""
    if not has_reading(name):
        if name.startswith(_RANDOM):
            raise Unreadable(f"it draws random numbers, with torch.{name}")
        hint = ". Leave out fused=True" if "fused" in name else ""
        raise Unreadable(f"the operation {name} has no reading{hint}")
    if name.startswith("_foreach_"):
        return _for_each(name.removeprefix("_foreach_"), arguments, keywords)
    named = {"axis": "dim", "keepdims": "keepdim"}
    keywords = {named.get(k, k): v for k, v in keywords.items() if k not in _WITHOUT_EFFECT}
    target = keywords.pop("out", None)
    if keywords.pop("inplace", False):
        target = arguments[0]
    if name.endswith("_") and name not in FUNCTIONS:
        name, target = name[:-1], arguments[0]
    try:
        result = FUNCTIONS[SYNONYMS.get(name, name)](*arguments, **keywords)
    except (TypeError, LookupError, AttributeError):
        raise Unreadable(f"the operation {name} has no reading with these arguments") from None
    if target is None:
        return result
    if name in ("t", "transpose", "squeeze", "unsqueeze", "detach"):
        target.traced_view = result.traced_view
        return target
    if result.traced_view.form != as_tensor(target).traced_view.form:
        raise Unreadable("it writes a flattened or masked tensor to one of another form")
    return write(target, array_of(cast(result, dtype_of(target))))


def _for_each(name: str, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> list[Any]:
    count = max(len(each) for each in arguments if isinstance(each, list | tuple))
    lists = [each if isinstance(each, list | tuple) else [each] * count for each in arguments]
    if name.startswith("addc") and lists[3:]:
        return [call(name, *row[:3], value=row[3]) for row in zip(*lists, strict=True)]
    return [call(name, *row, **keywords) for row in zip(*lists, strict=True)]


class Mode(torch.overrides.TorchFunctionMode):  # type: ignore[misc]
    """Catches what reaches PyTorch itself, such as a method of a real tensor or `torch.randn`."""

    def __torch_function__(
        self, function: Any, types: Any, arguments: Any = (), keywords: Any = None
    ) -> Any:
        name, keywords = function.__name__, keywords or {}
        if name == "__get__":
            name = function.__self__.__name__
            if name not in _PROPERTIES:
                with torch._C.DisableTorchFunction():
                    return function(*arguments)
            return guarded(_PROPERTIES[name])(*arguments)
        if name.startswith(_NOT_ARITHMETIC) or "profiler" in str(function):
            return function(*arguments, **keywords)
        if name.startswith("__") and name in vars(Tensor) and not name.startswith("__i"):
            first = guarded(as_tensor)(arguments[0])
            return getattr(first, name)(*arguments[1:])
        return call(name, *arguments, **keywords)


def _method(name: str, is_reflected: bool = False) -> Callable[..., Any]:
    def method(self: Tensor, *arguments: Any, **keywords: Any) -> Any:
        if name in ("eq", "ne") and not any(
            is_number(x) or isinstance(x, torch.Tensor) for x in (*arguments, *keywords.values())
        ):
            return NotImplemented
        if name == "where":
            return call(name, arguments[0], self, *arguments[1:], **keywords)
        return call(name, *((*arguments, self) if is_reflected else (self, *arguments)), **keywords)

    return method


@guarded
def _rebind(self: Tensor, other: Any) -> None:
    source = as_tensor(other)
    self.traced_cell, self.traced_view = source.traced_cell, source.traced_view


def _members() -> dict[str, Any]:
    members: dict[str, Any] = {}
    for name in dir(torch.Tensor):
        if not name.startswith("_") and name not in _INHERITED:
            is_data = inspect.isdatadescriptor(inspect.getattr_static(torch.Tensor, name))
            members[name] = property(partial(call, name)) if is_data else _method(name)
    for python, name in _OPERATORS.items():
        members |= {f"__{python}__": _method(name), f"__i{python}__": _method(f"{name}_")}
        members[f"__r{python}__"] = _method(name, is_reflected=True)
    members |= {f"__{python}__": _method(name) for python, name in _PLAIN_OPERATORS.items()}
    members |= {name: property(guarded(getter)) for name, getter in _PROPERTIES.items()}
    as_number = guarded(Tensor.as_number)
    return members | {
        "data": property(FUNCTIONS["detach"], _rebind),
        "grad": property(
            lambda self: self.traced_gradient,
            lambda self, gradient: setattr(self, "traced_gradient", gradient),
        ),
        "requires_grad": False,
        **{"grad_fn": None, "device": torch.device("cpu"), "is_cpu": True},
        "__bool__": lambda self: bool(as_number(self)),
        "__float__": lambda self: float(as_number(self)),
        "__index__": lambda self: as_number(self).__index__(),
        "__int__": lambda self: int(as_number(self).value("as an integer")),
        "__len__": lambda self: self.shape[0].__index__(),
        "__iter__": lambda self: refuse("it loops over the entries of a tensor"),
        "__array__": lambda *_, **__: refuse("a tensor is put into a NumPy array"),
        "__deepcopy__": lambda self, memo: self.clone(),
    }


for _name, _member in _members().items():
    setattr(Tensor, _name, _member)
