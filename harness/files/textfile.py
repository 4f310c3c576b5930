"""Text files as people save them, and writing files so that a crash leaves the old or the new."""

import codecs
import os
import stat
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

from ..tool import ToolError

MAX_FILE_BYTES = 50_000_000

_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


@dataclass(frozen=True)
class TextFile:
    raw: str = ""
    """The text with its line ends as saved."""
    encoding: str = "utf-8"
    mark: bytes = b""

    @property
    def text(self) -> str:
        return self.raw.replace("\r\n", "\n").replace("\r", "\n")

    def with_line_ends(self, text: str) -> str:
        """New text in this file's usual line ends."""
        pairs = self.raw.count("\r\n")
        counts = {"\n": self.raw.count("\n") - pairs, "\r\n": pairs, "\r": self.raw.count("\r") - pairs}
        usual = max(counts, key=counts.__getitem__)
        return text if usual == "\n" else text.replace("\r\n", "\n").replace("\n", usual)

    def encode(self, raw: str) -> bytes:
        try:
            return self.mark + raw.encode(self.encoding)
        except UnicodeEncodeError as error:
            character = error.object[error.start]
            raise ToolError(
                f"The file is saved as {self.encoding}, which cannot hold {character!a}."
            ) from error


def decode(data: bytes, name: str) -> TextFile:
    """Unicode with or without a mark, else Windows-1252. Raises `ToolError` for binary data."""
    mark, marked = next(((mark, encoding) for mark, encoding in _MARKS if data.startswith(mark)), (b"", ""))
    head = data[:4096]
    if marked:
        candidates = [marked]
    elif head.count(0) > len(head) // 4:
        candidates = ["utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"]
    else:
        candidates = ["utf-8", "cp1252", "latin-1"]
    for encoding in candidates:
        try:
            raw = data[len(mark) :].decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in raw:
            return TextFile(raw, encoding, mark)
    raise ToolError(f"{name} is not a text file.")


def read_bytes(path: Path) -> bytes:
    """Raises `ToolError` for anything but an ordinary file within the limit."""
    try:
        status = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        raise ToolError(f"There is no file called {path.name}.") from None
    if not stat.S_ISREG(status.st_mode):
        raise ToolError(
            f"{path.name} is {'a folder' if stat.S_ISDIR(status.st_mode) else 'not an ordinary file'}."
        )
    if status.st_size > MAX_FILE_BYTES:
        raise ToolError(f"{path.name} is over the limit of {MAX_FILE_BYTES // 1_000_000} MB.")
    return path.read_bytes()


def read_text(path: Path) -> TextFile:
    return decode(read_bytes(path), path.name)


def write_atomically(path: Path, data: bytes, mode: int | None = None) -> None:
    """Replace or create a file in one step. An existing file keeps its mode."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if mode is None and path.exists():
        mode = stat.S_IMODE(path.stat().st_mode)
    draft = path.with_name(f".{uuid4().hex}.tmp")
    try:
        with draft.open("xb") as file:
            if mode is not None:
                draft.chmod(mode)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
