import contextlib

import msgpack
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from robomem.clients.openpi_wire import pack, unpack
from robomem.core.errors import InputError

QUICK = settings(max_examples=200, derandomize=True, deadline=None)
# Each value as openpi-client packs it.
VECTORS = [
    (
        np.array([[1, 2]], np.uint8),
        "84c40b5f5f6e6461727261795f5fc3c40464617461c4020102c4056474797065a37c7531c40573686170659201"
        "02",
    ),
    (
        np.float32(1.5),
        "83c40d5f5f6e7067656e657269635f5fc3c40464617461cb3ff8000000000000c4056474797065a33c6634",
    ),
]


@pytest.mark.parametrize(("value", "packed"), VECTORS)
def test_the_bytes_are_openpis(value, packed):
    frame = b"\x81\xa1x" + bytes.fromhex(packed)
    assert pack({"x": value}) == frame
    np.testing.assert_array_equal(unpack(frame)["x"], value, strict=True)


@QUICK
@given(arrays.arrays(arrays.integer_dtypes() | arrays.floating_dtypes(), arrays.array_shapes()))
def test_an_array_survives_whatever_its_order(array):
    back = unpack(pack({"x": array.T}))["x"]
    np.testing.assert_array_equal(back, array.T, strict=True)
    assert back.flags.writeable


@pytest.mark.parametrize(
    "fields",
    [
        {b"data": b"\0" * 8, b"dtype": "O", b"shape": [1]},
        {b"data": b"\0", b"dtype": "|u1", b"shape": [10**12]},
        {b"data": b"\0", b"dtype": "nonsense", b"shape": [1]},
        {b"data": b"\0"},
    ],
)
def test_a_false_array_is_refused(fields):
    with pytest.raises(InputError, match="not openpi's msgpack"):
        unpack(msgpack.packb({"x": {b"__ndarray__": True, **fields}}))


def test_deep_nesting_is_refused():
    with pytest.raises(InputError, match="not openpi's msgpack"):
        unpack(b"\x91" * 100_000)


@QUICK
@given(st.binary(max_size=40))
def test_any_bytes_give_a_map_or_a_clear_error(frame):
    with contextlib.suppress(InputError):
        assert isinstance(unpack(frame), dict)
