"""`voicebox tools`: list the tools, and manage the authored ones."""

import argparse
import json
import sys
from dataclasses import asdict
from pathlib import Path

from ...harness.authoring.events import ToolInfo
from ...harness.authoring.manager import Manager
from ...harness.events import Notice
from ...harness.tool import ToolError
from ..errors import Failure
from .common import add_json_flag, print_json, print_table, printable, run_async
from .headless import headless

_ACTIONS = {
    "show": "print a tool's bounds and definition",
    "approve": "approve a tool that was imported, found or edited",
    "enable": "switch a tool on",
    "disable": "switch a tool off",
    "keep": "keep a tool for this project, or everywhere",
    "rollback": "go back to an earlier version",
    "remove": "remove a tool; its records stay",
    "export": "write a tool's definition to a file, or print it",
    "import": "add a tool from a file, unapproved",
}


def configure(parser: argparse.ArgumentParser) -> None:
    add_json_flag(parser)
    parser.add_argument("--workspace", type=Path, metavar="DIR", help="the project's folder")
    actions = parser.add_subparsers(dest="action", metavar="ACTION")
    parsers = {name: actions.add_parser(name, help=text, description=text) for name, text in _ACTIONS.items()}
    for name, action in parsers.items():
        action.add_argument("--workspace", type=Path, metavar="DIR", default=argparse.SUPPRESS)
        if name != "import":
            action.add_argument("name", metavar="NAME")
    parsers["approve"].add_argument("--yes", action="store_true", help="do not ask")
    parsers["keep"].add_argument("--everywhere", action="store_true", help="in every project")
    parsers["rollback"].add_argument("number", type=int, nargs="?", metavar="VERSION")
    parsers["export"].add_argument("file", type=Path, nargs="?", metavar="FILE")
    parsers["import"].add_argument("file", type=Path, metavar="FILE")


def run(args: argparse.Namespace) -> int:
    try:
        run_async(_run(args))
    except ToolError as error:
        raise Failure(printable(str(error))) from error
    return 0


async def _run(args: argparse.Namespace) -> None:
    async with headless(args.workspace, (), _report) as assistant:
        # The last conversation's own tools are the ones that `ask --continue` has.
        assistant.session.open(assistant.projects.latest_conversation())
        _act(assistant.projects.current.tools, args)


def _act(tools: Manager, args: argparse.Namespace) -> None:
    match args.action:
        case None if args.json:
            print_json([asdict(tool) for tool in tools.tools()])
        case None:
            header = ("name", "origin", "scope", "state", "uses", "bounds")
            rows = (
                (t.name, t.origin, t.scope or "-", t.state, t.uses, " ".join(t.bounds)) for t in tools.tools()
            )
            print_table(header, rows)
        case "show":
            _show(tools.describe(args.name))
        case "approve":
            _approve(tools, tools.describe(args.name), asking=not args.yes)
        case "enable" | "disable":
            tools.set_enabled(args.name, args.action == "enable")
        case "keep":
            tools.keep(args.name, "everywhere" if args.everywhere else "project")
        case "rollback":
            print(f"{args.name} is back at version {tools.roll_back(args.name, args.number)}.")
        case "remove":
            tools.remove(args.name)
        case "export" if args.file:
            tools.export(args.name, args.file)
        case "export":
            print_json(tools.describe(args.name).definition)
        case "import":
            name = tools.import_file(args.file)
            print(f"Imported {name}. It does nothing until you run: voicebox tools approve {name}")


def _show(tool: ToolInfo) -> None:
    standing = f"{tool.name}: {tool.state}, {tool.origin}, scope {tool.scope}, version {tool.version}"
    lines = (standing, tool.problem, *tool.bounds, json.dumps(tool.definition, indent=2))
    print(printable("\n".join(filter(None, lines))))


def _approve(tools: Manager, tool: ToolInfo, *, asking: bool) -> None:
    _show(tool)
    if asking:
        if not sys.stdin.isatty():
            raise Failure("There is no terminal to ask in. Add --yes to approve it as shown.")
        print("Approve it? [y/N] ", end="", flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise Failure(f"{tool.name} was not approved.")
    tools.approve(tool.name, tool.hash)


def _report(event: object) -> None:
    if isinstance(event, Notice):
        print(printable(event.text), file=sys.stderr)
