"""The files that a .tex file reads in. Only those under its own folder are ever opened."""

import os
import re
from pathlib import Path

from .events import MOST_BYTES, text_of
from .macros import Expander, Macros
from .tokens import Place, Stream, Text, Token

MOST_FILES, MOST_DEPTH = 2000, 20
INPUTS = ("\\input", "\\include", "\\subfile", "\\import", "\\subimport")
PACKAGES = ("\\usepackage", "\\RequirePackage", "\\documentclass", "\\LoadClass")
_BARE_NAME = re.compile(r"[\w./-]+")


class Inclusions:
    """Puts each file that is asked for at the front of the stream."""

    def __init__(self, file: Path, name: str, stream: Stream, macros: Macros) -> None:
        self._folder, self._named_folder = file.parent.resolve(), os.path.dirname(name)
        self._stream, self._macros = stream, macros
        self._entered = self._bytes = 0
        self.included: set[Path] = set()

    @property
    def is_in_a_package(self) -> bool:
        return any(text.start.file.endswith((".sty", ".cls")) for text in self._stream.texts)

    def packages(self, command: Token) -> None:
        self._stream.optional(command)
        suffix = ".sty" if "ackage" in command.text else ".cls"
        for name in reversed(self._stream.word(command).split(",")):
            file = self._inside(name + suffix)
            if file and os.path.isfile(file) and file not in self.included:
                self._enter(command, file)

    def input(self, command: Token) -> None:
        name = self._name(command)
        folder = os.path.dirname(command.place.file) or "."
        here = os.path.relpath(folder, self._named_folder or ".")
        options = [f"{start}{name}{end}" for start in ("", f"{here}/") for end in (".tex", "")]
        for file in map(self._inside, options):
            if file and os.path.isfile(file):
                return self._enter(command, file)
        if not self.is_in_a_package:
            if not all(map(self._inside, options)):
                command.place.refuse(f"{name} is outside the paper's folder. Move it inside")
            command.place.refuse(
                f"there is no file {name} to {command.text[1:]}. Add it, or mend the name"
            )

    def _name(self, command: Token) -> str:
        source = self._stream.source
        if source and (bare := _BARE_NAME.match(source.text, source.position)):
            source.position = bare.end()
            return bare[0]
        return "/".join(self._path(command) for _ in range(1 + ("import" in command.text)))

    def _path(self, command: Token) -> str:
        tokens = Stream(*self._stream.argument(command))
        expanded = iter(Expander(tokens, self._macros).next, None)
        return "".join(" " * each.is_spaced + each.text for each in expanded).strip(' "')

    def _inside(self, name: str) -> Path | None:
        """The file of that name, unless it, or a link on the way, leads out of the folder."""
        file = Path(os.path.realpath(self._folder / name.replace("\0", "")))
        return file if file.is_relative_to(self._folder) else None

    def _enter(self, token: Token, file: Path) -> None:
        name = os.path.join(self._named_folder, file.relative_to(self._folder))
        open_files = [os.path.normpath(text.start.file) for text in self._stream.texts]
        if os.path.normpath(name) in open_files or len(open_files) > MOST_DEPTH:
            token.place.refuse(f"{file.name} includes itself, or lies over {MOST_DEPTH} files deep")
        text = text_of(file, token.place)
        self._entered, self._bytes = self._entered + 1, self._bytes + len(text)
        if self._entered > MOST_FILES or self._bytes > MOST_BYTES:
            token.place.refuse(
                f"the paper includes over {MOST_FILES:,} files, or {MOST_BYTES // 10**6} MB. "
                "Check its parts one by one"
            )
        self.included.add(file)
        self._stream.push([Text(text, Place(name, 1))])
