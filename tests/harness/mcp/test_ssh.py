"""Tools on a server: `ssh HOST voicebox mcp`, through a real sshd on loopback."""

import asyncio
import getpass
import os
import shutil
import socket
import subprocess
from pathlib import Path

import pytest

from tests.harness.mcp.rig import bench_with, outcome, pid_in, running
from tests.support.isolation import home_variables
from tests.support.session import Person
from tests.support.waiting import eventually
from voicebox_desktop.harness.mcp import servers
from voicebox_desktop.harness.mcp.entry import Entry

pytestmark = pytest.mark.skipif(not shutil.which("sshd"), reason="needs OpenSSH's sshd")


class Remote:
    """A loopback port that hands each connection to its own `sshd -i`, and can cut the link."""

    def __init__(self, folder):
        self.workspace = folder / "srv"
        self.workspace.mkdir(parents=True)
        self._folder = folder
        self._links = []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._listener.setblocking(False)
        for key in ("host", "user", "stranger"):
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
        (folder / "known").write_text(f"remote {(folder / 'host.pub').read_text()}")
        variables = {**home_variables(folder / "account"), "PATH": os.environ["PATH"]}
        (folder / "sshd_config").write_text(
            f"HostKey {folder}/host\nAuthorizedKeysFile {folder}/user.pub\nStrictModes no\nUsePAM no\n"
            "AuthenticationMethods publickey\nPermitUserRC no\n"
            f"SetEnv {' '.join(f'{name}={value}' for name, value in variables.items())}\n"
        )
        if os.getuid() == 0:  # As root, sshd insists on the empty folder that its service would make.
            Path("/run/sshd").mkdir(mode=0o755, exist_ok=True)

    def entry(self, *flags, key="user"):
        config = self._folder / f"ssh_config_{key}"
        config.write_text(
            f"HostName 127.0.0.1\nPort {self._listener.getsockname()[1]}\nUser {getpass.getuser()}\n"
            f"IdentityFile {self._folder}/{key}\nIdentitiesOnly yes\nIdentityAgent none\nBatchMode yes\n"
            f"HostKeyAlias remote\nUserKnownHostsFile {self._folder}/known\nGlobalKnownHostsFile /dev/null\n"
        )
        command = ("voicebox", "mcp", "--workspace", str(self.workspace), *flags)
        return Entry("box", ("ssh", "-F", str(config), "remote", *command))

    async def accept(self):
        argv = [Path(shutil.which("sshd")).resolve(), "-i", "-f", self._folder / "sshd_config"]
        while True:
            link, _ = await asyncio.get_running_loop().sock_accept(self._listener)
            link.setblocking(True)
            daemon = subprocess.Popen([*argv, "-E", self._folder / "sshd.log"], stdin=link, stdout=link)
            self._links.append((link, daemon))

    def cut(self):
        self._links[-1][0].shutdown(socket.SHUT_RDWR)

    def close(self):
        self._listener.close()
        for link, daemon in self._links:
            link.close()
            daemon.terminate()
            daemon.wait()


@pytest.fixture
async def remote(tmp_path, monkeypatch):
    monkeypatch.setattr(servers, "PATIENCE_SECONDS", 120)
    remote = Remote(tmp_path / "remote")
    accepting = asyncio.create_task(remote.accept())
    yield remote
    accepting.cancel()
    await asyncio.wait([accepting])
    remote.close()


async def test_the_desktop_decides_within_what_the_remote_command_allows(tmp_path, remote):
    person = Person("no", otherwise="once")
    async with bench_with(tmp_path, remote.entry("--allow", "write"), asker=person) as bench:
        refused = await bench.call("box__write_file", path="no.txt", content="no")
        written = await bench.call("box__write_file", path="yes.txt", content="yes")
        beyond = await bench.call("box__run_command", command="touch beyond.txt")
        assert not list(bench.workspace.iterdir())
    assert len(person.questions) == 3
    assert [*map(outcome, (refused, written, beyond))] == [("denied", "no"), ("ok", "yes"), ("denied", "no")]
    assert "--allow shell" in beyond.output
    assert [path.name for path in remote.workspace.iterdir()] == ["yes.txt"]


async def test_a_link_cut_in_mid_call_is_no_answer_and_never_retried(tmp_path, remote):
    async with bench_with(tmp_path, remote.entry("--allow", "shell")) as bench:
        command = "echo once >> runs.txt; echo $$ > pid; exec sleep 600"
        call = asyncio.create_task(bench.call("box__run_command", command=command))
        pid = await eventually(lambda: pid_in(remote.workspace / "pid"))
        remote.cut()
        assert outcome(await call) == ("no_answer", "unknown")
        await eventually(lambda: not running(pid))
        assert (await bench.call("box__run_command", command="cat runs.txt")).output == "once"


async def test_a_key_that_the_server_refuses_is_named_as_the_cause(tmp_path, remote):
    async with bench_with(tmp_path, remote.entry(key="stranger")) as bench:
        assert "Permission denied" in (await bench.call("box__list_files")).output
