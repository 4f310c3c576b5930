"""What the Harnesses dialog and the job cards send. No Qt here."""

from typing import Protocol


class AgentCommands(Protocol):
    async def survey(self, *, refresh: bool) -> None:
        """The findings come as `InventoryChanged` events, one by one."""

    async def choose(self, harness: str | None) -> None: ...

    async def set_direct(self, on: bool) -> None: ...

    async def cancel_job(self, job: int) -> None: ...

    async def resume_job(self, job: int) -> None: ...
