"""Where Voicebox keeps things. Every `voicebox ctl` imports this, so it stays light."""

import os
from pathlib import Path
from typing import NamedTuple

import platformdirs

from .errors import Failure

NAME = "voicebox"
PRIVATE_FOLDER = 0o700


class Paths(NamedTuple):
    settings: Path
    extensions: Path
    data: Path
    models: Path
    projects: Path  # new projects get a workspace in here
    first_workspace: Path

    @classmethod
    def find(cls) -> "Paths":
        """The locations that the environment and the platform imply. Creates nothing."""
        if home := _folder_from("VOICEBOX_HOME"):
            config, data, projects = home, home, home / "projects"
            first_workspace = projects / "Voicebox"
        else:
            config = platformdirs.user_config_path(NAME, appauthor=False)
            data = platformdirs.user_data_path(NAME, appauthor=False)
            # Side by side, or the first project could reach the files of all the others.
            projects, first_workspace = Path.home() / "Voicebox Projects", Path.home() / "Voicebox"
        cache = platformdirs.user_cache_path(NAME, appauthor=False)
        return cls(
            settings=config / "settings.toml",
            extensions=config / "extensions",
            data=data / "data",
            models=_folder_from("VOICEBOX_MODELS") or cache / "models",
            projects=projects,
            first_workspace=first_workspace,
        )

    @property
    def database(self) -> Path:
        return self.data / "history.db"

    @property
    def logs(self) -> Path:
        return self.data / "logs"

    @property
    def keys(self) -> Path:
        return self.data / "keys.json"

    @property
    def runtime(self) -> Path:
        """Holds the running app's port and token."""
        return self.data / "runtime.json"

    @property
    def private(self) -> tuple[Path, ...]:
        """What file tools must never reach, with everything below it. Links are resolved."""
        return (self.settings.resolve(), self.data.resolve())

    def create(self) -> "Paths":
        """Make Voicebox's own folders, for the user's eyes only. Workspaces are made when first used."""
        try:
            for folder in (self.settings.parent, self.extensions, self.data, self.logs):
                folder.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
            self.data.chmod(PRIVATE_FOLDER)
        except OSError as error:
            raise Failure(f"Cannot create the folder {error.filename}: {error.strerror}.") from error
        return self


def _folder_from(variable: str) -> Path | None:
    value = os.environ.get(variable)
    return Path(value).expanduser().resolve() if value else None
