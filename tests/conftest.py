import os
import threading
from contextlib import ExitStack
from http.server import ThreadingHTTPServer
from pathlib import Path

import pytest

from poolbench.downloads import download
from poolbench.training import runtime

pytest_plugins = ["small_study"]
runtime.configure(1, os.environ.get("POOLBENCH_TEST_BACKEND", "tensorflow"))


@pytest.fixture(scope="session")
def real_data():
    folder = os.environ.get("POOLBENCH_TEST_DATA")
    if not folder:
        pytest.skip("POOLBENCH_TEST_DATA does not name a folder of real data")
    return Path(folder).resolve()


@pytest.fixture
def serve(monkeypatch):
    """Starts a server on loopback from a request handler. Retries do not wait."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for function in download.download, download.get_json, download.get_text:
        monkeypatch.setattr(function.retry, "sleep", lambda _: None)

    def start(handler):
        server = running.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), handler))
        server.requests, server.faults = [], []
        server.address = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        running.callback(server.shutdown)
        return server

    with ExitStack() as running:
        yield start
