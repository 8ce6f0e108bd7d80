"""API keys, which come from the environment so that no file or command line holds them."""

import os

from robomem.core.errors import InputError


def read_key(variable: str) -> str:
    """Empty if the environment variable is not set."""
    key = os.environ.get(variable, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"The key in {variable} has characters that no key has.")
    return key
