"""`voicebox history`: list, search, export and delete past conversations."""

import argparse

from ...harness.store.history import History
from ..errors import Failure
from .common import (
    add_json_flag,
    add_limit_flag,
    local_time,
    open_database,
    print_json,
    print_table,
    printable,
)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("query", nargs="*", metavar="QUERY", help="words that a message must hold")
    add_json_flag(parser)
    add_limit_flag(parser)
    one = parser.add_mutually_exclusive_group()
    one.add_argument("--export", type=int, metavar="ID", help="print this conversation as Markdown")
    one.add_argument("--delete", type=int, metavar="ID", help="delete this conversation")


def run(args: argparse.Namespace) -> int:
    with open_database() as db:
        history = History(db)
        for conversation in (args.export, args.delete):
            if conversation is not None and not history.exists(conversation):
                raise Failure(f"There is no conversation {conversation}.")
        if args.export is not None:
            print(printable(history.export(args.export)), end="")
        elif args.delete is not None:
            history.delete(args.delete)
        else:
            _list(history, args)
    return 0


def _list(history: History, args: argparse.Namespace) -> None:
    found = history.messages(" ".join(args.query), limit=args.limit)[::-1]
    rows = [
        {
            "conversation": message.conversation,
            "project": message.project,
            "time": local_time(message.time),
            "role": message.role,
            "text": message.text,
            "heard": message.heard,
        }
        for message in found
    ]
    if args.json:
        print_json(rows)
    elif rows:
        columns = ("conversation", "project", "time", "role", "text")
        print_table([name.upper() for name in columns], ([row[name] for name in columns] for row in rows))
