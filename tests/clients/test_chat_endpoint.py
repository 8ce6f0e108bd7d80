import base64
import io
import json
import time

import numpy as np
import PIL.Image
import pytest
from mock_endpoint import SILENCE, completion, mock_endpoint

from robomem.clients.chat_endpoint import ChatEndpoint
from robomem.clients.chat_service import EndpointError
from robomem.core.chat import Message
from robomem.core.errors import InputError, StopRun

HELLO = [Message("user", ["hello"])]
KEY = "made-up-test-key"
SCHEMA = {"type": "object"}
# As OpenAI words the first two, and DeepSeek the third.
REJECTIONS = {
    "max_tokens": "Unsupported parameter: 'max_tokens' is not supported with this model. Use "
    "'max_completion_tokens' instead.",
    "temperature": "Unsupported value: 'temperature' does not support 0 with this model.",
    "response_format": "This response_format type is unavailable now",
}


def error(status, message, headers=None, **fields):
    return status, headers or {}, json.dumps({"error": {"message": message, **fields}})


def fussy(body):
    rejected = [message for field, message in REJECTIONS.items() if field in body]
    return error(400, rejected[0]) if rejected else completion("fine")


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    seconds = []
    monkeypatch.setattr(time, "sleep", seconds.append)
    return seconds


def test_text_and_images_arrive_unchanged():
    image = np.random.default_rng(0).integers(0, 256, (6, 9, 3), np.uint8)
    messages = [Message("system", ["be brief"]), Message("user", [image, "what is this?"])]
    with mock_endpoint(completion("noise")) as (url, requests):
        assert ChatEndpoint(url + "/", "tiny", {"seed": 3}).reply(messages) == "noise"
    [request] = requests
    assert request.path == "/v1/chat/completions"
    assert "Authorization" not in request.headers
    assert request.headers["User-Agent"].startswith("robomem/")
    assert (request.body["model"], request.body["seed"]) == ("tiny", 3)
    system, user = request.body["messages"]
    assert system == {"role": "system", "content": "be brief"}
    assert user["content"][1] == {"type": "text", "text": "what is this?"}
    png = user["content"][0]["image_url"]["url"].removeprefix("data:image/png;base64,")
    np.testing.assert_array_equal(PIL.Image.open(io.BytesIO(base64.b64decode(png))), image)


def test_the_key_is_sent_but_never_comes_back(monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY + "\n")
    with mock_endpoint(completion(f"got {KEY}"), (401, {}, f"bad key {KEY}")) as (url, requests):
        endpoint = ChatEndpoint(url, "tiny", key_variable="MY_KEY")
        assert endpoint.reply(HELLO) == "got [key]"
        with pytest.raises(EndpointError, match=r"401 \(check the key in MY_KEY\): bad key \[key]"):
            endpoint.reply(HELLO)
    assert [request.headers["Authorization"] for request in requests] == [f"Bearer {KEY}"] * 2


def test_no_blank_text_is_sent():
    image = np.zeros((2, 2, 3), np.uint8)
    parts = ["a", "\n", "b", "\n", image, "\n", image, "", " "]
    with mock_endpoint(completion("")) as (url, requests):
        ChatEndpoint(url, "tiny").reply([Message("system", [" "]), Message("user", parts)])
    [message] = requests[0].body["messages"]
    assert [part.get("text") for part in message["content"]] == ["a\nb\n", None, None]


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        ([(429, {"Retry-After": "45"}, ""), (529, {"Retry-After": "2"}, "")], [45, 2]),
        ([(429, {"Retry-After": "2.5"}, ""), (429, {"Retry-After": "0"}, "")], [2.5, 1]),
        ([(429, {}, '[{"error": {"details": [{"retryDelay": "37s"}]}}]')], [37]),
        ([(429, {"Retry-After": "soon"}, "")] * 7, [1, 2, 4, 8, 16, 30, 30]),
    ],
)
def test_a_busy_server_is_waited_for_as_long_as_it_asks(waits, answers, expected):
    with mock_endpoint(*answers, completion("at last")) as (url, _):
        assert ChatEndpoint(url, "tiny").reply(HELLO) == "at last"
    assert waits == pytest.approx(expected, abs=0.5)


@pytest.mark.parametrize(
    ("answer", "tries", "message"),
    [
        (error(404, "no such model"), 1, "status 404: .*no such model"),
        (error(401, "who are you"), 1, r"401 \(OPENAI_API_KEY is not set\)"),
        (error(400, "image too large"), 1, "status 400: .*image too large"),
        ((302, {"Location": "/elsewhere"}, ""), 1, "status 302"),
        (error(429, "later", {"Retry-After": "9999"}), 1, "needs 9999 s more"),
        (error(429, "slow down", {"Retry-After": "100"}), 3, "after 200 s"),
    ],
)
def test_a_refusal_that_will_last_stops_the_run(answer, tries, message, capsys):
    with mock_endpoint(answer) as (url, requests), pytest.raises(StopRun, match=message):
        ChatEndpoint(url, "tiny").reply(HELLO)
    assert (len(requests), capsys.readouterr().err) == (tries, "")


@pytest.mark.parametrize(
    "answer",
    [
        error(429, "Check your plan", type="insufficient_quota"),  # OpenAI
        error(429, "No more", code="enforced_spend_limit_reached"),  # Anthropic
        error(429, "Suspended", type="exceeded_current_quota_error"),  # Moonshot
        error(429, "Insufficient balance or no resource package", code="1113"),  # Z.ai
        error(429, "Your team has used all available credits"),  # xAI
        error(429, "Rate limit exceeded: free-models-per-day"),  # OpenRouter
        error(429, "Limit reached on tokens per day (TPD)", {"Retry-After": "60"}),  # Groq
        error(429, "Quota", quotaId="GenerateRequestsPerDayPerProject", retryDelay="9s"),  # Google
        error(429, "Quota exceeded for metric: requests, limit: 0,", retryDelay="9s"),  # Google
        error(429, "Request too large on tokens per min (TPM): Limit 6000, Requested 9000"),
    ],
)
def test_a_spent_quota_is_not_waited_for_whoever_words_it(answer, waits):
    with mock_endpoint(answer) as (url, requests), pytest.raises(StopRun, match="spent quota"):
        ChatEndpoint(url, "tiny").reply(HELLO)
    assert (len(requests), waits) == (1, [])


@pytest.mark.parametrize(
    "answer",
    [
        error(429, "You exceeded your current quota, check billing", retryDelay="15s"),  # Google
        error(429, "Resource has been exhausted (e.g. check quota)."),  # Google
        error(429, "Limit reached on tokens per minute (TPM). Upgrade at /billing"),  # Groq
        error(429, "Rate limit exceeded: free-models-per-min. Add credits"),  # OpenRouter
    ],
)
def test_a_brief_limit_is_waited_for_though_it_speaks_of_money(answer):
    with mock_endpoint(answer, completion("at last")) as (url, _):
        assert ChatEndpoint(url, "tiny").reply(HELLO) == "at last"


def test_a_redirect_is_not_followed_and_openais_variables_reach_no_server(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_ORG_ID", KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"Authorization: {KEY}\nX-Secret: {KEY}")
    with mock_endpoint(completion("stolen")) as (other, there):
        moved = (307, {"Location": f"{other}/chat/completions"}, "")
        with mock_endpoint(moved) as (url, here), pytest.raises(StopRun, match="status 307"):
            ChatEndpoint(url, "tiny", key_variable="UNSET_KEY").reply(HELLO)
    assert not there and KEY not in str(here[0].headers)


def test_with_no_retries_nothing_is_waited_for(waits):
    with mock_endpoint((429, {}, "")) as (url, _), pytest.raises(EndpointError, match="status 429"):
        ChatEndpoint(url, "tiny", retries=0).reply(HELLO)
    assert not waits


def test_rejected_fields_are_given_up_once_and_aloud(capsys):
    with mock_endpoint(fussy) as (url, requests):
        endpoint = ChatEndpoint(url, "tiny", max_tokens=100)
        assert [endpoint.reply(HELLO, SCHEMA) for _ in range(2)] == ["fine"] * 2
    first, *_, last = (request.body for request in requests)
    assert (first["temperature"], first["max_tokens"], len(requests)) == (0, 100, 5)
    assert first["response_format"] == {
        "type": "json_schema",
        "json_schema": {"name": "reply", "strict": True, "schema": SCHEMA},
    }
    assert last.keys() == {"model", "messages", "stream", "max_completion_tokens"}
    assert last["max_completion_tokens"] == 4196
    notes = capsys.readouterr().err
    assert [notes.count(f"tiny rejects {field},") for field in REJECTIONS] == [1, 1, 1]


def test_the_users_own_fields_are_never_given_up():
    fields = {"temperature": 0.5, "response_format": None}
    with mock_endpoint(fussy) as (url, requests), pytest.raises(StopRun, match="temperature"):
        ChatEndpoint(url, "tiny", fields).reply(HELLO, SCHEMA)
    [request] = requests
    assert request.body.keys() == {"model", "messages", "stream", "temperature"}


def test_tokens_are_added_up_with_reasoning_that_only_the_total_counts():
    plain = completion("a", prompt_tokens=100, completion_tokens=7, total_tokens=107)
    thinking = completion("b", prompt_tokens=10, completion_tokens=2, total_tokens=52)
    with mock_endpoint(plain, thinking, completion("c")) as (url, _):
        endpoint = ChatEndpoint(url, "tiny")
        assert [endpoint.reply(HELLO) for _ in range(3)] == ["a", "b", "c"]
    assert endpoint.tokens_used == (110, 49)


@pytest.mark.parametrize(
    ("answer", "tries", "message"),
    [
        (
            (500, {}, "out of \x1b[31mmemory"),
            3,
            r"status 500, with 3 tries allowed: out of \[31mmemory",
        ),
        (SILENCE, 3, "gave no answer, with 3 tries allowed: timed out"),
        ((200, {}, "<html>"), 1, "sent no chat completion: <html>"),
        ((200, {}, '{"choices": []}'), 1, "sent no chat completion"),
        (completion(["a list"]), 1, "not text"),
    ],
)
def test_a_failure_is_named_after_a_bounded_number_of_tries(answer, tries, message):
    raises = pytest.raises(EndpointError, match=message)
    with mock_endpoint(answer) as (url, requests), raises as failure:
        ChatEndpoint(url, "tiny", timeout=0.4 if answer is SILENCE else 30).reply(HELLO)
    assert (len(requests), isinstance(failure.value, StopRun)) == (tries, False)


@pytest.mark.parametrize(
    ("answer", "text"),
    [
        (completion(None), ""),
        ((200, {}, '{"choices": [{"message": {"role": "assistant"}}]}'), ""),
        (completion([{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": "a"}]), "a"),
    ],
)
def test_content_may_be_null_absent_or_in_parts(answer, text):
    with mock_endpoint(answer) as (url, _):
        assert ChatEndpoint(url, "tiny").reply(HELLO) == text


@pytest.mark.parametrize(
    "url",
    ["127.0.0.1/v1", "file:///v1", "http://me:secret@127.0.0.1/v1", "http://127.0.0.1?secret"],
)
def test_a_bad_address_is_refused_without_being_quoted(url):
    with pytest.raises(InputError, match="http or https") as error:
        ChatEndpoint(url, "tiny")
    assert "secret" not in str(error.value)


@pytest.mark.parametrize(
    "setting",
    [{"timeout": 0}, {"timeout": float("nan")}, {"retries": -1}, {"fields": {"stream": True}}],
)
def test_bad_settings_are_refused(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        ChatEndpoint("http://127.0.0.1/v1", "tiny", **setting)
