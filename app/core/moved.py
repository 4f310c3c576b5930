"""Finding projects again after their folders have moved."""

from pathlib import Path

from ...harness.events import Project
from ...harness.store.projects import ProjectStore
from ..paths import Paths


def follow_home(store: ProjectStore, paths: Paths) -> None:
    """The projects that were inside Voicebox's home go where it has been moved or copied to."""
    projects = store.all()
    taken = {project.folder for project in projects}
    for project in projects:
        folder = _counterpart(project.folder, paths)
        if folder and folder not in taken:
            taken.add(store.move(project, folder).folder)


def _counterpart(folder: Path, paths: Paths) -> Path | None:
    for root in (paths.projects, paths.first_workspace):
        for old_root in (each for each in (folder, *folder.parents) if each.name == root.name):
            is_in_old_home = (old_root.parent / paths.data.name / paths.database.name).exists()
            here = root / folder.relative_to(old_root)
            if here.is_dir() and (is_in_old_home or not folder.is_dir()):
                return here.resolve()
    return None


def may_have_become(missing: Project, folder: Path) -> bool:
    """Renamed where it stood, or moved under its old name."""
    return missing.folder.parent == folder.parent or missing.folder.name == folder.name


def missing_notice(project: Project) -> str:
    return (
        f"The folder of the project {project.name} is missing: {project.folder}. Its history, facts and "
        "tools are kept. To say where it went, choose it in the project menu, or run: "
        f"voicebox projects --move {project.id} FOLDER"
    )
