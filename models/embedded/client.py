"""Talking to the embedded server, and keeping what it has read across restarts."""

import asyncio
import contextlib
import hashlib
import secrets
from collections.abc import Callable
from dataclasses import replace
from importlib import metadata, resources
from pathlib import Path

from ..chat.openai_compatible import OpenAICompatible
from ..messages import ChatRequest, Message, ModelError, Waiting
from ..threads import budget
from .catalogue import is_smollm2
from .server import Launch

WINDOW = 8192
SMOLLM2_WINDOW = 4096  # each of its tokens takes more memory than one of a model twice its size
SMOLLM2_REPLY_TOKENS = 768  # it can repeat itself for ever

_OPTIONS = {"return_progress": True, "chat_template_kwargs": {"enable_thinking": False}}
_SAMPLING = {"temperature": 0.7, "top_p": 0.8, "top_k": 20}  # what Qwen advises with thinking off
_SMOLLM2_SAMPLING = {"temperature": 0, "max_tokens": SMOLLM2_REPLY_TOKENS}


def plan_launch(file: Path, window: int, prefix_folder: Path) -> Launch:
    """Blocks on the disk. `window` 0 is the usual size for the model."""
    with contextlib.suppress(OSError):  # with read-only weights, the prefix is just read at each launch
        prefix_folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    smol = is_smollm2(file)
    return Launch(
        model=str(file),
        key=secrets.token_urlsafe(),
        window=window or (SMOLLM2_WINDOW if smol else WINDOW),
        threads=budget().chat,
        template=(resources.files(__package__) / "smollm2.jinja").read_text("utf-8") if smol else "",
        prefix_folder=str(prefix_folder),
    )


class EmbeddedClient(OpenAICompatible):
    def __init__(self, address: str, launch: Launch) -> None:
        file = Path(launch.model)
        options = _OPTIONS | (_SMOLLM2_SAMPLING if is_smollm2(file) else _SAMPLING)
        super().__init__(f"{address}/v1", file.stem, launch.key, launch.window, options=options)
        self._address = address
        self._launch = launch
        self._blind = True

    async def read_prefix(self, request: ChatRequest, report: Callable[[float | None], None]) -> None:
        """Have the server read the instructions and tools, starting from what an earlier run read.

        Call it before any conversation, so that none is saved with them.
        """
        prefix = replace(request, messages=(Message("user", "Hello."),))
        wanted, saved = await asyncio.to_thread(self._prefix_files, prefix)
        restored = bool(saved) and await self._slot("restore", saved[0])
        options, self._options = self._options, {**self._options, "max_tokens": 1}
        try:
            async for item in self.stream(prefix):
                if isinstance(item, Waiting):
                    report(item.fraction)
        except ModelError as error:
            if error.code not in ("cut_off", "too_long"):  # neither is a fault of the server
                raise
        finally:
            self._options = options
        # Written under another name first, as a second Voicebox may be restoring it.
        partial = wanted.with_suffix(f".{secrets.token_hex(4)}")
        if not (restored and saved[0] == wanted):
            complete = await self._slot("save", partial)
            await asyncio.to_thread(_tidy, partial, wanted if complete else None)

    def _prefix_files(self, prefix: ChatRequest) -> tuple[Path, list[Path]]:
        """The file for this prefix, and any saved for the same weights, which may start alike."""
        stat = Path(self._launch.model).stat()
        build = _digest(stat.st_size, stat.st_mtime_ns, metadata.version("xllamacpp"))
        stem = f"{_digest(self._launch.model)}-{build}"
        folder = Path(self._launch.prefix_folder)
        wanted = folder / f"{stem}-{_digest(prefix, self._launch.template)}.prefix"
        return wanted, list(folder.glob(f"{stem}-*.prefix"))

    async def _slot(self, action: str, file: Path) -> bool:
        try:
            await self.fetch_json(f"{self._address}/slots/0?action={action}", {"filename": file.name})
        except ModelError:  # a damaged file or a full disk costs only time
            return False
        return True


def _tidy(partial: Path, wanted: Path | None) -> None:
    """Put a finished file in place. They are large, so each model keeps just that one."""
    with contextlib.suppress(OSError):
        if wanted:
            partial.replace(wanted)
        for file in partial.parent.glob(f"{partial.name.partition('-')[0]}-*"):
            if file != wanted:
                file.unlink()


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
