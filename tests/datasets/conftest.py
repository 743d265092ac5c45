import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class Handler(BaseHTTPRequestHandler):
    """Serves ``server.files`` at /MANNER/NAME, in the manner that the address names."""

    def do_GET(self):
        _, manner, name = self.path.split("/")
        self.server.requests.append(self.path)
        if manner == "silent":
            self.server.closing.wait()
            return
        if manner == "busy" and self.server.refusals:
            status, wait = self.server.refusals.pop(0)
            self.send_response(status)
            if wait is not None:
                self.send_header("Retry-After", wait)
            self.send_header("Content-Length", "0")
            self.end_headers()
            return
        if manner == "gone":
            self.send_error(404)
            return
        content = b"<html>Please sign in</html>" if manner == "other" else self.server.files[name]
        self.send_response(200)
        if manner != "short":
            self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content[:-9] if manner in ("cut", "short", "stalled") else content)
        if manner == "stalled":
            self.server.closing.wait()

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def _every_shipped_dataset_declares_its_kinds(monkeypatch):
    monkeypatch.setattr("mvbench.data.kind_by_values", lambda *_: pytest.fail("It has no kinds."))


@pytest.fixture
def data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("MVBENCH_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("MVBENCH_CACHE", str(tmp_path / "cache"))
    return tmp_path / "data"


@pytest.fixture
def server(data_folder, monkeypatch):
    """A web server on loopback. Downloads are allowed, so name only files that it serves."""
    monkeypatch.delenv("MVBENCH_OFFLINE")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("mvbench.downloads._passed_over", {})
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.requests, server.closing = {}, [], threading.Event()
        #: The status and Retry-After of the next answers to /busy/.
        server.refusals = []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.closing.set()
        server.shutdown()
