"""Which agents are installed, and which one is active. Nothing is probed until someone asks."""

import asyncio
import hashlib
import json
import os
import sys
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ..events import Emit
from ..files.textfile import write_atomically
from ..text import spoken_list
from .catalogue import read_catalogues
from .events import UNDECLARED, Catalogue, HarnessRow, InventoryChanged
from .known import AGENTS, PI_ADAPTER, Agent, AgentError, named, worker
from .probe import Finding, absence, probe
from .programs import locate, locate_adapter

PROBE_SECONDS = 3.0
PATIENT_SECONDS = 15.0
CACHE_SECONDS = 60.0
CORES_PER_PROBE = 2  # Node and Python both keep more than one core busy as they start.


@dataclass(frozen=True)
class _Cached:
    fingerprint: str
    time: float
    seconds: float
    finding: Finding


class Inventory:
    def __init__(self, emit: Emit, remember: Callable[[str], Awaitable[None]], cache: Path) -> None:
        """`remember` stores the active id. `cache` is shared with other processes."""
        self.active: str | None = None
        self.direct = False
        self._emit = emit
        self._remember = remember
        self._cache_file = cache
        self._cache: dict[str, _Cached] = {}
        self._findings: dict[str, Finding] = {}
        self._catalogues: dict[str, Catalogue] = {}
        self._missing: dict[str, tuple[bool, bool]] = {}
        self._probing = asyncio.Lock()

    @property
    def rows(self) -> tuple[HarnessRow, ...]:
        return tuple(map(self._row, AGENTS.values()))

    def configure(self, active: str, *, direct: bool) -> None:
        self.active, self.direct = active if active in AGENTS else None, direct

    def publish(self) -> None:
        self._emit(InventoryChanged(self.rows, self.active, self.direct))

    async def survey(self, *, refresh: bool = False, patient: bool = False) -> tuple[HarnessRow, ...]:
        """Probe what is not cached. If `patient`, whatever timed out gets a longer try, alone."""
        self.publish()
        async with self._probing:
            self._catalogues = await asyncio.to_thread(read_catalogues)
            await self._examine(list(AGENTS.values()), refresh=refresh, patient=patient)
            return self.rows

    async def choose(self, harness: str | None) -> None:
        """Make a harness, or none, the active one. Raises `AgentError` with the reason if it cannot be."""
        if harness is not None:
            agent = AGENTS.get(harness)
            if agent is None:
                raise no_such_harness()
            async with self._probing:
                await self._examine([agent], refresh=False, patient=True)
                row = self._row(agent)
            if not row.choosable:
                remedy = f" Install it with `{row.install}`." * (row.status == "absent")
                raise AgentError("unusable", f"{row.name} is {row.status}. {row.why}{remedy}")
        await self._remember(harness or "")
        self.active = harness
        self.publish()

    def pick(self, name: str = "") -> Agent:
        """The agent for a piece of work: the one named, else the active one, else the only one there is."""
        if name := name.strip() or self.active or "":
            if (agent := named(name)) is None:
                raise no_such_harness()
            return worker(agent.id)
        found = [agent for agent in AGENTS.values() if agent.id != PI_ADAPTER and locate(agent)]
        if not found:
            raise AgentError(
                "absent", "No coding agent is installed. Say “open harnesses” to see how to get one."
            )
        if len(found) > 1:
            names = spoken_list([agent.name for agent in found])
            raise AgentError(
                "no_harness", f"You have {names}. Say which to use, as in “use {found[0].name}”."
            )
        return found[0]

    def as_json(self, rows: Sequence[HarnessRow]) -> dict[str, Any]:
        return {"active": self.active, "harnesses": [_row_json(row, row.id == self.active) for row in rows]}

    async def _examine(self, agents: list[Agent], *, refresh: bool, patient: bool) -> None:
        programs = await asyncio.to_thread(self._look, agents)
        pending = []
        for agent in agents:
            if agent.id not in programs:
                self._findings[agent.id] = absence(agent)
            elif not refresh and (cached := self._fresh(agent, programs[agent.id])):
                self._findings[agent.id] = cached.finding
            else:
                self._findings.pop(agent.id, None)
                pending.append(agent)
        self.publish()
        slots = asyncio.Semaphore(max(1, _cores() // CORES_PER_PROBE))

        async def probe_one(agent: Agent, seconds: float) -> None:
            async with slots:
                finding = self._findings[agent.id] = await probe(agent, programs[agent.id], seconds)
            self._cache[agent.id] = _Cached(_fingerprint(programs[agent.id]), time.time(), seconds, finding)
            self.publish()

        await asyncio.gather(*(probe_one(agent, PROBE_SECONDS) for agent in pending))
        for agent in agents:
            if (
                patient
                and self._findings[agent.id].timed_out
                and self._cache[agent.id].seconds < PATIENT_SECONDS
            ):
                await probe_one(agent, PATIENT_SECONDS)
        await asyncio.to_thread(self._save_cache)

    def _look(self, agents: list[Agent]) -> dict[str, Path]:
        """Everything that only takes the disk: the cache, the programs and what is left to install."""
        with suppress(OSError, ValueError, TypeError, KeyError, AttributeError):  # It is only a cache.
            for harness, entry in json.loads(self._cache_file.read_bytes()).items():
                self._cache[harness] = _Cached(**{**entry, "finding": Finding(**entry["finding"])})
        self._missing |= {agent.id: _missing(worker(agent.id)) for agent in agents}
        return {agent.id: program for agent in agents if (program := locate(agent))}

    def _save_cache(self) -> None:
        entries = {harness: asdict(entry) for harness, entry in self._cache.items()}
        with suppress(OSError):
            write_atomically(self._cache_file, json.dumps(entries).encode())

    def _fresh(self, agent: Agent, program: Path) -> _Cached | None:
        cached = self._cache.get(agent.id)
        if cached is None or agent.id == PI_ADAPTER or not 0 <= time.time() - cached.time < CACHE_SECONDS:
            return None
        return cached if cached.fingerprint == _fingerprint(program) else None

    def _row(self, agent: Agent) -> HarnessRow:
        catalogue = self._catalogues.get(agent.id, UNDECLARED)
        found = self._findings.get(agent.id)
        if found is None:
            return HarnessRow(agent.id, agent.name, None, None, None, catalogue, "")
        own = worker(agent.id)
        program, adapter = self._missing[agent.id]
        if found.status == "unrunnable" and not found.timed_out:
            program, adapter = (program, True) if agent.id == PI_ADAPTER else (True, adapter)
        install = own.install if program else "npm install -g" * adapter
        if adapter and own.adapter:
            install += f" {own.adapter.package}"
        facts = (found.status, found.version, found.why)
        return HarnessRow(agent.id, agent.name, *facts, catalogue, install, adapter and not program)


def no_such_harness() -> AgentError:
    return AgentError("no_such_harness", f"There is no such harness. The ids are {', '.join(AGENTS)}.")


def _missing(agent: Agent) -> tuple[bool, bool]:
    """Whether its program is, and whether its adapter is."""
    return not locate(agent), bool(agent.adapter) and not locate_adapter(agent)


def _fingerprint(program: Path) -> str:
    """Changes when the program, or the PATH that finds its interpreter, does."""
    try:
        status = program.stat()
    except OSError:
        return ""
    facts = (str(program), status.st_ctime_ns, status.st_size, os.environ.get("PATH"))
    return hashlib.sha256(ascii(facts).encode()).hexdigest()


def _cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _row_json(row: HarnessRow, active: bool) -> dict[str, Any]:
    catalogue = row.catalogue
    tools = [asdict(tool) for tool in catalogue.tools]
    return {
        "id": row.id,
        "name": row.name,
        "status": row.status,
        "version": row.version,
        "why": row.why,
        "active": active,
        "toolCatalogue": {"status": "unknown", "why": catalogue.why}
        if catalogue.why
        else {"status": "declared", "source": catalogue.source, "scope": catalogue.scope, "tools": tools},
    }
