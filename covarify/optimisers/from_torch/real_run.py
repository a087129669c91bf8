"""The real optimiser, on real tensors.

It is read as it acts on float32 parameters, but without rounding. So it runs in float64, while
its tensors say that they are float32.
"""

import warnings
from collections.abc import Mapping
from typing import Any

import torch

from ..check import Trial
from . import schedules
from .schedules import Place

_CASTS = {"float": torch.float32, "half": torch.float16, "bfloat16": torch.bfloat16}
_CASTS["double"] = torch.float64


class _Unrounded(torch.overrides.TorchFunctionMode):  # type: ignore[misc]
    def __torch_function__(
        self, function: Any, types: Any, arguments: Any = (), keywords: Any = None
    ) -> Any:
        name, keywords = function.__name__, keywords or {}
        if name == "__get__":
            value = function(*arguments)
            return torch.float32 if value is torch.float64 else value
        if name in _CASTS:
            function, name, arguments = torch.Tensor.to, "to", (arguments[0], _CASTS[name])
        asked = [x for x in (*arguments, *keywords.values()) if _is_float_type(x)]
        if not asked:
            return function(*arguments, **keywords)
        wide = {key: torch.float64 if _is_float_type(x) else x for key, x in keywords.items()}
        result = function(*(torch.float64 if _is_float_type(x) else x for x in arguments), **wide)
        is_copy = name in ("to", "type") and asked[0] is not torch.float32
        return result.clone() if is_copy else result


def _is_float_type(value: Any) -> bool:
    return isinstance(value, torch.dtype) and value.is_floating_point


def run(factory: Any, routes: Mapping[Place, Place], trial: Trial) -> list[Any]:
    """The real code's steps."""
    default, steps = torch.get_default_dtype(), []
    torch.set_default_dtype(torch.float64)
    try:
        with warnings.catch_warnings(), torch.compiler.set_stance("force_eager"), _Unrounded():
            warnings.simplefilter("ignore")
            parameter = torch.nn.Parameter(torch.tensor(trial.parameters[0]))
            optimiser = factory([parameter], **schedules.at_start(trial.keywords, routes))
            for count, point in enumerate(trial.parameters):
                parameter.data.copy_(torch.tensor(point))
                parameter.grad = torch.tensor(trial.gradients[count])
                schedules.follow(optimiser, routes, trial.keywords, lambda x: x(count))  # noqa: B023 (called at once)
                optimiser.step()
                steps.append(parameter.detach().numpy() - point)
    finally:
        torch.set_default_dtype(default)
    return steps
