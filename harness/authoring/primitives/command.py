"""A fixed command line, with no shell. Each run is asked for like any other command."""

import re
import shlex
from collections.abc import Mapping
from dataclasses import replace
from pathlib import PureWindowsPath
from typing import Any

from ...session import Session
from ...tool import Need, ToolError
from ...tools.shell import command_need, run_in_workspace
from ..templates import Arguments, fill_text, require, slots
from .base import Context, Done, Primitive

_SHELL = r"(?:ba|da|z|k|c|tc|a|fi)?sh|cmd|powershell|pwsh"
_INTERPRETER = r"python[\d.]*|node|deno|perl|ruby|php|lua|osascript"


class Command(Primitive):
    KEYS = ("argv",)
    EXAMPLE = '{"argv":["git","log","--oneline","--author={name}"]}'

    def __init__(self, bounds: Mapping[str, Any]) -> None:
        super().__init__(bounds)
        self._argv = self.texts("argv")
        if not self._argv or not self._argv[0] or slots(self._argv[0]):
            raise self.refusal("bounds.argv must start with a fixed program.")
        # Every word is looked at, since env, sudo and their kin start the program that follows them.
        programs = [PureWindowsPath(word).name.lower().removesuffix(".exe") for word in self._argv]
        if any(re.fullmatch(_SHELL, program) for program in programs):
            raise self.refusal("A command runs with no shell. Name the program itself.")
        interpreted = any(re.fullmatch(_INTERPRETER, program) for program in programs)
        for before, word in zip(self._argv, self._argv[1:], strict=False):
            if re.match(r"(?:-|--[\w-]*)\{\w+\}", word):
                raise self.refusal(
                    f"In {word!r} an argument would choose the option. Write --option={{slot}}."
                )
            if interpreted and slots(word) and re.fullmatch(r"-\w*[cepr]|--eval", before):
                raise self.refusal(
                    f"After {before} an argument would be run as code. Pass it as its own word."
                )

    def reach(self) -> list[str]:
        return [f"run the command {' '.join(self._argv)}, which asks you first like any command"]

    def needs(self, session: Session, arguments: Arguments) -> list[Need]:
        line = shlex.join(self._filled(arguments))
        return [replace(command_need(line), details=(line,))]  # The call's arguments do not show it.

    async def run(self, context: Context, arguments: Arguments) -> Done:
        return Done(await run_in_workspace(context.session, self._filled(arguments)))

    def _filled(self, arguments: Arguments) -> list[str]:
        require(self._argv, arguments)
        argv = [fill_text(word, arguments) for word in self._argv]
        for template, word in zip(self._argv, argv, strict=True):
            if word.startswith("-") and not template.startswith("-"):
                raise ToolError(f"{word!r} would be read as an option. A value cannot start with a dash.")
        return argv
