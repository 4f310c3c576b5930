"""`voicebox projects`: list the projects, and say where one's folder went."""

import argparse
from dataclasses import asdict
from pathlib import Path

from ...harness.store.projects import ProjectStore
from ..core.moved import follow_home
from ..core.projects import relocate
from ..errors import Failure
from ..paths import Paths
from .common import add_json_flag, open_database, print_json, print_table


def configure(parser: argparse.ArgumentParser) -> None:
    add_json_flag(parser)
    parser.add_argument(
        "--move", nargs=2, metavar=("ID", "FOLDER"), help="where this project's folder is now"
    )


def run(args: argparse.Namespace) -> int:
    with open_database() as db:
        store, paths = ProjectStore(db), Paths.find()
        follow_home(store, paths)
        if args.move:
            number, folder = args.move
            project = next((each for each in store.all() if str(each.id) == number), None)
            if project is None:
                raise Failure(f"There is no project {number}.")
            relocate(store, paths, project, Path(folder))
        projects = store.all()
    if args.json:
        print_json([asdict(project) | {"missing": not project.folder.is_dir()} for project in projects])
    else:
        rows = ((p.id, p.name, f"{p.folder}{'' if p.folder.is_dir() else ' (missing)'}") for p in projects)
        print_table(("ID", "NAME", "FOLDER"), rows)
    return 0
