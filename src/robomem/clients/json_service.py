"""Posting JSON to a hosted service: its key, its rate limits, and which failures are final."""

import json
import math
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.message import Message as Headers
from email.utils import parsedate_to_datetime
from http.client import HTTPException
from importlib.metadata import version
from typing import Any, NamedTuple
from urllib.error import HTTPError
from urllib.request import HTTPRedirectHandler, Request, build_opener

from robomem.clients.keys import read_key
from robomem.core.chat import printable
from robomem.core.errors import InputError, RobomemError, StopRun

_RATE_LIMITED = 429
_PASSING_STATUSES = (408, 409, *range(500, 600))
# OpenAI and Anthropic also answer 429 when the money has run out, which no wait mends.
_OUT_OF_MONEY = re.compile(rb"insufficient_quota|enforced_spend_limit_reached")
_GOOGLE_DELAY = re.compile(rb'"retryDelay":\s*"(\d{1,9}(?:\.\d+)?)s"')  # in place of a header
_FIRST_WAIT_SECONDS, _LONGEST_OWN_WAIT_SECONDS = 1.0, 30.0
_PATIENCE_SECONDS = 240.0  # of waiting for one request: less than an evaluation's watchdog allows
_MOST_BYTES, _MOST_QUOTED = 4 * 1024 * 1024, 300


class EndpointError(RobomemError):
    """The endpoint could not be reached, failed, or sent no chat completion."""


class EndpointRefusal(EndpointError, StopRun):
    """The endpoint refuses the request, and would refuse it again."""

    def __init__(self, message: str, status: int = 0, body: str = "") -> None:
        super().__init__(message)
        self.status, self.body = status, body


class _Answer(NamedTuple):
    status: int | None  # None if there was no answer
    body: bytes
    wait: float | None = None  # the seconds that the server asked for


class _NoRedirects(HTTPRedirectHandler):
    """Following one would hand the key to a host that the user never named."""

    def redirect_request(self, *arguments: Any, **options: Any) -> None:
        return None


class JsonService:
    """The key is read from the environment variable `key_variable`, and is masked in errors.

    `timeout` is the longest silence, in seconds, that one try waits through. A failure is tried
    `retries` more times. A rate limit is waited out, unless `retries` is 0.
    """

    def __init__(self, url: str, key_variable: str, timeout: float, retries: int) -> None:
        if not 0 < timeout < math.inf:
            raise InputError(f"The timeout must be a positive number of seconds, not {timeout}.")
        if retries < 0:
            raise InputError(f"The number of retries must be at least 0, not {retries}.")
        self.url, self._timeout, self._retries = url, timeout, retries
        self._key, self._key_variable = read_key(key_variable), key_variable
        self._opener = build_opener(_NoRedirects)

    def post(self, payload: Mapping[str, Any]) -> bytes:
        """The body of the first answer with status 200."""
        # Some firewalls turn away urllib's own User-Agent.
        headers = {"Content-Type": "application/json", "User-Agent": _user_agent()}
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"
        request = Request(self.url, json.dumps(payload).encode(), headers)
        tries, failures, waited = 0, 0, 0.0
        while (answer := self._exchange(request)).status != 200:
            tries += 1
            is_limited = answer.status == _RATE_LIMITED and not _OUT_OF_MONEY.search(answer.body)
            if not (is_limited or answer.status is None or answer.status in _PASSING_STATUSES):
                raise self._refusal(answer)
            failures += not is_limited
            if failures > self._retries or not self._retries:
                problem = f"{_problem(answer)} on try {tries} of {tries}"
                raise EndpointError(self.describe(problem, answer.body))
            own_wait = min(_FIRST_WAIT_SECONDS * 2 ** (tries - 1), _LONGEST_OWN_WAIT_SECONDS)
            wait = own_wait if answer.wait is None else max(answer.wait, _FIRST_WAIT_SECONDS)
            if waited + wait > _PATIENCE_SECONDS:
                raise self._refusal(answer, f"after {waited:.0f} s, and needs {wait:.0f} s more")
            time.sleep(wait)
            waited += wait
        return answer.body

    def describe(self, problem: str, detail: bytes) -> str:
        """An error's message, which quotes the start of what the server sent."""
        quoted = printable(self.masked(detail.decode(errors="replace")))[:_MOST_QUOTED]
        return f"{self.url} {problem}: {quoted or 'no details'}"

    def masked(self, text: str) -> str:
        # Local servers take placeholders such as "x" for a key, and masking those garbles replies.
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text

    def _exchange(self, request: Request) -> _Answer:
        try:
            try:
                response = self._opener.open(request, timeout=self._timeout)
            except HTTPError as refusal:
                response = refusal
            with response:
                body = response.read(_MOST_BYTES)
        except (OSError, HTTPException) as error:
            return _Answer(None, str(getattr(error, "reason", error)).encode())
        return _Answer(response.status, body, _asked_wait(response.headers, body))

    def _refusal(self, answer: _Answer, remark: str = "") -> EndpointRefusal:
        if answer.status in (401, 403):
            state = "check the key in {}" if self._key else "{} is not set"
            remark = f"({state.format(self._key_variable)})"
        message = self.describe(f"{_problem(answer)} {remark}".strip(), answer.body)
        return EndpointRefusal(
            message, answer.status or 0, self.masked(answer.body.decode(errors="replace"))
        )


def _user_agent() -> str:
    return f"robomem/{version('robomem')}"


def _problem(answer: _Answer) -> str:
    return "gave no answer" if answer.status is None else f"answered with status {answer.status}"


def _asked_wait(headers: Headers, body: bytes) -> float | None:
    """Retry-After is a number of seconds or a date."""
    asked = headers.get("Retry-After", "").strip()
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", asked):
        return float(asked)
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(asked).timestamp() - time.time()
    delay = _GOOGLE_DELAY.search(body)
    return float(delay[1]) if delay else None
