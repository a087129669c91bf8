"""Keeps a user's file, such as random.py beside their claims, from standing in for our imports."""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder

_LIBRARIES = (
    *("clarabel", "flint", "jinja2", "latex2mathml", "markupsafe", "matplotlib", "mpmath"),
    *("numpy", "pygments", "rich", "scipy", "sympy", "z3", "gmpy2", "markdown_it", "mdurl"),
    *("llvmlite", "pylatexenc"),
)


class _Finder:
    def __init__(self, folders: Sequence[str]) -> None:
        self._folders = list(folders)

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        ours = name in sys.stdlib_module_names or name in _LIBRARIES
        return PathFinder.find_spec(name, self._folders) if ours else None


def prefer(folders: Sequence[str]) -> None:
    """From now on, look here first for the standard library and for the libraries that we use."""
    sys.meta_path.insert(sys.meta_path.index(PathFinder), _Finder(folders))
