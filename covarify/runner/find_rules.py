"""Finding the learning rules of a file, in the process that imported it."""

import inspect
from types import ModuleType
from typing import Any

from ..symbolic.learning.rules.rule import Rule


def rules_in(module: ModuleType) -> dict[str, Any]:
    """The module's public rules by name. With `__all__`, only those that it lists."""
    names = getattr(module, "__all__", [name for name in vars(module) if name[:1] != "_"])
    if module.__name__ == "covarify.rules":
        names = [*names, *module._FOR_A_LAYER]
    found = {name: getattr(module, name) for name in names}
    return {name: value for name, value in found.items() if _is_rule(value, module)}


def _is_rule(value: Any, module: ModuleType) -> bool:
    if isinstance(value, Rule):
        return True
    try:
        parameters = inspect.signature(value).parameters.values()
    except (TypeError, ValueError):
        return False
    needed = [each.name for each in parameters if each.default is each.empty]
    # A function from elsewhere, such as cv.inv, is a rule only if it says so by taking `at`.
    own = inspect.isfunction(value) and value.__module__ == module.__name__
    return needed == ["at"] or (own and len(needed) == 1)
