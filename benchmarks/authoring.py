"""What authoring costs: registering a tool, a sandboxed call, and having many tools kept.

python -m benchmarks.authoring [--rounds N] [--kept N]
"""

import argparse
import asyncio
import subprocess
import sys
import tempfile
import time
from collections.abc import AsyncGenerator, Awaitable
from pathlib import Path
from statistics import median, quantiles
from typing import Any

from voicebox_desktop.harness import ChatRequest, Message, Tool, features
from voicebox_desktop.harness.host import Host
from voicebox_desktop.harness.session import Session, Words
from voicebox_desktop.harness.store.database import Database
from voicebox_desktop.harness.store.projects import ProjectStore
from voicebox_desktop.harness.tool import MODEL, parameters

LAUNCHES = 7
REGISTRATION_TARGET_MS = 50
OVERHEAD_TARGET_MS = 20


class InstantModel:
    window = 32_000

    async def stream(self, request: ChatRequest) -> AsyncGenerator[Message, None]:
        yield Message("assistant", "Paris.")


def open_session(folder: Path) -> Session:
    (folder / "workspace").mkdir(parents=True, exist_ok=True)
    db = Database(folder / "history.db")
    host = Host(lambda _: None, allow=frozenset({"register", "persist"}))
    session = Session(db, ProjectStore(db).at(folder / "workspace"), InstantModel(), host)
    session.resources.callback(db.close)
    features.install(session)
    session.open()
    return session


def definition(number: int) -> dict[str, Any]:
    return {
        "name": f"scale_{number:04}",
        "description": f"Scale an amount by recipe {number}.",
        "parameters": parameters(amount="number"),
        "primitive": "python",
        "bounds": {"code": "amount * 2"},
        "phrases": [f"scale {{amount}} [grams] by recipe {number}"],
    }


async def call(session: Session, tool: str, arguments: dict[str, Any]) -> None:
    result = await session.call(tool, arguments, MODEL)
    if result.status != "ok":
        raise SystemExit(f"{tool}: {result.output}")


async def timed(work: Awaitable[object]) -> float:
    start = time.perf_counter()
    await work
    return 1000 * (time.perf_counter() - start)


def launch(folder: Path) -> float:
    """A new interpreter importing the harness and opening the project."""
    code = "import sys, pathlib, benchmarks.authoring as b; b.open_session(pathlib.Path(sys.argv[1]))"
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", code, folder], check=True, cwd=Path(__file__).parents[1])
    return 1000 * (time.perf_counter() - start)


def report(what: str, times: list[float], note: str = "") -> None:
    p95 = quantiles(times, n=20, method="inclusive")[-1]
    print(f"{what:34} median {median(times):7.2f} ms   p95 {p95:7.2f} ms   {note}")


def compare(what: str, pairs: list[tuple[float, float]], baseline: str) -> None:
    before, after = ([pair[side] for pair in pairs] for side in (0, 1))
    more = median(after) - median(before)
    report(what, after, f"{median(after) / median(before):.2f}x {baseline} ({more:+.2f} ms)")


async def measure(folder: Path, rounds: int, kept: int) -> None:
    empty, full = open_session(folder / "empty"), open_session(folder / "full")
    await call(full, "enable_toolbox", {"domain": "authoring"})
    registrations = []
    for number in range(kept):
        registrations.append(await timed(call(full, "create_tool", definition(number))))
        await call(full, "keep_tool", {"name": definition(number)["name"]})
    target = f"target {REGISTRATION_TARGET_MS} ms"
    print(f"{'first registration':34} {registrations[0]:14.2f} ms")
    report(f"registration, 1 to {kept} kept", registrations[1:], target)

    full.registry.add_tool(
        Tool("native", "", parameters(amount="number"), lambda c: c.arguments["amount"] * 2)
    )
    amount, name = {"amount": 3}, definition(0)["name"]
    print(f"{'first python call':34} {await timed(call(full, name, amount)):14.2f} ms")
    calls = [
        (await timed(call(full, "native", amount)), await timed(call(full, name, amount)))
        for _ in range(rounds)
    ]
    compare("warm python call", calls, f"a built-in, target +{OVERHEAD_TARGET_MS} ms")

    full.toolbox.start_from(())
    question = Words("What is the capital of France?")
    turns = [
        (await timed(empty.respond(question)), await timed(full.respond(question))) for _ in range(rounds)
    ]
    compare(f"ordinary turn, {kept} kept", turns, "with none")
    for session in (empty, full):
        await session.close()
    launches = [(launch(folder / "empty"), launch(folder / "full")) for _ in range(min(rounds, LAUNCHES))]
    compare(f"harness launch, {kept} kept", launches, "with none")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=100)
    parser.add_argument("--kept", type=int, default=200)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(measure(Path(folder), args.rounds, args.kept))


if __name__ == "__main__":
    main()
