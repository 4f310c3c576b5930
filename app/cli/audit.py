"""`voicebox audit`: every decision of the gate, and what came of it."""

import argparse
from dataclasses import asdict

from ...harness.store.authority import Audit
from .common import add_json_flag, add_limit_flag, local_time, open_database, print_json, print_table


def configure(parser: argparse.ArgumentParser) -> None:
    add_json_flag(parser)
    add_limit_flag(parser)


def run(args: argparse.Namespace) -> int:
    with open_database() as db:
        entries = Audit(db).newest(args.limit)
    if args.json:
        print_json([asdict(entry) | {"time": local_time(entry.time)} for entry in entries])
    else:
        print_table(
            ("TIME", "PROJECT", "CALLER", "TOOL", "STAGE", "RESULT", "REASON"),
            (
                (local_time(e.time), e.project, e.caller, e.tool, e.stage, e.result, e.reason[:200])
                for e in entries
            ),
        )
    return 0
