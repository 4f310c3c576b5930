import os
import tempfile
from pathlib import Path

from .paths import PRIVATE_FOLDER


def write_private(path: Path, content: bytes) -> None:
    """Replace a file in one step with one that only the user can read. A link to it stays a link."""
    target = path.resolve()
    target.parent.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
    descriptor, name = tempfile.mkstemp(prefix=f".{target.name}.", dir=target.parent)
    temporary = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)
