"""The settings file as text: read as editors save it, and edited without disturbing it."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ...harness.files.textfile import TextFile, read_text
from ...harness.tool import ToolError
from ..errors import Failure
from ..private_file import write_private


class SettingsError(Failure):
    """Names the file and the line or key to put right."""


@dataclass(frozen=True)
class SettingsFile:
    path: Path
    text: str = ""  # with \n line ends
    saved_as: TextFile = field(default_factory=TextFile)

    @classmethod
    def read(cls, path: Path) -> "SettingsFile":
        try:
            saved = read_text(path) if path.exists() else TextFile()
        except OSError as error:
            raise SettingsError(f"Cannot read {path}: {error.strerror}.") from error
        except ToolError as error:
            raise SettingsError(f"Cannot read {path}: {error}") from error
        return cls(path, saved.text.lstrip("\ufeff"), saved)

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
        text = self.saved_as.with_line_ends(self.text)
        try:
            content = self.saved_as.encode(text)
        except ToolError:  # a new value is beyond Windows-1252
            content = text.encode("utf-8-sig")
        try:
            write_private(self.path, content)
        except OSError as error:
            raise SettingsError(f"Cannot save {self.path}: {error.strerror}.") from error


def _plain(value: object) -> object:
    if isinstance(value, Mapping):
        return {name: _plain(item) for name, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, tuple | list) else value
