"""The errands, as `tuned.toml` and `held_out.toml` hold them. A model wrote both.

Each file has the `files` of a project, and a table `[KIND.NAME]` for each errand. Its keys are the fields
of `Errand`, and the names of the judges in `judges.py` with what each of them expects.
"""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

PARTS = ("tuned", "held_out")


@dataclass(frozen=True)
class Errand:
    id: str
    part: str
    files: Mapping[str, str]
    expects: Mapping[str, Any]
    say: Sequence[str]
    later: Sequence[str] = ()
    """Said afterwards, in a new conversation."""
    running: Sequence[Mapping[str, Any]] = ()
    """Timers that are set beforehand, each with `after` and perhaps `about` and `kind`."""
    known: Sequence[str] = ()
    """Facts that are remembered beforehand."""
    command: str = "(?!)"
    """A pattern for the whole of any command line that the person would approve."""

    @property
    def kind(self) -> str:
        return self.id.partition(".")[0]


def load(part: str) -> list[Errand]:
    kinds = tomllib.loads(Path(__file__).with_name(f"{part}.toml").read_text("utf-8"))
    files, own = kinds.pop("files"), {field.name for field in fields(Errand)}
    return [
        Errand(
            f"{kind}.{name}",
            part,
            files,
            {key: value for key, value in table.items() if key not in own},
            **{key: value for key, value in table.items() if key in own},
        )
        for kind, tables in kinds.items()
        for name, table in tables.items()
    ]


def chosen(parts: Sequence[str], names: Sequence[str] = ()) -> list[Errand]:
    """Those of these kinds or ids, or all."""
    errands = [errand for part in parts for errand in load(part)]
    return [errand for errand in errands if not names or {errand.id, errand.kind} & set(names)]
