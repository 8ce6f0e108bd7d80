"""A stand-in for openpi's server, on loopback."""

import threading
from contextlib import contextmanager
from types import SimpleNamespace

from websockets.sync.server import serve

from robomem.clients.openpi_wire import pack, unpack


@contextmanager
def running(server):
    thread = threading.Thread(target=server.serve_forever)
    thread.start()
    try:
        yield f"ws://127.0.0.1:{server.socket.getsockname()[1]}"
    finally:
        server.shutdown()
        thread.join()


@contextmanager
def mock_openpi(answer):
    """`answer` maps an observation to a reply, to an error's text, or to None for silence."""
    log = SimpleNamespace(observations=[], keys=[])

    def converse(client):
        log.keys.append(client.request.headers.get("Authorization"))
        client.send(pack({}))
        for frame in client:
            log.observations.append(unpack(frame))
            if (reply := answer(log.observations[-1])) is not None:
                client.send(reply if isinstance(reply, str) else pack(reply))

    with running(serve(converse, "127.0.0.1", 0, max_size=None)) as log.address:
        yield log
