"""Raw files: where they live, and how they are downloaded and verified."""

import hashlib
import logging
import os
import re
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from math import inf
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

import pooch

from mvbench.errors import UnavailableError

#: Seconds to connect, and to wait for the next bytes: a dead host must not stall a run.
TIMEOUTS = (4, 10)
#: The same for ``mvbench fetch``, where giving up may throw gigabytes away.
FETCH_TIMEOUTS = (10, 60)
#: A host that answers 429 or 503 is asked so many more times, after waits that double.
RETRIES, FIRST_WAIT = 4, 1.0
#: Seconds. A host whose Retry-After is longer is given up.
LONGEST_WAIT = 120
#: Seconds for which a silent or busy host is passed over, since many files share a few hosts.
PASS_OVER = 300

_BUSY = (429, 503)
_TIMED_OUT = "timed out"
_WEB_PAGE = re.compile(
    rb"(\xef\xbb\xbf)?(\s|<\?.*?>|<!--.*?-->)*+<(!doctype\s+html|html|head|body|meta|title|script)\b",
    re.IGNORECASE | re.DOTALL,
)
#: A host → until when it is passed over, and why.
_passed_over: dict[str, tuple[float, str]] = {}

log = logging.getLogger("mvbench")


def cache_folder() -> Path:
    """The user's cache, which holds derived files because the data folder may be read-only."""
    return Path(os.environ.get("MVBENCH_CACHE") or pooch.os_cache("mvbench")).expanduser()


def data_folder() -> Path:
    """The folder of raw files."""
    return Path(os.environ.get("MVBENCH_DATA") or cache_folder() / "data").expanduser()


def offline() -> bool:
    return os.environ.get("MVBENCH_OFFLINE", "").lower() not in ("", "0", "false", "no")


@dataclass(frozen=True)
class RawFile:
    """A public file, at ``path`` below the data folder."""

    path: str
    #: None only where the publisher gives no hash.
    sha256: str | None
    #: Tried in order.
    urls: tuple[str, ...]
    #: Too large to download unasked: only ``mvbench fetch`` gets it.
    on_request: bool = False

    @property
    def location(self) -> Path:
        return data_folder() / self.path

    def locate(self, *, requested: bool = False) -> Path:
        """Return the verified file, downloading it first if that is needed and allowed."""
        problem = "is missing"
        with self._reading():
            if self.location.is_file():
                if not (flaw := self._flaw(self.location)):
                    return self.location
                problem = f"is damaged or another file ({flaw})"
        if self.on_request and not requested:
            raise self._unavailable(f"{problem}, and is too large to download unasked")
        if offline():
            raise self._unavailable(f"{problem}, and MVBENCH_OFFLINE forbids downloads")
        failures = []
        for url in self.urls:
            if not (cause := self._download(url, requested=requested)):
                return self.location
            failures.append(f"{urlsplit(url).netloc}: {cause}")
        raise self._unavailable(f"{problem}, and the download failed ({'; '.join(failures)})")

    def digest(self) -> str:
        """The file's SHA-256. Where none is published it is computed once and remembered."""
        if self.sha256:
            return self.sha256
        path = self.locate().resolve()
        stamp = f"{path} {path.stat().st_size} {path.stat().st_mtime_ns}"
        memo = cache_folder() / "digests" / hashlib.sha256(stamp.encode()).hexdigest()
        if memo.is_file() and (known := memo.read_text()):
            return known
        with self._reading():
            digest: str = pooch.file_hash(path)
        with suppress(OSError):
            memo.parent.mkdir(parents=True, exist_ok=True)
            memo.write_text(digest)
        return digest

    def _flaw(self, file: Path) -> str:
        if self.sha256:
            return "wrong SHA-256" * (pooch.file_hash(file) != self.sha256)
        with file.open("rb") as stream:
            start = stream.read(4096)
        if _WEB_PAGE.match(start) and file.suffix.lower() not in (".html", ".htm"):
            return "a web page in place of the data"
        return "" if start else "empty"

    def _download(self, url: str, *, requested: bool) -> str:
        """Try one address, and return the cause if it fails."""
        host = urlsplit(url).netloc
        until, cause = _passed_over.get(host, (-inf, ""))
        if not requested and time.monotonic() < until:
            return cause
        try:
            self.location.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(prefix=".", dir=self.location.parent) as scratch:
                draft = Path(scratch, self.location.name)
                _transfer(url, draft, FETCH_TIMEOUTS if requested else TIMEOUTS)
                if not (cause := self._flaw(draft)):
                    self._put_in_place(draft)
        except OSError as error:
            # Errors of the file system carry a number; those of the network library do not.
            if error.errno:
                raise self._unavailable(
                    f"cannot be saved ({error.strerror}). Set MVBENCH_DATA to another folder"
                ) from error
            if (cause := _network_cause(error)) in (_TIMED_OUT, *(f"HTTP {x}" for x in _BUSY)):
                _passed_over[host] = time.monotonic() + PASS_OVER, cause
        return cause

    def _put_in_place(self, draft: Path) -> None:
        """No download leaves a flawed file, so one that is there may be the user's."""
        if self.location.is_file() and self._flaw(self.location):
            kept = f"{self.location}.{pooch.file_hash(self.location)[:8]}.damaged"
            self.location.rename(kept)
            log.warning(f"{self.location} was damaged or another file. It is kept as {kept}.")
        draft.replace(self.location)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise self._unavailable(f"cannot be read ({error.strerror})") from error

    def _unavailable(self, cause: str) -> UnavailableError:
        source = self.urls[0] if self.urls else "it"
        return UnavailableError(f"{self.path} {cause}. By hand: save {source} as {self.location}")


def _transfer(url: str, draft: Path, timeouts: tuple[float, float]) -> None:
    # Here, so that a command which downloads nothing does not wait for the imports.
    import requests
    import urllib3

    class Bounded(urllib3.Retry):
        def parse_retry_after(self, retry_after: str) -> float:
            with suppress(urllib3.exceptions.InvalidHeader):
                return super().parse_retry_after(retry_after)
            return 0

        def increment(self, *given: Any, **named: Any) -> Self:
            answer = named.get("response")
            too_long = answer and (self.get_retry_after(answer) or 0) > LONGEST_WAIT
            return urllib3.Retry.increment(self.new(total=0) if too_long else self, *given, **named)

    # Only a busy host is asked again: a dead one must not stall a run.
    retry = Bounded(
        total=RETRIES,
        connect=0,
        read=False,
        other=0,
        status_forcelist=_BUSY,
        backoff_factor=FIRST_WAIT / 2,
        raise_on_status=False,
    )
    with requests.Session() as session:
        for scheme in ("http://", "https://"):
            session.mount(scheme, requests.adapters.HTTPAdapter(max_retries=retry))
        with session.get(url, stream=True, timeout=timeouts) as answer, draft.open("wb") as file:
            answer.raise_for_status()
            file.writelines(answer.iter_content(2**20))


def _network_cause(error: OSError) -> str:
    from requests import exceptions

    if isinstance(error, ValueError):
        return "not an HTTP address"
    if isinstance(error, exceptions.HTTPError) and error.response is not None:
        return f"HTTP {error.response.status_code}"
    if any(isinstance(cause, exceptions.Timeout | TimeoutError) for cause in _chain(error)):
        return _TIMED_OUT
    if isinstance(error, exceptions.SSLError):
        return "TLS failed"
    if isinstance(error, exceptions.ChunkedEncodingError):
        return "the transfer broke off"
    return "no connection"


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    """An error and those behind it: a transfer that stalls is raised as a lost connection."""
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__
