from pathlib import Path

from ..harness.files.textfile import write_atomically
from .paths import PRIVATE_FOLDER


def write_private(path: Path, content: bytes) -> None:
    """Replace a file in one step with one that only the user can read. A link to it stays a link."""
    target = path.resolve()
    target.parent.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
    write_atomically(target, content, mode=0o600)
