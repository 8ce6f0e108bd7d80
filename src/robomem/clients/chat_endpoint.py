"""A client for OpenAI-compatible chat endpoints."""

import base64
import io
import json
import math
import re
import time
from collections.abc import Mapping, Sequence
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.request import HTTPRedirectHandler, Request, build_opener

import PIL.Image

from robomem.clients.keys import read_key
from robomem.core.chat import Message, printable
from robomem.core.conventions import Image
from robomem.core.errors import InputError, RobomemError

_BASE_URL = re.compile(r"https?://[^\s/@?#]+(/[^\s?#]*)?")
_PASSING_STATUSES = (408, 429, 500, 502, 503, 504)
_FIRST_WAIT_SECONDS, _LONGEST_WAIT_SECONDS = 1.0, 30.0
_MOST_BYTES, _MOST_QUOTED = 4 * 1024 * 1024, 300


class EndpointError(RobomemError):
    """The endpoint could not be reached, refused the request, or sent no chat completion."""


class _NoRedirects(HTTPRedirectHandler):
    """Following one would hand the key to a host that the user never named."""

    def redirect_request(self, *arguments: Any, **options: Any) -> None:
        return None


class ChatEndpoint:
    """A `ChatModel` behind `url`/chat/completions.

    `fields` are added to every request, such as {"temperature": 0}. The key is read from the
    environment variable `key_variable`, if it is set, and is masked in replies and errors.
    `timeout` is the longest silence, in seconds, that one try waits through.
    """

    def __init__(
        self,
        url: str,
        model: str,
        fields: Mapping[str, Any] | None = None,
        key_variable: str = "OPENAI_API_KEY",
        timeout: float = 120.0,
        retries: int = 2,
    ) -> None:
        # The address is not quoted, as a rejected one may hold a password.
        if not (url.isascii() and _BASE_URL.fullmatch(url)):
            raise InputError(
                "The endpoint must be an http or https address with no password or query, such as "
                f"http://127.0.0.1:8000/v1. A key goes in the environment variable {key_variable}."
            )
        if not 0 < timeout < math.inf:
            raise InputError(f"The timeout must be a positive number of seconds, not {timeout}.")
        if retries < 0:
            raise InputError(f"The number of retries must be at least 0, not {retries}.")
        self._key = read_key(key_variable)
        self._url = url.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
        self._fields = {**(fields or {}), "model": model, "stream": False}
        self._key_variable, self._timeout, self._retries = key_variable, timeout, retries
        self._opener = build_opener(_NoRedirects)

    def reply(self, messages: Sequence[Message]) -> str:
        body = self._post({**self._fields, "messages": [_encoded(message) for message in messages]})
        try:
            text = json.loads(body)["choices"][0]["message"]["content"]
        except (ValueError, LookupError, TypeError, RecursionError):
            raise self._error("sent no chat completion", body) from None
        # A refusal, or a reply cut off while the model was reasoning, has null for its content.
        if not isinstance(text, str | None):
            raise self._error("sent a reply that is not text", body)
        return self._masked(text or "")

    def _post(self, payload: Mapping[str, Any]) -> bytes:
        headers = {"Content-Type": "application/json"}
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"
        request = Request(self._url, json.dumps(payload).encode(), headers)
        for tries in range(1, self._retries + 2):
            wait = _FIRST_WAIT_SECONDS * 2 ** (tries - 1)
            try:
                status, retry_after, body = self._exchange(request)
            except (OSError, HTTPException) as error:
                problem, body = "gave no answer", str(getattr(error, "reason", error)).encode()
            else:
                if status == 200:
                    return body
                problem = f"answered with status {status}"
                if status in (401, 403):
                    problem += f" (check the key in {self._key_variable})"
                if status not in _PASSING_STATUSES:
                    raise self._error(problem, body)
                wait = int(retry_after) if retry_after.isdecimal() else wait
            if tries <= self._retries:
                time.sleep(min(wait, _LONGEST_WAIT_SECONDS))
        raise self._error(f"{problem} on try {tries} of {tries}", body)

    def _exchange(self, request: Request) -> tuple[int, str, bytes]:
        try:
            response = self._opener.open(request, timeout=self._timeout)
        except HTTPError as refusal:
            response = refusal
        with response:
            retry_after = response.headers.get("Retry-After", "")
            return response.status, retry_after, response.read(_MOST_BYTES)

    def _error(self, problem: str, detail: bytes) -> EndpointError:
        quoted = printable(self._masked(detail.decode(errors="replace")))[:_MOST_QUOTED]
        return EndpointError(f"{self._url} {problem}: {quoted or 'no details'}")

    def _masked(self, text: str) -> str:
        # Local servers take placeholders such as "x" for a key, and masking those garbles replies.
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text


def _encoded(message: Message) -> dict[str, Any]:
    texts = [part for part in message.parts if isinstance(part, str)]
    if len(texts) == len(message.parts):  # some servers take a list of parts only from the user
        return {"role": message.role, "content": "".join(texts)}
    content = [
        {"type": "text", "text": part}
        if isinstance(part, str)
        else {"type": "image_url", "image_url": {"url": _data_url(part)}}
        for part in message.parts
    ]
    return {"role": message.role, "content": content}


def _data_url(image: Image) -> str:
    png = io.BytesIO()
    PIL.Image.fromarray(image).save(png, "PNG")
    return f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
