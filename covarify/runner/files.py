"""Finding claim files, and importing them."""

import importlib
import importlib.machinery
import importlib.resources
import importlib.util
import itertools
import os
import shlex
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import ModuleType

from .results import Entry

_PROOFS = "covarify.proofs"
BUNDLED = Path(str(importlib.resources.files(_PROOFS))).resolve()
LIBRARY = Path(__file__).resolve().parents[1] / "rules.py"
# These belong to other tools, and importing one starts that tool's work.
TOOL_FILES = ("__main__.py", "conftest.py", "setup.py")
DOCUMENTS = (".tex", ".md", ".markdown")
_TOOL_FOLDERS = ("__pycache__", "node_modules", "site-packages")
_NAMELESS = itertools.count()


def is_document(file: str | Path) -> bool:
    return str(file).lower().endswith(DOCUMENTS)


def claim_files_under(paths: Iterable[Path]) -> list[Path]:
    """The named files. Of a folder, its Python files, and then its papers that have a directive."""
    found = (
        file
        for path in paths
        for file in (*files_under([path], ".py"), *(papers_under(path) if path.is_dir() else ()))
    )
    return list(dict.fromkeys(found))


def papers_under(folder: Path) -> list[Path]:
    documents = [file for file in files_under([folder], DOCUMENTS) if file.is_file()]
    if not documents:
        return []
    from ..symbolic.statements.latex.source.files import papers_among  # Slow to load.

    return papers_among(documents)


def files_under(paths: Iterable[Path], suffix: str | tuple[str, ...]) -> list[Path]:
    """The named files, and those with the suffix in the named folders, each once."""
    found = (file for path in paths for file in (_walk(path, suffix) if path.is_dir() else [path]))
    return list(dict.fromkeys(file.resolve() for file in found))


def _walk(top: Path, suffix: str | tuple[str, ...]) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise error

    for folder, folders, names in os.walk(top, onerror=refuse):
        folders[:] = sorted(name for name in folders if _is_source(Path(folder, name)))
        for name in sorted(names):
            if name.lower().endswith(suffix) and name[0] != "." and name not in TOOL_FILES:
                yield Path(folder, name)


def _is_source(folder: Path) -> bool:
    environment = any((folder / sign).exists() for sign in ("pyvenv.cfg", "conda-meta"))
    return not (environment or folder.name.startswith(".") or folder.name in _TOOL_FOLDERS)


def import_file(file: Path) -> ModuleType:
    """The file as a module, with its folder importable as it is for a script."""
    if file.parent == BUNDLED:
        return importlib.import_module(_dotted(_PROOFS, file.stem))
    if file == LIBRARY:
        return importlib.import_module("covarify.rules")
    root = root_of(file.parent)
    sys.path[:0] = [str(each) for each in {file.parent: 0, root: 0} if str(each) not in sys.path]
    sys.argv[:] = [str(file)]
    name = _dotted(*file.parent.relative_to(root).parts, file.stem)
    if _leads_to(name, file):
        return importlib.import_module(name)
    # The name is taken, or is no module's name, so no sibling can import this file.
    name = f"claim_file_{next(_NAMELESS)}"
    loader = importlib.machinery.SourceFileLoader(name, str(file))
    specification = importlib.util.spec_from_file_location(name, file, loader=loader)
    assert specification is not None
    module = sys.modules[name] = importlib.util.module_from_spec(specification)
    loader.exec_module(module)
    return module


def root_of(folder: Path) -> Path:
    """The folder above the outermost package that this one is in, or else itself."""
    while (folder / "__init__.py").exists() and folder.name.isidentifier():
        folder = folder.parent
    return folder


def _dotted(*parts: str) -> str:
    return ".".join(parts).removesuffix(".__init__")


def _leads_to(name: str, file: Path) -> bool:
    try:
        found = None if "." in file.stem else importlib.util.find_spec(name)
    except (ImportError, ValueError):
        return False
    return found is not None and Path(found.origin or "").resolve() == file


def short(file: str | Path) -> str:
    """The path as one would type it here."""
    path = Path(file)
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def display_name(file: str) -> str:
    """What a report calls the file, the same on every system."""
    path = Path(file)
    return path.name if path.parent == BUNDLED else Path(short(path)).as_posix()


def show_command(entry: Entry) -> str:
    """What to paste into a shell to see the claim in full."""
    place = [] if Path(entry.file).parent == BUNDLED else [short(entry.file)]
    return shlex.join(["covarify", "show", entry.name, *place])
