"""`voicebox grants`: list and revoke what is always allowed."""

import argparse
from dataclasses import asdict

from ...harness.store.authority import Grants
from ..errors import Failure
from .common import add_json_flag, local_time, open_database, print_json, print_table


def configure(parser: argparse.ArgumentParser) -> None:
    add_json_flag(parser)
    parser.add_argument("--revoke", type=int, metavar="ID", help="take this grant back")


def run(args: argparse.Namespace) -> int:
    with open_database() as db:
        grants = Grants(db)
        if args.revoke is not None and not grants.revoke(args.revoke):
            raise Failure(f"There is no grant {args.revoke}.")
        standing = grants.all()
    if args.json:
        print_json([asdict(grant) | {"created": local_time(grant.created)} for grant in standing])
    elif standing:
        print_table(
            ("ID", "PROJECT", "KIND", "SCOPE"), ((g.id, g.project, g.kind, g.scope) for g in standing)
        )
    else:
        print("There are no standing grants.")
    return 0
