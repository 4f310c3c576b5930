import subprocess
import sys

from voicebox_desktop.app.logs import BACKUPS

PRELUDE = """
import logging, pathlib, sys
from voicebox_desktop.app.logs import MAX_BYTES, start_logging
start_logging(pathlib.Path(sys.argv[1]))
log = logging.getLogger("voicebox_desktop.app.example")
"""


def log_in_new_process(folder, code):
    done = subprocess.run([sys.executable, "-c", PRELUDE + code, folder], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_the_log_says_what_and_where_but_holds_no_speech_or_keys(tmp_path):
    code = """
words = "my diary"
log.info("sent with %s", "Bearer abc123")
logging.getLogger("openai._base_client").error(words)
logging.getLogger("asyncio").error(f"Task exception was never retrieved\\nfuture: {words}")
try:
    int(words)
except ValueError:
    log.exception("the turn failed")
"""
    log_in_new_process(tmp_path, code)
    text = (tmp_path / "voicebox.log").read_text()
    for expected in ("sent with [hidden]", "never retrieved", "the turn failed", "ValueError", "line "):
        assert expected in text
    assert "diary" not in text


def test_logs_rotate_and_stay_private(tmp_path):
    log_in_new_process(tmp_path, "for _ in range(9): log.info('.' * MAX_BYTES)")
    assert [file.stat().st_mode & 0o777 for file in tmp_path.iterdir()] == [0o600] * (BACKUPS + 1)


def test_a_log_that_cannot_be_written_disturbs_nothing(tmp_path):
    (tmp_path / "file").touch()
    log_in_new_process(tmp_path / "file", "log.error('lost')")
