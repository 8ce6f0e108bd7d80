import queue
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from urllib.request import urlopen

import pytest
from labelling.toy import write_toy

from robomem.api import labelling


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    return write_toy(tmp_path_factory.mktemp("toy") / "data")


@pytest.fixture
def serving(monkeypatch):
    """Runs `label` in a thread. Gives the address that it opens, and its future result."""
    addresses = queue.Queue()
    monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")
    monkeypatch.setattr(labelling.webbrowser, "open", addresses.put)

    @contextmanager
    def serve(source, **options):
        with ThreadPoolExecutor(1) as thread:
            result = thread.submit(labelling.label, source, workers=1, **options)
            result.add_done_callback(lambda _: addresses.put(None))
            url = addresses.get(timeout=60) or result.result()
            try:
                yield url, result
            finally:
                with suppress(OSError):
                    urlopen(url + "finish", b"{}", timeout=10).close()
        addresses.get()

    return serve
