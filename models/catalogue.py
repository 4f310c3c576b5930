"""The speech and embedding models that Voicebox knows by name, and how any other name is understood."""

import re
from pathlib import Path

from .weights import Entry, Source, Step, WeightsError

MB = 1_000_000
DEFAULT_WHISPER = "base"
DEFAULT_VOICE = "en_US-ljspeech-medium"
EMBEDDER = Entry(
    "minilm",
    "embedder",
    "the embedding model",
    24 * MB,
    (Source("Xenova/all-MiniLM-L6-v2", ("onnx/model_quantized.onnx", "tokenizer.json")),),
)

# name: (the ready CTranslate2 build, its size)
_WHISPERS = {
    "tiny": ("Systran/faster-whisper-tiny", 78 * MB),
    "base": ("Systran/faster-whisper-base", 148 * MB),
    "small": ("Systran/faster-whisper-small", 486 * MB),
    "medium": ("Systran/faster-whisper-medium", 1530 * MB),
    "large-v3-turbo": ("mobiuslabsgmbh/faster-whisper-large-v3-turbo", 1620 * MB),
}
_CHECKPOINT_FILES = ("model.safetensors", "config.json", "generation_config.json", "tokenizer.json")

# The first voice of each language is that language's default.
_VOICES = """
    en_US-ljspeech-medium en_US-john-medium en_US-kristin-medium en_GB-cori-medium en_GB-cori-high
    ar_JO-kareem-medium bg_BG-dimitar-medium ca_ES-upc_ona-medium cs_CZ-jirka-medium cy_GB-bu_tts-medium
    da_DK-talesyntese-medium de_DE-thorsten-medium el_GR-rapunzelina-medium es_ES-davefx-medium
    fa_IR-amir-medium fi_FI-harri-medium fr_FR-siwis-medium hi_IN-pratham-medium hu_HU-anna-medium
    id_ID-news_tts-medium is_IS-bui-medium it_IT-paola-medium ka_GE-natia-medium ko_KR-kss-medium
    lv_LV-aivars-medium ml_IN-meera-medium ne_NP-chitwan-medium nl_NL-pim-medium no_NO-talesyntese-medium
    pl_PL-darkman-medium pt_BR-faber-medium ro_RO-mihai-medium ru_RU-irina-medium sk_SK-lili-medium
    sl_SI-artur-medium sv_SE-nst-medium sw_CD-lanfrica-medium te_IN-maya-medium tr_TR-dfki-medium
    uk_UA-ukrainian_tts-medium vi_VN-vais1000-medium zh_CN-huayan-medium
"""
_VOICE_REPO = "rhasspy/piper-voices"
_VOICE_SIZES = {"x_low": 28 * MB, "low": 63 * MB, "medium": 64 * MB, "high": 114 * MB}
_VOICE_NAME = re.compile(rf"(([a-z]{{2,3}})_[A-Z]{{2}})-(\w+)-({'|'.join(_VOICE_SIZES)})")
_REPO = r"\w[\w.-]*/\w[\w.-]*"


def whisper(name: str) -> Entry | Path:
    """A size, a hub repository or a folder. A folder that is ready to load is returned as it is."""
    if name in _WHISPERS:
        build, size = _WHISPERS[name]
        sources = (_ready_whisper(build), _whisper_checkpoint(f"openai/whisper-{name}"))
        return Entry(name, "whisper", f"Whisper {name}", size, sources)
    folder = _local(name)
    if folder and all((folder / file).is_file() for file in ("model.bin", "tokenizer.json")):
        return folder
    if folder and all((folder / file).is_file() for file in _CHECKPOINT_FILES):
        return Entry(str(folder), "whisper", f"Whisper {folder.name}", 0, (_whisper_checkpoint(str(folder)),))
    if re.fullmatch(_REPO, name):
        return Entry(name, "whisper", name, 0, (_ready_whisper(name), _whisper_checkpoint(name)))
    raise WeightsError(
        f"“{name}” is not a Whisper model. Use {', '.join(_WHISPERS)}, a hub name such as "
        "openai/whisper-small, or a folder with tokenizer.json and model.bin or model.safetensors."
    )


def voice(name: str) -> Entry | Path:
    """A Piper voice by name, OWNER/REPO/FILE.onnx on the hub, or a local file or its folder."""
    if match := _VOICE_NAME.fullmatch(name):
        locale, language, speaker, quality = match.groups()
        file = f"{language}/{locale}/{speaker}/{quality}/{name}.onnx"
        source = Source(_VOICE_REPO, (file, f"{file}.json"))
        return Entry(name, "voice", f"the voice {name}", _VOICE_SIZES[quality], (source,))
    if local := _local(name):
        for model in sorted(local.glob("*.onnx")) if local.is_dir() else [local]:
            if Path(f"{model}.json").is_file():
                return model
    if match := re.fullmatch(rf"({_REPO})/(.+\.onnx)", name):
        repo, file = match.groups()
        return Entry(
            name, "voice", f"the voice {Path(file).stem}", 0, (Source(repo, (file, f"{file}.json")),)
        )
    raise WeightsError(
        f"“{name}” is not a Piper voice. Use a name such as {DEFAULT_VOICE}, OWNER/REPO/FILE.onnx on the "
        "hub, or a local .onnx file with its .onnx.json beside it."
    )


def whispers() -> list[Entry]:
    return [entry for entry in map(whisper, _WHISPERS) if isinstance(entry, Entry)]


def voices() -> list[Entry]:
    return [entry for entry in map(voice, _VOICES.split()) if isinstance(entry, Entry)]


def default_voice(language: str) -> str | None:
    """The voice for a Whisper language code such as "de", if there is one."""
    return next((name for name in _VOICES.split() if name.startswith(f"{language}_")), None)


def _local(name: str) -> Path | None:
    try:
        path = Path(name).expanduser().absolute()
        return path if name and path.exists() else None
    except (OSError, RuntimeError):  # a name too long for a path, or an unknown ~user
        return None


def _ready_whisper(repo: str) -> Source:
    files = ("model.bin", "config.json", "tokenizer.json")
    return Source(repo, files, optional=("vocabulary.txt", "vocabulary.json"))


def _whisper_checkpoint(repo: str) -> Source:
    return Source(repo, _CHECKPOINT_FILES, _convert_whisper)


def _convert_whisper(files: Path, out: Path, step: Step) -> None:
    from .whisper_convert import convert  # keeps numpy out of start-up

    convert(files, out, step)
