"""The primitives that touch one thing each, and that code may therefore use."""

from .base import Primitive
from .command import Command
from .elsewhere import Canvas, PlacedTool
from .files import Files
from .http import Http
from .records import Records

BOUNDED: dict[str, type[Primitive]] = {
    "records": Records,
    "files": Files,
    "http": Http,
    "canvas": Canvas,
    "command": Command,
    "tool": PlacedTool,
}
