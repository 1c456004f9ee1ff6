"""Fetches a file whole or not at all, and records where and when it came from."""

import hashlib
import tempfile
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import requests
import tenacity

from poolbench.files import write_json

TIMEOUT = 30, 600  # seconds to connect, and of silence: BOLD is slow to start a large export
ATTEMPTS = 4


class BadReply(requests.RequestException):
    """The server answered, but not with what was asked for."""


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return error.response.status_code >= 500 or error.response.status_code in {408, 429}
    return isinstance(error, requests.RequestException)


retried = tenacity.retry(
    retry=tenacity.retry_if_exception(_may_pass),
    stop=tenacity.stop_after_attempt(ATTEMPTS),
    wait=tenacity.wait_exponential(),
    reraise=True,
)


def _get(url: str, query: Mapping[str, str] | None = None) -> requests.Response:
    reply = requests.get(url, query, timeout=TIMEOUT)
    reply.raise_for_status()
    return reply


@retried
def get_json(url: str, query: Mapping[str, str]) -> Any:
    return _get(url, query).json()


@retried
def get_text(url: str) -> str:
    return _get(url).text


@retried
def download(url: str, target: Path, check: Callable[[Path], dict[str, Any]]) -> None:
    """`check` raises BadReply on wrong content, and returns facts for `<target>.json`."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=target.parent) as scratch:
        draft, checksum = Path(scratch, target.name), hashlib.sha256()
        packed = {"Accept-Encoding": "identity"} if target.suffix == ".gz" else {}
        reply = requests.get(url, headers=packed, stream=True, timeout=TIMEOUT)
        with reply, draft.open("wb") as file:
            reply.raise_for_status()
            if packed:  # some servers label a .gz file as encoded, and it would arrive unpacked
                reply.raw.headers.discard("Content-Encoding")
            for chunk in reply.iter_content(2**20):
                file.write(chunk)
                checksum.update(chunk)
        facts = check(draft) | {"url": url, "sha256": checksum.hexdigest()}
        facts["date"] = datetime.now(UTC).isoformat(timespec="seconds")
        write_json(f"{target}.json", facts)
        draft.replace(target)
