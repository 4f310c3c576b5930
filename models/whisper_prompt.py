"""What Whisper is told before it listens: the language, names to spell right, and the words just before."""

import re
from collections.abc import Sequence
from pathlib import Path

from tokenizers import Tokenizer

NAME_TOKENS = 96
CONTEXT_TOKENS = 48


class Prompter:
    def __init__(self, folder: Path, multilingual: bool) -> None:
        self._tokenizer = Tokenizer.from_buffer((folder / "tokenizer.json").read_bytes())
        self._tokenizer.encode_special_tokens = True  # "<|endoftext|>" in a file's name is only text
        self._multilingual = multilingual

    def knows(self, language: str) -> bool:
        if self._multilingual:
            return self._tokenizer.token_to_id(f"<|{language}|>") is not None
        return language == "en"

    def prompt(self, language: str, names: Sequence[str] = (), context: str = "") -> list[int]:
        task = (language, "transcribe") if self._multilingual else ()
        start = self._special("startoftranscript", *task, "notimestamps")
        # Written as a sentence, because Whisper copies the style of its prompt, full stop included.
        listed = f"{', '.join(names)}." if names else ""
        before = self._encode(listed)[:NAME_TOKENS] + self._encode(context)[-CONTEXT_TOKENS:]
        return self._special("startofprev") + before + start if before else start

    def text(self, tokens: list[int]) -> str:
        """Empty unless there is a word in it. It starts with a space where the language has them."""
        (first_special,) = self._special("endoftext")
        text: str = self._tokenizer.decode([token for token in tokens if token < first_special])
        return text if re.search(r"\w", text) else ""

    def _encode(self, text: str) -> list[int]:
        text = " ".join(text.encode(errors="ignore").decode().split())  # a file's name may not be Unicode
        return self._tokenizer.encode(f" {text}", add_special_tokens=False).ids if text else []

    def _special(self, *names: str) -> list[int]:
        tokens = [self._tokenizer.token_to_id(f"<|{name}|>") for name in names]
        if None in tokens:
            raise ValueError("its tokenizer.json is not Whisper's")
        return [token for token in tokens if token is not None]
