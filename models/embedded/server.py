"""The child process that runs llama.cpp's server.

It reads a `Launch` as one line of JSON, which keeps the key off its command line, prints its address once
the model is loaded, and lives until its input closes.
"""

import contextlib
import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path

NICENESS = 5  # speech gets three quarters of a shared core, and a busy machine does not starve the model
CPU_BATCH = 32  # progress is reported, and an abort noticed, only between batches


@dataclass(frozen=True)
class Launch:
    model: str
    key: str
    window: int
    threads: int
    template: str
    """Empty for the model's own."""
    prefix_folder: str


def _give_way_to_speech() -> None:
    # Threads that spin while they wait burn the very time that their descheduled partner needs.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    if sys.platform == "win32":
        import psutil

        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(NICENESS)
        # Desktop Linux shares the CPU between sessions first, and this process has a session of its own.
        with contextlib.suppress(OSError):
            if os.getsid(0) == os.getpid():
                Path("/proc/self/autogroup").write_text(str(NICENESS))


def main() -> None:
    launch = Launch(**json.loads(sys.stdin.readline()))
    _give_way_to_speech()

    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = launch.model
    params.hostnames = ["127.0.0.1"]
    params.api_keys = [launch.key]
    params.ui = False
    params.verbosity = 1  # errors only: more would quote prompts
    params.n_ctx = launch.window
    params.n_parallel = 1
    params.cache_ram_mib = 0  # else gigabytes of past prompts pile up in memory
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = launch.threads
    params.chat_template = launch.template
    params.slot_save_path = launch.prefix_folder + os.sep
    gpu = xllamacpp.ggml_backend_dev_type.GGML_BACKEND_DEVICE_TYPE_GPU
    if all(device["type"] != gpu for device in xllamacpp.get_device_info()):
        params.n_batch = params.n_ubatch = CPU_BATCH
    server = xllamacpp.Server(params)
    print(server.listening_address, flush=True)
    sys.stdin.read()
    os._exit(0)  # llama.cpp's own shutdown waits for the reply in progress


if __name__ == "__main__":
    main()
