"""One file from the Hugging Face hub: looked up, downloaded with resume, and checked.

`huggingface_hub` supplies addresses, credentials and metadata. The bytes are read here, because its own
download starts again from zero in each process and cannot be cancelled.
"""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import httpx2
from huggingface_hub import constants, get_hf_file_metadata, get_session, hf_hub_url
from huggingface_hub.errors import HfHubHTTPError, HFValidationError, OfflineModeIsEnabled
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

REFUSALS = (401, 403, 404)  # 401 is the hub's answer for a repository that does not exist
ATTEMPTS_WITHOUT_PROGRESS = 3
NETWORK_ERRORS = (httpx2.HTTPError, OfflineModeIsEnabled)


class Refused(Exception):
    """The hub answered, and will not serve this file."""


class Unreachable(Exception):
    """The hub did not answer, or stopped answering."""


class Damaged(Exception):
    """The bytes are not the ones that the hub announced."""


@dataclass(frozen=True)
class RemoteFile:
    name: str
    url: str
    size: int
    etag: str


def look_up(repo: str, file: str, endpoint: str | None) -> RemoteFile:
    try:
        url = hf_hub_url(repo, file, endpoint=endpoint)
        found = get_hf_file_metadata(url, timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT, endpoint=endpoint)
    except HFValidationError as error:
        raise Refused(f"{repo}: not a repository name") from error
    except NETWORK_ERRORS as error:
        if isinstance(error, HfHubHTTPError) and error.response.status_code in REFUSALS:
            raise Refused(f"{repo}: {error.response.status_code}") from error
        raise Unreachable from error
    if found.size is None or not found.etag:  # such as a hotel's sign-in page
        raise Unreachable
    return RemoteFile(file.rpartition("/")[2], url, found.size, found.etag)


def download(remote: RemoteFile, folder: Path, advance: Callable[[int], None]) -> Path:
    """Complete the file in `folder`. `advance` is told how many bytes are there, and may raise to stop."""
    # Named for its content, so that a file that changed on the hub is never joined to an old start.
    part = folder / f"{hashlib.sha256(remote.etag.encode()).hexdigest()[:16]}-{remote.name}.part"
    part.touch()
    attempts = 0
    while (before := part.stat().st_size) < remote.size:
        if attempts == ATTEMPTS_WITHOUT_PROGRESS:
            raise Unreachable
        advance(before)
        _append(remote, part, advance)
        attempts = 0 if part.stat().st_size > before else attempts + 1
    if not _is_intact(part, remote):
        part.unlink()
        raise Damaged(remote.name)
    advance(remote.size)
    return part


def _append(remote: RemoteFile, part: Path, advance: Callable[[int], None]) -> None:
    """Add what one request brings. A broken connection just leaves the file short."""
    headers = build_hf_headers() | {"Accept-Encoding": "identity"}
    if have := part.stat().st_size:
        headers["Range"] = f"bytes={have}-"
    timeout = constants.HF_HUB_DOWNLOAD_TIMEOUT
    try:
        with get_session().stream("GET", remote.url, headers=headers, timeout=timeout) as response:
            if response.status_code in REFUSALS:
                raise Refused(f"{remote.name}: {response.status_code}")
            response.raise_for_status()
            with part.open("ab" if response.status_code == httpx2.codes.PARTIAL_CONTENT else "wb") as file:
                for chunk in response.iter_bytes():
                    file.write(chunk)
                    advance(file.tell())
    except NETWORK_ERRORS:
        return


def _is_intact(path: Path, remote: RemoteFile) -> bool:
    """The tag is the SHA-256 of a large file or the git id of a small one; a mirror may use neither."""
    if path.stat().st_size != remote.size:
        return False
    if re.fullmatch("[0-9a-f]{64}", remote.etag):
        digest = hashlib.sha256()
    elif re.fullmatch("[0-9a-f]{40}", remote.etag):
        digest = hashlib.sha1(b"blob %d\0" % remote.size, usedforsecurity=False)
    else:
        return True
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: digest).hexdigest() == remote.etag
