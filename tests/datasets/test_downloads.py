import errno
import hashlib
import os
import socket
import tempfile
import time
from dataclasses import replace
from email.utils import formatdate
from unittest import mock

import pooch
import pytest

from mvbench import RawFile, downloads
from mvbench.errors import UnavailableError

CONTENT = bytes(range(256)) * 40
SHA256 = hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture
def served(server):
    server.files["a.bin"] = CONTENT

    def file(*manners, sha256=SHA256):
        return RawFile("set/a.bin", sha256, tuple(f"{server.url}/{m}/a.bin" for m in manners))

    return file


@pytest.fixture
def dead_url():
    """A port that this test holds, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}/a.bin"


def failure(file):
    with pytest.raises(UnavailableError) as caught:
        file.locate()
    message = str(caught.value)
    assert f"save {file.urls[0]} as {file.location}" in message
    assert "\n" not in message
    return message


def place(file, content=CONTENT):
    file.location.parent.mkdir(parents=True, exist_ok=True)
    file.location.write_bytes(content)


def failing_with(number):
    def fail(*arguments, **keywords):
        raise OSError(number, os.strerror(number))

    return fail


def test_a_good_file_is_downloaded_once(served, server, data_folder):
    file = served("good", "good")
    assert file.locate() == file.locate() == data_folder / "set" / "a.bin"
    assert file.location.read_bytes() == CONTENT
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("manner", "sha256", "cause"),
    [
        ("cut", SHA256, "broke off"),
        ("cut", None, "broke off"),
        ("short", SHA256, "wrong SHA-256"),
        ("other", SHA256, "wrong SHA-256"),
        ("other", None, "a web page"),
        ("good", "0" * 64, "wrong SHA-256"),
        ("gone", SHA256, "HTTP 404"),
    ],
)
def test_a_bad_download_leaves_no_file(served, manner, sha256, cause):
    file = served(manner, sha256=sha256)
    assert cause in failure(file)
    assert not list(file.location.parent.iterdir())


def test_urls_are_tried_in_order_until_one_works(served, server, dead_url):
    file = served("gone", "cut", "other", "good", "short")
    assert replace(file, urls=(dead_url, *file.urls)).locate().read_bytes() == CONTENT
    assert [path.split("/")[1] for path in server.requests] == ["gone", "cut", "other", "good"]


def test_each_failure_is_named(served, dead_url):
    file = served("gone")
    message = failure(replace(file, urls=(dead_url, *file.urls)))
    assert "no connection" in message
    assert "HTTP 404" in message


def test_a_host_that_fails_at_tls_is_not_called_dead(served):
    file = served("good")
    assert "TLS" in failure(replace(file, urls=(file.urls[0].replace("http", "https"),)))


@pytest.mark.parametrize("manner", ["silent", "stalled"])
def test_a_host_that_hangs_is_waited_for_once(served, server, monkeypatch, manner):
    monkeypatch.setattr(downloads, "TIMEOUTS", (4, 0.5))
    for _ in range(3):
        assert "timed out" in failure(served(manner))
    assert len(server.requests) == 1
    assert served("good").locate(requested=True).read_bytes() == CONTENT


@pytest.fixture
def waits(monkeypatch):
    monkeypatch.setattr(
        "urllib3.util.retry.time", mock.Mock(wraps=time, sleep=(sleep := mock.Mock()))
    )
    return lambda: [call.args[0] for call in sleep.call_args_list]


def test_a_busy_host_is_asked_again_when_it_says(served, server, waits):
    server.refusals += [(429, "7"), (503, None), (503, "soon"), (429, formatdate(time.time() + 60))]
    assert served("busy").locate().read_bytes() == CONTENT
    assert waits() == [7, 1, 2, pytest.approx(50, abs=10)]


@pytest.mark.parametrize(("wait", "n_requests"), [(None, 5), ("3600", 1)])
def test_a_host_that_stays_busy_is_given_up_once(served, server, waits, wait, n_requests):
    server.refusals += [(503, wait)] * 20
    for _ in range(2):
        assert "HTTP 503" in failure(served("busy"))
    assert (len(server.requests), sum(waits()) < 10) == (n_requests, True)


@pytest.mark.parametrize(
    "page",
    [b"\xef\xbb\xbf\n<!DOCTYPE HTML>", b'<?xml version="1.0"?>\n<!-- a\nb --><html lang="en">'],
)
def test_a_web_page_is_no_data_even_where_no_hash_is_known(served, server, page):
    file, server.files["a.bin"] = served("good", sha256=None), page
    assert "a web page" in failure(file)
    assert not list(file.location.parent.iterdir())
    place(file, page)  # As an earlier release kept it.
    server.files["a.bin"] = b"<rows><row>1</row></rows>"
    assert file.locate().read_bytes() == server.files["a.bin"]


def test_a_download_respects_the_umask(served, shared_umask):
    assert served("good").locate().stat().st_mode & 0o777 == 0o664


def test_a_damaged_copy_makes_way_only_for_a_good_one_and_is_kept(served):
    place(served(), b"old")
    assert "damaged" in failure(served("cut"))
    assert served().location.read_bytes() == b"old"
    assert served("good").locate().read_bytes() == CONTENT
    assert [x.read_bytes() for x in served().location.parent.glob("*.damaged")] == [b"old"]


def test_offline_uses_only_what_was_put_there_by_hand(served, server, monkeypatch):
    monkeypatch.setenv("MVBENCH_OFFLINE", "1")
    file = served("good")
    assert "MVBENCH_OFFLINE" in failure(file)
    with pytest.raises(UnavailableError):
        file.locate(requested=True)
    place(file)
    assert file.locate() == file.location
    assert not server.requests


@pytest.mark.parametrize("value", ["", "0", "False", "no"])
def test_offline_can_be_switched_off(served, monkeypatch, value):
    monkeypatch.setenv("MVBENCH_OFFLINE", value)
    assert served("good").locate().exists()


@pytest.mark.parametrize("number", [errno.EROFS, errno.EACCES, errno.ENOSPC])
def test_a_folder_that_cannot_be_written(served, server, monkeypatch, number):
    # Permission bits would not stop the superuser.
    monkeypatch.setattr(tempfile, "mkdtemp", failing_with(number))
    message = failure(file := served("good", "good"))
    assert message.count(os.strerror(number)) == 1
    assert "MVBENCH_DATA" in message
    place(file)
    assert file.locate() == file.location
    assert not server.requests


def test_a_data_folder_that_is_a_file(served, data_folder):
    data_folder.touch()
    assert "MVBENCH_DATA" in failure(served("good"))


def test_a_file_that_cannot_be_read(served, monkeypatch):
    monkeypatch.setattr(pooch, "file_hash", failing_with(errno.EACCES))
    place(served())
    assert "cannot be read" in failure(served("good"))
    with pytest.raises(UnavailableError, match="cannot be read"):
        served("good", sha256=None).digest()


def test_an_unpublished_hash_is_computed_once_for_each_state_of_the_file(served, monkeypatch):
    place(file := served(sha256=None), b"old")
    assert file.digest() == hashlib.sha256(b"old").hexdigest()
    place(file)
    assert file.digest() == SHA256
    monkeypatch.setattr(pooch, "file_hash", failing_with(errno.EIO))
    assert file.digest() == SHA256


def test_the_data_folder_is_in_the_cache_by_default(tmp_path, monkeypatch):
    monkeypatch.delenv("MVBENCH_DATA")
    monkeypatch.setenv("MVBENCH_CACHE", str(tmp_path))
    assert downloads.data_folder() == tmp_path / "data"


@pytest.mark.parametrize(("manner", "status"), [("good", 0), ("cut", 1)])
def test_the_fetch_command(bench, served, manner, status):
    file = served(manner)
    bench.plugin(f"class Far(Tiny):\n    name = 'far'\n    files = (mvbench.{file!r},)\n")
    finished = bench.cli("fetch", "far", "--plugin", "mine.py")
    assert finished.status == status
    assert str(file.location) in finished.err if status else "far: verified" in finished.out
