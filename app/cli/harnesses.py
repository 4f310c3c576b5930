"""`voicebox harnesses`: the coding agents that are installed."""

import argparse
from collections.abc import Sequence

from ...harness.agents.events import UNDECLARED, HarnessRow
from ...harness.agents.inventory import Inventory
from ...harness.agents.known import AGENTS, AgentError
from ..core.agents import Agents
from ..errors import Failure
from ..paths import Paths
from ..settings.live import LiveSettings
from .common import add_json_flag, print_json, print_table, printable, run_async

NONE = "none"


def configure(parser: argparse.ArgumentParser) -> None:
    add_json_flag(parser)
    parser.add_argument("--refresh", action="store_true", help="probe again, and give slow agents longer")
    parser.add_argument(
        "--use", metavar="ID", help=f"make this the active harness: {', '.join(AGENTS)} or {NONE}"
    )


def run(args: argparse.Namespace) -> int:
    paths = Paths.find().create()
    inventory = Agents(paths, LiveSettings(paths.settings), lambda _: None).inventory
    rows = run_async(_survey(inventory, args))
    if args.json:
        print_json(inventory.as_json(rows))
    else:
        _print(rows, inventory.active)
    return 0


async def _survey(inventory: Inventory, args: argparse.Namespace) -> Sequence[HarnessRow]:
    if args.refresh:
        await inventory.survey(refresh=True, patient=True)
    if args.use is not None:
        try:
            await inventory.choose(None if args.use == NONE else args.use)
        except AgentError as error:
            raise Failure(str(error)) from error
    return await inventory.survey()


def _print(rows: Sequence[HarnessRow], active: str | None) -> None:
    print_table(
        ("ID", "NAME", "STATUS", "VERSION", "NOTE"),
        ((row.id, row.name, row.status, row.version or "", _note(row, active)) for row in rows),
    )
    for why in {row.catalogue.why for row in rows if row.catalogue.why and row.catalogue != UNDECLARED}:
        print(f"\n{printable(why)}")
    for row in rows:
        catalogue = row.catalogue
        if not catalogue.why:
            print(printable(f"\nTools of {row.name}\nSource: {catalogue.source}\nScope: {catalogue.scope}"))
            print_table(("TOOL", "DESCRIPTION"), ((tool.name, tool.description) for tool in catalogue.tools))


def _note(row: HarnessRow, active: str | None) -> str:
    install = f"{'It needs an adapter' if row.needs_adapter else 'To install'}: {row.install}"
    return " ".join(filter(None, ("Active." * (row.id == active), row.why, row.install and install)))
