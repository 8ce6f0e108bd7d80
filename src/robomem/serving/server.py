"""openpi's websocket protocol, from the server's side. Each connection has a thread."""

import hmac
import sys
import threading
import time
import traceback
from contextlib import closing, suppress
from functools import partial
from http import HTTPStatus

from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode
from websockets.http11 import Request, Response
from websockets.sync.server import Server, ServerConnection, serve

from robomem.clients.openpi_wire import KEY_SCHEME, MOST_BYTES, pack, unpack
from robomem.core.errors import InputError, RobomemError
from robomem.serving.served_agent import ServedAgent
from robomem.serving.session import Session


def open_server(policy: ServedAgent, key: str = "") -> Server:
    """Listen. `serve_forever` then answers, and `shutdown` stops it."""
    host, port = policy.options.host, policy.options.port
    try:
        return serve(
            partial(_converse, policy, threading.Semaphore(policy.options.connections)),
            host,
            port,
            process_request=partial(_admit, key),
            origins=[None],  # any web page could otherwise reach a server on loopback
            compression=None,
            max_size=MOST_BYTES,
            max_queue=1,
            # A robot's client may be too busy to answer, so only a failed send counts as gone.
            ping_timeout=None,
        )
    except (OSError, OverflowError) as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error}.") from error


def _admit(key: str, connection: ServerConnection, request: Request) -> Response | None:
    if request.path == "/healthz":
        return connection.respond(HTTPStatus.OK, "OK\n")
    given = " ".join(request.headers.get_all("Authorization")).encode(errors="replace")
    if key and not hmac.compare_digest(given, f"{KEY_SCHEME} {key}".encode()):
        return connection.respond(HTTPStatus.UNAUTHORIZED, "The API key is missing or wrong.\n")
    return None


def _converse(policy: ServedAgent, seats: threading.Semaphore, client: ServerConnection) -> None:
    if not seats.acquire(blocking=False):
        client.close(CloseCode.TRY_AGAIN_LATER, "The server is at its --connections limit.")
        return
    try:
        with closing(Session(policy)) as session:
            client.send(pack(policy.metadata))
            for frame in client:
                start = time.perf_counter()
                reply = session.infer(unpack(frame))
                timing = {"infer_ms": 1000 * (time.perf_counter() - start)}
                client.send(pack(reply | {"server_timing": timing}))
    except ConnectionClosed:
        pass
    except Exception as error:
        # As in openpi, text is an error and ends the connection. The traceback stays here.
        is_expected = isinstance(error, RobomemError)
        problem = str(error) if is_expected else f"{type(error).__name__}: {error}"
        print(f"error: {problem if is_expected else traceback.format_exc()}", file=sys.stderr)
        with suppress(ConnectionClosed):
            client.send(problem)
        client.close(CloseCode.INTERNAL_ERROR)
    finally:
        seats.release()
