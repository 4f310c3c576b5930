"""The assistant for a command that has nobody to ask."""

from collections.abc import Callable, Iterable
from pathlib import Path

from ..api.door import own_door
from ..core.assistant import Assistant
from ..hub import Hub
from ..paths import Paths
from ..settings.live import LiveSettings


def headless(workspace: Path | None, allow: Iterable[str], *listeners: Callable[[object], None]) -> Assistant:
    paths = Paths.find().create()
    settings = LiveSettings(paths.settings)
    return Assistant(paths, settings, Hub(*listeners), own_door, workspace=workspace, allow=allow)
