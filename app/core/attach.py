"""Copying dropped files into the workspace."""

import shutil
from itertools import count
from pathlib import Path

from ...harness.files.textfile import MAX_FILE_BYTES
from ...harness.files.workspace import Workspace
from ...harness.tool import ToolError
from ..errors import Failure


def attach(workspace: Workspace, file: Path) -> Path:
    """Returns the copy. No file is replaced, and one that is already inside stays where it is."""
    try:
        source = workspace.real_path(str(file.absolute()))
        if not source.is_file():
            raise Failure(f"{file.name} is not a file. To work in a folder, open it as a project.")
        if source.is_relative_to(workspace.root):
            return source
        if source.stat().st_size > MAX_FILE_BYTES:
            raise Failure(f"{file.name} is over the limit of {MAX_FILE_BYTES // 1_000_000} MB.")
        names = (file.name if n == 1 else f"{file.stem}-{n}{file.suffix}" for n in count(1))
        copy = next(
            path for path in map(workspace.root.joinpath, names) if not (path.exists() or path.is_symlink())
        )
        try:
            shutil.copyfile(source, copy)
        except OSError:
            copy.unlink(missing_ok=True)
            raise
    except OSError as error:
        raise Failure(f"Cannot copy {file.name}: {error.strerror}.") from error
    except ToolError as error:
        raise Failure(str(error)) from error
    return copy
