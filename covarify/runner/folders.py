"""Passing from one folder of claims to the next in one process. Each may have its own `helpers`."""

import importlib
import importlib.machinery
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

from .files import root_of


class CleanState:
    """The process as it is before any user's file is imported."""

    def __init__(self) -> None:
        self._path, self._modules = list(sys.path), set(sys.modules)
        self._libraries = set(filter(_holds_libraries, (Path(each).resolve() for each in sys.path)))
        self._finders = list(sys.meta_path)
        self._environment, self._folder = dict(os.environ), os.getcwd()

    def restore_for(self, folder: Path) -> bool:
        """Forget the users' modules, but no library. False if only a new process will do."""
        users = {Path(each).resolve() for each in sys.path} - self._libraries
        new = {name: sys.modules[name] for name in sys.modules.keys() - self._modules}
        local = {
            name.partition(".")[0]
            for name, module in new.items()
            if name.startswith("claim_file_") or not users.isdisjoint(_origins(name, module))
        }
        dropped = {name: each for name, each in new.items() if name.partition(".")[0] in local}
        kept = {name for name in new if "." not in name} - local - sys.stdlib_module_names
        places = {folder, root_of(folder)} - self._libraries
        is_hidden = any(kept.intersection(_names_in(place)) for place in places)
        if is_hidden or any(map(_is_compiled, dropped.values())):
            return False
        for name in dropped:
            del sys.modules[name]
        sys.path[:], sys.meta_path[:] = self._path, self._finders
        os.environ.clear()
        os.environ.update(self._environment)
        os.chdir(self._folder)
        importlib.invalidate_caches()
        return True


def _holds_libraries(folder: Path) -> bool:
    is_standard = folder.is_relative_to(Path(os.__file__).parent.resolve())
    return is_standard or folder.name in ("site-packages", "dist-packages")


def _origins(name: str, module: ModuleType) -> Iterator[Path]:
    """The folders that a top-level module was found in."""
    found = None if "." in name else getattr(module, "__spec__", None)
    if found is not None:
        places = found.submodule_search_locations or [found.origin or ""]
        yield from (Path(each).parent.resolve() for each in places if each)


def _names_in(folder: Path) -> Iterator[str]:
    return (name.partition(".")[0] for name in os.listdir(folder))


def _is_compiled(module: ModuleType) -> bool:
    """Such a module cannot be loaded twice."""
    loader = getattr(module, "__loader__", None)
    return isinstance(loader, importlib.machinery.ExtensionFileLoader)
