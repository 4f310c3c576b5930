"""The chat models that Voicebox can fetch, and how any other name is understood."""

import re
from pathlib import Path

import psutil

from ..catalogue import MB
from ..weights import Entry, Source, Step, Weights, WeightsError

DEFAULT = "default"
SMALL_MEMORY = 7000 * MB  # a machine sold with 8 GB reports a little less
SMALL_CORES = 2
SMALL_BELOW_BYTES = 2_200_000_000  # a little over three billion parameters
PRIVACY = "Nothing leaves this machine."

_HUB_NAME = re.compile(r"(?P<repo>\w[\w.-]*/(?P<model>\w[\w.-]*))(?:/(?P<file>.+\.gguf)|:(?P<quant>\w+))?")


def _converted(repo: str, label: str, *shards: str) -> Source:
    def convert(files: Path, out: Path, step: Step) -> None:
        from .convert import convert  # keeps numpy out of start-up

        convert(files, out / f"{label}.gguf", step)

    return Source(f"HuggingFaceTB/{repo}", (*shards, "config.json", "tokenizer.json"), convert)


def _smollm2(size: str, download: int) -> Entry:
    label = f"SmolLM2-{size}"
    source = _converted(f"{label}-Instruct", label, "model.safetensors")
    return Entry(label.lower(), "chat", label, download, (source,))


QWEN = Entry(
    "qwen3-4b", "chat", "Qwen3-4B", 2500 * MB, (Source("Qwen/Qwen3-4B-GGUF", ("Qwen3-4B-Q4_K_M.gguf",)),)
)
SMALL_QWEN = Entry(
    "qwen3-1.7b",
    "chat",
    "Qwen3-1.7B",
    1830 * MB,
    (Source("Qwen/Qwen3-1.7B-GGUF", ("Qwen3-1.7B-Q8_0.gguf",)),),
)
FALLBACK = Entry(
    "smollm3-3b",
    "chat",
    "SmolLM3-3B",
    1915 * MB,
    (
        Source("ggml-org/SmolLM3-3B-GGUF", ("SmolLM3-Q4_K_M.gguf",)),
        _converted("SmolLM3-3B", "SmolLM3-3B", *(f"model-0000{n}-of-00002.safetensors" for n in (1, 2))),
    ),
)
SMOLLM2 = _smollm2("1.7B", 3425 * MB)
ENTRIES = (QWEN, FALLBACK, SMALL_QWEN, SMOLLM2, _smollm2("360M", 726 * MB), _smollm2("135M", 271 * MB))


def recommended() -> Entry:
    """The best model that this machine runs at a speaking pace."""
    small = psutil.virtual_memory().total < SMALL_MEMORY or (psutil.cpu_count() or 1) <= SMALL_CORES
    return FALLBACK if small else QWEN


def _default(weights: Weights) -> Entry:
    """The best that is installed already, so that nobody is made to download another."""
    best = recommended()
    sources = tuple(dict.fromkeys((*best.sources, *FALLBACK.sources, *SMOLLM2.sources)))
    default = Entry(DEFAULT, "chat", "the chat model", best.size, sources)
    if not weights.installed(best) and weights.source(default) in best.sources:
        return default
    return next(filter(weights.installed, (best, FALLBACK, default, SMALL_QWEN, SMOLLM2)), default)


def chat_model(name: str, weights: Weights) -> Entry | Path:
    """A catalogue name, a GGUF on the hub, or a local GGUF or its folder. Empty is the default."""
    if name in ("", DEFAULT):
        return _default(weights)
    for entry in ENTRIES:
        if name.lower() in (entry.name, *(source.repo.lower() for source in entry.sources)):
            return entry
    if local := gguf_in(Path(name)):
        return local
    if hub := _HUB_NAME.fullmatch(name):
        stem, quant = re.sub("(?i)-gguf$", "", hub["model"]), hub["quant"] or "Q4_K_M"
        # Publishers spell a file's name in one of three ways.
        guesses = (f"{stem}-{quant}.gguf", f"{stem}.{quant}.gguf", f"{stem}-{quant}.gguf".lower())
        files = (hub["file"],) if hub["file"] else dict.fromkeys(guesses)
        if not hub["model"].endswith(".gguf"):  # else a mistyped local path
            return Entry(name, "chat", stem, 0, tuple(Source(hub["repo"], (file,)) for file in files))
    raise WeightsError(
        f"“{name}” is not a chat model. Use a name such as {QWEN.name}, OWNER/REPO/FILE.gguf on the hub, "
        "or the path of a .gguf file."
    )


def gguf_in(path: Path) -> Path | None:
    """The file itself, or the first GGUF in a folder."""
    try:
        path = path.expanduser()
        found = path if path.is_file() else min(path.glob("*.gguf"), default=None)
    except (OSError, RuntimeError, ValueError):
        return None
    return found and found.absolute()


def is_smollm(file: Path, generation: str = "") -> bool:
    return f"smollm{generation}" in file.name.lower()


def is_small(file: Path) -> bool:
    """Whether it is too small to call tools freely, and needs guiding."""
    return is_smollm(file) or file.stat().st_size < SMALL_BELOW_BYTES


def is_outdone(file: Path) -> bool:
    """Whether `FALLBACK` would do more on the same machine."""
    return is_small(file) and not is_smollm(file, "3")
