"""A program started from the desktop lacks the PATH that nvm and its kind set up in the user's shell."""

import logging
import os
import re
import sys
from pathlib import Path

from ...harness.process.children import run

PATIENCE = 8.0
MAX_OUTPUT = 1_000_000
# The same words in sh, fish and csh. The fences set the answer apart from what start-up files print.
_QUESTION = "echo; echo PATH-BEGINS; /usr/bin/printenv PATH; echo PATH-ENDS"
_ANSWER = re.compile(r"PATH-BEGINS\n(.*)\nPATH-ENDS")

log = logging.getLogger(__name__)


async def add_login_path() -> None:
    """Put the login shell's PATH ahead of ours. If the shell does not tell, ours stays as it is."""
    if sys.platform != "win32":
        import pwd

        shell = os.environ.get("SHELL") or pwd.getpwuid(os.getuid()).pw_shell
        # Ahead, so that an agent finds the `node` that it was installed with, not the system's.
        folders = [*await _folders_of(shell), *os.get_exec_path()]
        os.environ["PATH"] = os.pathsep.join(dict.fromkeys(folders))


async def _folders_of(shell: str) -> list[str]:
    # Interactive too, since nvm lives in .bashrc. The csh family takes -l only by itself.
    options = ["-i"] if shell.endswith("csh") else ["-l", "-i"]
    try:
        done = await run([shell, *options, "-c", _QUESTION], timeout=PATIENCE, max_output=MAX_OUTPUT)
    except OSError:
        log.exception("The login shell did not start")
        return []
    answer = _ANSWER.search(done.output)
    if answer is None:
        log.warning("The login shell did not tell its PATH")
        return []
    return [folder for folder in answer[1].split(os.pathsep) if Path(folder).is_absolute()]
