"""The settings file as text: read as editors save it, and edited without disturbing it."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from .errors import Failure
from .private_file import write_private

MAX_BYTES = 1_000_000
BOM = "\ufeff"
# Tried in turn. The right wide one gives a byte-order mark or an ASCII character first.
_WIDE_ENCODINGS = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")
_NARROW_ENCODINGS = ("utf-8", "cp1252")


class SettingsError(Failure):
    """Names the file and the line or key to put right."""


@dataclass(frozen=True)
class SettingsFile:
    path: Path
    text: str = ""  # with \n line ends and no byte-order mark
    encoding: str = "utf-8"
    mark: str = ""
    newline: str = "\n"

    @classmethod
    def read(cls, path: Path) -> "SettingsFile":
        try:
            with path.open("rb") as file:
                content = file.read(MAX_BYTES + 1)
        except FileNotFoundError:
            return cls(path)
        except OSError as error:
            raise SettingsError(f"Cannot read {path}: {error.strerror}.") from error
        if len(content) > MAX_BYTES:
            raise SettingsError(f"{path} is larger than {MAX_BYTES:,} bytes.")
        for encoding in _WIDE_ENCODINGS if b"\0" in content else _NARROW_ENCODINGS:
            try:
                text = content.decode(encoding)
            except UnicodeError:
                continue
            mark = BOM if text.startswith(BOM) else ""
            if mark or encoding in _NARROW_ENCODINGS or text[0].isascii():
                newline = "\r\n" if "\r\n" in text else "\r" if "\r" in text else "\n"
                return cls(path, re.sub(r"\r+\n|\r", "\n", text.lstrip(BOM)), encoding, mark, newline)
        raise SettingsError(f"{path} is not text; save it as UTF-8.")

    def parse(self) -> dict[str, Any]:
        try:
            return tomllib.loads(self.text + "\n")
        except tomllib.TOMLDecodeError as error:
            raise SettingsError(f"{self.path}: {error}{self._advice(str(error))}") from error
        except (ValueError, RecursionError) as error:
            raise SettingsError(f"{self.path}: a value is too long or too deeply nested") from error

    def _advice(self, error: str) -> str:
        place = re.search(r"at line (\d+)", error)
        line = (self.text + "\n").split("\n")[int(place[1]) - 1] if place else ""
        if re.search("[“”‘’]", line):
            return "; use straight quotes"
        if re.search(r'"[^"]*\\', line):
            return "; put text with backslashes in 'single quotes'"
        if "\N{NO-BREAK SPACE}" in line:
            return "; replace the no-break space with a plain one"
        return ""

    def edited(self, edits: Mapping[tuple[str, ...], object]) -> "SettingsFile":
        import tomlkit

        document = tomlkit.parse(self.text)
        for (*sections, name), value in edits.items():
            table: Any = document
            for section in sections:
                if section not in table and value is not None:
                    table[section] = {}
                table = table.get(section, {})
                if not isinstance(table, dict):
                    raise SettingsError(f"{'.'.join((*sections, name))}: no such setting")
            if value is None:
                table.pop(name, None)
            elif table.get(name) != _plain(value):
                table[name] = _plain(value)
        return replace(self, text=tomlkit.dumps(document))

    def write(self) -> None:
        text = self.mark + self.text.replace("\n", self.newline)
        try:
            content = text.encode(self.encoding)
        except UnicodeEncodeError:  # a new value is beyond Windows-1252
            content = (BOM + text).encode()
        try:
            write_private(self.path, content)
        except OSError as error:
            raise SettingsError(f"Cannot save {self.path}: {error.strerror}.") from error


def _plain(value: object) -> object:
    if isinstance(value, Mapping):
        return {name: _plain(item) for name, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, tuple | list) else value
