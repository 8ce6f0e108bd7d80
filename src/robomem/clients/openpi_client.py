"""A client for openpi's websocket protocol."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from websockets.exceptions import InvalidStatus, WebSocketException
from websockets.sync.client import ClientConnection, connect

from robomem.clients.keys import read_key
from robomem.clients.openpi_wire import KEY_SCHEME, MOST_BYTES, pack, unpack
from robomem.core.chat import printable
from robomem.core.errors import InputError, RobomemError

_ADDRESS = re.compile(r"wss?://([\w.-]+|\[[\da-fA-F:]+\])(:\d{1,5})?(/[^\s?#]*)?", re.ASCII)
_MOST_QUOTED = 600  # from the end, where a traceback names its error


class ServerError(RobomemError):
    """The policy server could not be reached, failed, or did not answer in time."""


def is_address(name: str) -> bool:
    return name.startswith(("ws://", "wss://"))


def check_address(address: str) -> None:
    # It is not quoted, as a rejected one may hold a password.
    if not _ADDRESS.fullmatch(address):
        raise InputError(
            "A policy server's address has no password or query, such as ws://127.0.0.1:8000. "
            "A key goes in the environment variable OPENPI_API_KEY."
        )


class OpenpiClient:
    """Connects when first needed, and again after an error. `timeout` is for each reply."""

    def __init__(self, address: str, key_variable: str, timeout: float) -> None:
        check_address(address)
        self._address, self._key_variable, self._timeout = address, key_variable, timeout
        self._key = read_key(key_variable)
        self._open = ExitStack()
        self._connection: ClientConnection | None = None
        self._metadata: dict[str, Any] = {}

    @property
    def metadata(self) -> dict[str, Any]:
        with self._connected():
            return self._metadata

    def infer(self, observation: dict[str, Any]) -> dict[str, Any]:
        frame = pack(observation)
        with self._connected() as connection:
            connection.send(frame)
            reply = self._receive(connection)
        if "actions" not in reply:
            raise self._error(f"sent no actions, only: {', '.join(reply) or 'nothing'}")
        return reply

    def close(self) -> None:
        self._open.close()
        self._connection = None

    @contextmanager
    def _connected(self) -> Iterator[ClientConnection]:
        """A failure hangs up, or a late reply would be taken for the next one."""
        try:
            yield self._connection or self._connect()
        except (OSError, WebSocketException, ValueError, ServerError) as error:
            self.close()
            raise self._error(self._describe(error)) from None

    def _connect(self) -> ClientConnection:
        opened = connect(
            self._address,
            additional_headers={"Authorization": f"{KEY_SCHEME} {self._key}"} if self._key else {},
            compression=None,
            proxy=None,
            open_timeout=self._timeout,
            close_timeout=1,
            ping_interval=None,  # openpi's own server answers no ping while it infers
            max_size=MOST_BYTES,
        )
        self._connection = connection = self._open.enter_context(opened)
        self._metadata = self._receive(connection)
        return connection

    def _receive(self, connection: ClientConnection) -> dict[str, Any]:
        frame = connection.recv(self._timeout)
        if isinstance(frame, str):
            raise ServerError(frame)
        return unpack(frame)

    def _describe(self, error: Exception) -> str:
        if isinstance(error, TimeoutError):
            return f"did not answer in {self._timeout:g} s"
        if isinstance(error, InvalidStatus) and error.response.status_code in (401, 403):
            return f"refused the connection: check the key in {self._key_variable}"
        detail = str(error).replace(self._key, "[key]") if self._key else str(error)
        return f"failed: {printable(detail[-_MOST_QUOTED:])}"

    def _error(self, problem: str) -> ServerError:
        return ServerError(f"The policy server {self._address} {problem}")
