"""What a person means by "this": the artefact that was last put on the canvas or looked at."""

from typing import NamedTuple

from ..events import Project
from .database import Database


class InFront(NamedTuple):
    origin: str
    name: str
    title: str
    kind: str


def in_front(db: Database, project: Project) -> InFront | None:
    row = db.row(
        "SELECT origin, name, title, kind FROM artefacts WHERE project = ? AND NOT closed "
        "ORDER BY max(shown, ifnull(viewed, 0)) DESC, id DESC LIMIT 1",
        project.id,
    )
    return InFront(*row) if row else None
