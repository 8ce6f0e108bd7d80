"""What openpi's clients and servers send each other: msgpack maps that may hold NumPy arrays."""

from typing import Any

import msgpack
import numpy as np

from robomem.core.errors import InputError

MOST_BYTES = 16 * 1024 * 1024
KEY_SCHEME = "Api-Key"
# robomem's additions. A server that reads the others has the first in its metadata.
METADATA_KEY, RESET_KEY, ELAPSED_KEY = "robomem", "robomem/reset", "robomem/elapsed"
SIMULATED_KEY = "robomem/simulated"  # the state is that of one of robomem's simulated robots
LONGEST_INTERVAL = 10.0  # seconds under ELAPSED_KEY. A server steps its planner through all of it
_PLAIN_KINDS = "biufSU"


def pack(message: dict[str, Any]) -> bytes:
    return msgpack.packb(message, default=_from_numpy)


def unpack(frame: bytes | str) -> dict[str, Any]:
    try:
        message = msgpack.unpackb(frame, object_hook=_to_numpy)
    except (ValueError, TypeError, KeyError, OverflowError, SyntaxError) as error:
        raise InputError(f"The message is not openpi's msgpack: {error!r:.200}") from error
    if not isinstance(message, dict) or not all(isinstance(key, str) for key in message):
        raise InputError("The message must be a msgpack map whose keys are text.")
    return message


def _from_numpy(value: object) -> dict[bytes, Any]:
    if isinstance(value, np.ndarray):
        fields = {b"data": value.tobytes(), b"dtype": _plain(value.dtype).str}
        return {b"__ndarray__": True, **fields, b"shape": value.shape}
    if isinstance(value, np.generic):
        return {b"__npgeneric__": True, b"data": value.item(), b"dtype": _plain(value.dtype).str}
    raise InputError(f"openpi's protocol cannot carry a {type(value).__name__}.")


def _to_numpy(fields: dict[Any, Any]) -> Any:
    if b"__ndarray__" in fields:
        array = np.frombuffer(fields[b"data"], _plain(fields[b"dtype"]))
        return array.reshape(fields[b"shape"]).copy()  # a view of bytes would be read-only
    if b"__npgeneric__" in fields:
        scalar, data = _plain(fields[b"dtype"]).type, fields[b"data"]
        # Text is left as it is, because np.bytes_(n) makes n bytes.
        return data if issubclass(scalar, np.character) else scalar(data)
    return fields


def _plain(name: Any) -> np.dtype[Any]:
    if (dtype := np.dtype(name)).kind not in _PLAIN_KINDS:
        raise InputError(f"An array may hold booleans, real numbers or text, not {dtype}.")
    return dtype
