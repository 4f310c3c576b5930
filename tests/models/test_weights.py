import errno
import random
import shutil
import subprocess
import sys
import threading
from dataclasses import replace

import pytest

from tests.support.hub import Hub
from tests.support.waiting import wait_until
from voicebox_desktop.models.weights import Cancelled, Entry, Source, Weights, WeightsError, size_on_disk

MODEL = random.Random(0).randbytes(400_000)
FILE = "maker/model/deep/model.bin"
SOURCE = Source("maker/model", ("deep/model.bin", "config.json"), optional=("extra.txt", "absent.txt"))
ENTRY = Entry("model", "whisper", "the model", len(MODEL), (SOURCE,))
FETCH = f"""
import pathlib, sys
from voicebox_desktop.models.weights import *
Weights(pathlib.Path(sys.argv[1]), sys.argv[2]).ensure({ENTRY!r})
"""


@pytest.fixture
def hub():
    with Hub() as hub:
        hub.files = {FILE: MODEL, "maker/model/config.json": b"{}", "maker/model/extra.txt": b"extra"}
        yield hub


@pytest.fixture
def weights(tmp_path, hub):
    return Weights(tmp_path, hub.url)


@pytest.fixture
def other_process(weights, hub):
    """Another process, held half way through the same download."""
    hub.flowing.clear()
    with subprocess.Popen([sys.executable, "-P", "-c", FETCH, weights.folder, hub.url]) as process:
        try:
            wait_until(lambda: size_on_disk(weights.folder) > len(MODEL) // 4)
            yield process
        finally:
            process.kill()


def fetched(weights, entry=ENTRY, **options):
    return (weights.ensure(entry, **options) / "model.bin").read_bytes()


def converted_by(convert):
    return replace(ENTRY, sources=(replace(SOURCE, convert=convert),))


def reverse(files, out, step):
    step(1, 2)
    (out / "model.bin").write_bytes((files / "model.bin").read_bytes()[::-1])


def test_files_arrive_with_progress_and_nothing_else_is_kept(weights):
    seen = []
    assert fetched(weights, progress=seen.append) == MODEL
    assert (weights.path(ENTRY) / "extra.txt").read_text() == "extra"
    assert [step.done for step in seen] == sorted(step.done for step in seen)
    assert seen[-1].done == seen[-1].total == len(MODEL) + len("{}extra")
    assert size_on_disk(weights.folder) < len(MODEL) + 1000


def test_installed_weights_make_no_request(weights, hub):
    weights.ensure(ENTRY)
    hub.requests.clear()
    assert fetched(Weights(weights.folder, hub.url)) == MODEL
    assert hub.requests == []


@pytest.mark.parametrize("status", [401, 403, 404])
def test_a_refusal_moves_to_the_next_source(weights, hub, status):
    hub.statuses["maker/better"] = status
    entry = replace(ENTRY, sources=(Source("maker/better", ("model.bin",)), replace(SOURCE, convert=reverse)))
    assert fetched(weights, entry) == MODEL[::-1]
    assert weights.source(entry) == entry.sources[1]


def test_an_outage_does_not_settle_for_the_next_source(weights, hub):
    hub.statuses["maker/better"] = 503
    with pytest.raises(WeightsError, match="Check the internet connection"):
        weights.ensure(replace(ENTRY, sources=(Source("maker/better", ("model.bin",)), SOURCE)))
    assert not weights.installed(ENTRY)


def test_being_offline_is_explained(weights, hub):
    hub.__exit__()
    with pytest.raises(WeightsError, match="Cannot reach the model hub to download the models"):
        weights.ensure(ENTRY)


def test_refusal_by_every_source_is_explained(weights, hub):
    hub.statuses["maker/model"] = 403
    with pytest.raises(WeightsError, match=r"refused the model \(maker/model: 403\)"):
        weights.ensure(ENTRY)


def test_a_connection_that_keeps_breaking_is_resumed(weights, hub):
    hub.bytes_per_request = 80_000
    assert fetched(weights) == MODEL
    assert hub.starts(FILE) == [0, 80_000, 160_000, 240_000, 320_000]


def test_a_connection_that_brings_nothing_is_given_up(weights, hub):
    hub.bytes_per_request = 0
    with pytest.raises(WeightsError, match="Cannot reach"):
        weights.ensure(ENTRY)


@pytest.mark.parametrize("honours_ranges", [True, False])
def test_a_killed_download_is_resumed_by_the_next_process(weights, hub, other_process, honours_ranges):
    other_process.kill()
    other_process.wait()
    assert not weights.installed(ENTRY)
    hub.honours_ranges = honours_ranges
    hub.flowing.set()
    assert fetched(weights) == MODEL
    assert hub.starts(FILE)[-1] > len(MODEL) // 4


def test_a_file_that_changed_meanwhile_starts_again(weights, hub, other_process):
    other_process.kill()
    hub.files[FILE] = MODEL[::-1]
    hub.flowing.set()
    assert fetched(weights) == MODEL[::-1]


def test_two_processes_share_one_download(weights, hub, other_process):
    with pytest.raises(WeightsError, match="is being downloaded"):
        weights.remove(ENTRY)
    assert fetched(weights, progress=lambda _waiting: hub.flowing.set()) == MODEL
    assert other_process.wait() == 0
    assert hub.starts(FILE) == [0]


@pytest.mark.usefixtures("other_process")
def test_waiting_for_another_process_can_be_cancelled(weights):
    cancel = threading.Event()
    with pytest.raises(Cancelled):
        weights.ensure(ENTRY, lambda _waiting: cancel.set(), cancel)


def test_a_cancelled_download_resumes(weights, hub):
    cancel = threading.Event()
    hub.bytes_per_request = 80_000
    with pytest.raises(Cancelled):
        weights.ensure(ENTRY, lambda step: step.done and cancel.set(), cancel)
    assert not weights.installed(ENTRY)
    assert fetched(weights) == MODEL
    assert hub.starts(FILE).count(0) == 1


def test_a_cancelled_conversion_keeps_the_download(weights, hub):
    cancel = threading.Event()
    with pytest.raises(Cancelled):
        weights.ensure(converted_by(reverse), lambda step: "Preparing" in step.label and cancel.set(), cancel)
    assert fetched(weights, converted_by(reverse)) == MODEL[::-1]
    assert hub.starts(FILE) == [0]


@pytest.mark.parametrize("file", ["deep/model.bin", "config.json"])
def test_damaged_bytes_are_discarded(weights, hub, file):
    entry = replace(ENTRY, sources=(Source("maker/model", (file,)),))
    hub.corrupts = True
    with pytest.raises(WeightsError, match="checksum"):
        weights.ensure(entry)
    assert size_on_disk(weights.folder) == 0
    hub.corrupts = False
    weights.ensure(entry)
    assert weights.installed(entry)


def test_a_download_that_cannot_fit_is_not_started(weights, hub, monkeypatch):
    usage = shutil.disk_usage(weights.folder)._replace(free=1000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _path: usage)
    with pytest.raises(WeightsError, match="disk is too full"):
        weights.ensure(ENTRY)
    assert hub.starts(FILE) == []


@pytest.mark.parametrize(
    ("fault", "message"),
    [(OSError(errno.ENOSPC, "full"), "disk is too full"), (KeyError("encoder_layers"), "can convert")],
)
def test_a_conversion_that_fails_installs_nothing(weights, fault, message):
    def fail(_files, out, _step):
        (out / "model.bin").write_bytes(b"half")
        raise fault

    with pytest.raises(WeightsError, match=message):
        weights.ensure(converted_by(fail))
    assert not weights.path(ENTRY).exists()


def test_a_local_folder_is_converted_and_left_alone(weights, hub, tmp_path_factory):
    local = tmp_path_factory.mktemp("local")
    (local / "model.bin").write_bytes(b"abc")
    entry = Entry(str(local), "whisper", "mine", 0, (Source(str(local), ("model.bin",), reverse),))
    assert fetched(weights, entry) == b"cba"
    assert weights.names("whisper") == [str(local)]
    assert weights.remove(entry)
    assert not weights.remove(entry)
    assert (local / "model.bin").read_bytes() == b"abc"
    assert hub.requests == []
