"""The folder of model weights. An entry is either wholly there or not there at all."""

import errno
import shutil
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from urllib.parse import quote, unquote

from filelock import FileLock, Timeout

WORK_FOLDER = ".incomplete"
SOURCE_FILE = "source.txt"
REPORT_INTERVAL = 0.1  # seconds

Kind = Literal["whisper", "voice", "chat", "embedder"]
Step = Callable[[int, int], None]
"""Says how much of how much is done. Raises `Cancelled` once the user has cancelled."""


@dataclass(frozen=True)
class Source:
    repo: str
    """A hub repository, or the absolute path of a local folder for `convert` to read."""
    files: tuple[str, ...]
    convert: Callable[[Path, Path, Step], None] | None = None
    """Reads the files, by their base names, from the first folder and writes the model to the second."""
    optional: tuple[str, ...] = ()
    """Files that are taken if the repository has them."""


@dataclass(frozen=True)
class Entry:
    name: str
    kind: Kind
    label: str
    size: int
    """Bytes to download from the first source, roughly; 0 if unknown."""
    sources: tuple[Source, ...]


@dataclass(frozen=True)
class Progress:
    name: str
    label: str
    """What is happening, such as "Downloading Whisper base"."""
    done: int
    total: int
    """0 while it is unknown."""


OnProgress = Callable[[Progress], None]


class WeightsError(Exception):
    """Its text is a sentence for the user that says what to do."""

    fit_to_show = True


class Cancelled(WeightsError):
    pass


class Weights:
    def __init__(self, folder: Path, endpoint: str | None = None) -> None:
        self.folder = folder
        self._endpoint = endpoint

    def path(self, entry: Entry) -> Path:
        return self.folder / entry.kind / quote(entry.name, safe="").replace("..", "%2E%2E")

    def installed(self, entry: Entry) -> bool:
        return (self.path(entry) / SOURCE_FILE).is_file()

    def names(self, kind: Kind) -> list[str]:
        """Everything of one kind that is installed, in the catalogue or not."""
        return sorted(unquote(mark.parent.name) for mark in self.folder.glob(f"{kind}/*/{SOURCE_FILE}"))

    def source(self, entry: Entry) -> Source | None:
        """The source that the installed weights came from."""
        if not self.installed(entry):
            return None
        used = (self.path(entry) / SOURCE_FILE).read_text(encoding="utf-8")
        return next((source for source in entry.sources if _describe(source) == used), None)

    def ensure(
        self, entry: Entry, progress: OnProgress | None = None, cancel: threading.Event | None = None
    ) -> Path:
        """The entry's folder, fetched first if need be. Blocks; makes no request for installed weights."""
        if not self.installed(entry):
            reporter = _Reporter(entry, progress, cancel)
            with self._explained(entry), self._locked(entry, reporter.step("Waiting for")):
                if not self.installed(entry):
                    self._fetch(entry, reporter)
        return self.path(entry)

    def remove(self, entry: Entry) -> bool:
        """Delete the weights and any unfinished download. False if there was neither."""

        def refuse(_done: int, _total: int) -> None:
            raise WeightsError(f"{entry.label} is being downloaded. Cancel that first.")

        with self._explained(entry), self._locked(entry, refuse):
            present = [folder for folder in (self.path(entry), self._work(entry)) if folder.exists()]
            (self.path(entry) / SOURCE_FILE).unlink(missing_ok=True)
            for folder in present:
                shutil.rmtree(folder)
        return bool(present)

    def _work(self, entry: Entry) -> Path:
        return self.folder / WORK_FOLDER / f"{entry.kind}-{self.path(entry).name}"

    @contextmanager
    def _locked(self, entry: Entry, waiting: Step) -> Iterator[None]:
        self._work(entry).parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(f"{self._work(entry)}.lock")
        while not lock.is_locked:
            try:
                lock.acquire(timeout=REPORT_INTERVAL)
            except Timeout:
                waiting(0, 0)
        try:
            yield
        finally:
            lock.release()

    @contextmanager
    def _explained(self, entry: Entry) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise WeightsError(
                    f"The disk is too full for {entry.label}. Free some space for {self.folder}, or set "
                    "VOICEBOX_MODELS to a folder on another disk, and try again."
                ) from error
            raise WeightsError(
                f"Cannot write to {self.folder} ({error.strerror or error}). "
                "Set VOICEBOX_MODELS to a folder that you can write to."
            ) from error

    def _fetch(self, entry: Entry, reporter: "_Reporter") -> None:
        from . import hub  # slow to import, and not needed when the weights are there

        refusals = []
        for source in entry.sources:
            try:
                self._install(entry, source, reporter)
                return
            except hub.Refused as refusal:
                refusals.append(str(refusal))
            except hub.Unreachable as error:
                raise WeightsError(  # worded alike for every model, so that a first run says it once
                    "Cannot reach the model hub to download the models. Check the internet connection "
                    "and try again; a download goes on from where it stopped."
                ) from error
            except hub.Damaged as error:
                raise WeightsError(
                    f"The download of {entry.label} failed its checksum ({error}) and was discarded. "
                    "Try again."
                ) from error
        raise WeightsError(
            f"The model hub refused {entry.label} ({'; '.join(dict.fromkeys(refusals))}). "
            "Check the name, sign in with `hf auth login` if it is private, or choose another model."
        )

    def _install(self, entry: Entry, source: Source, reporter: "_Reporter") -> None:
        work = self._work(entry)
        ready = Path(source.repo)
        if not ready.is_absolute():
            ready = self._download(source, work, reporter.step("Downloading"))
        if source.convert:
            files, ready = ready, _emptied(work / "converted")
            step = reporter.step("Preparing")
            step(0, 0)
            try:
                source.convert(files, ready, step)
            except (KeyError, ValueError) as error:
                shutil.rmtree(work)
                raise WeightsError(
                    f"{source.repo} is not a model that Voicebox can convert ({error}). Choose another."
                ) from error
        (ready / SOURCE_FILE).write_text(_describe(source), encoding="utf-8")
        _emptied(self.path(entry)).rmdir()
        ready.rename(self.path(entry))
        shutil.rmtree(work)

    def _download(self, source: Source, work: Path, step: Step) -> Path:
        from . import hub

        step(0, 0)
        remotes = [hub.look_up(source.repo, file, self._endpoint) for file in source.files]
        for file in source.optional:
            with suppress(hub.Refused):
                remotes.append(hub.look_up(source.repo, file, self._endpoint))
        total = sum(remote.size for remote in remotes)
        files = _emptied(work / "files")
        if total - size_on_disk(work) > shutil.disk_usage(work).free:
            raise OSError(errno.ENOSPC, "not enough room")
        finished = 0

        def advance(count: int) -> None:
            step(finished + count, total)

        parts = []
        for remote in remotes:
            parts.append(hub.download(remote, work, advance))
            finished += remote.size
        for remote, part in zip(remotes, parts, strict=True):
            try:
                (files / remote.name).hardlink_to(part)  # the part stays, should conversion be cancelled
            except OSError:
                part.rename(files / remote.name)
        return files


class _Reporter:
    """Passes progress on at a rate that a window can draw, and notices cancellation."""

    def __init__(self, entry: Entry, progress: OnProgress | None, cancel: threading.Event | None) -> None:
        self._entry, self._progress, self._cancel = entry, progress, cancel

    def step(self, activity: str) -> Step:
        due = 0.0

        def report(done: int, total: int) -> None:
            nonlocal due
            if self._cancel and self._cancel.is_set():
                raise Cancelled(
                    f"The download of {self._entry.label} was cancelled. Start it again to resume."
                )
            if self._progress and (time.monotonic() >= due or done == total):
                due = time.monotonic() + REPORT_INTERVAL if done else 0.0
                self._progress(Progress(self._entry.name, f"{activity} {self._entry.label}", done, total))

        return report


def size_on_disk(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


def _describe(source: Source) -> str:
    return f"{source.repo}/{source.files[0]}\n"


def _emptied(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder
