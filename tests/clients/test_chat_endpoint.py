import base64
import io
from types import SimpleNamespace

import numpy as np
import PIL.Image
import pytest
from mock_endpoint import SILENCE, completion, mock_endpoint

from robomem.clients import chat_endpoint
from robomem.clients.chat_endpoint import ChatEndpoint, EndpointError
from robomem.core.chat import Message
from robomem.core.errors import InputError

HELLO = [Message("user", ["hello"])]
KEY = "made-up-test-key"


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    seconds = []
    monkeypatch.setattr(chat_endpoint, "time", SimpleNamespace(sleep=seconds.append))
    return seconds


def test_text_and_images_arrive_unchanged():
    image = np.random.default_rng(0).integers(0, 256, (6, 9, 3), np.uint8)
    messages = [Message("system", ["be brief"]), Message("user", [image, "what is this?"])]
    with mock_endpoint(completion("noise")) as (url, requests):
        assert ChatEndpoint(url + "/", "tiny", {"seed": 3}).reply(messages) == "noise"
    [request] = requests
    assert request.path == "/v1/chat/completions"
    assert "Authorization" not in request.headers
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


def test_a_busy_server_is_tried_again(waits):
    answers = (429, {"Retry-After": "9999"}, ""), (503, {}, ""), completion("at last")
    with mock_endpoint(*answers) as (url, _):
        assert ChatEndpoint(url, "tiny").reply(HELLO) == "at last"
    assert waits == [30, 2]


@pytest.mark.parametrize(
    ("answer", "tries", "message"),
    [
        ((500, {}, "out of \x1b[31mmemory"), 3, r"status 500 on try 3 of 3: out of \[31mmemory"),
        (SILENCE, 3, "gave no answer on try 3 of 3: timed out"),
        ((404, {}, "no such model"), 1, "status 404: no such model"),
        ((302, {"Location": "/elsewhere"}, ""), 1, "status 302"),
        ((200, {}, "<html>"), 1, "sent no chat completion: <html>"),
        ((200, {}, '{"choices": []}'), 1, "sent no chat completion"),
        (completion(["a list"]), 1, "not text"),
    ],
)
def test_a_failure_is_named_after_a_bounded_number_of_tries(answer, tries, message):
    with mock_endpoint(answer) as (url, requests), pytest.raises(EndpointError, match=message):
        ChatEndpoint(url, "tiny", timeout=0.4 if answer is SILENCE else 30).reply(HELLO)
    assert len(requests) == tries


def test_null_content_is_an_empty_reply():
    with mock_endpoint(completion(None)) as (url, _):
        assert ChatEndpoint(url, "tiny").reply(HELLO) == ""


@pytest.mark.parametrize(
    "url",
    ["127.0.0.1/v1", "file:///v1", "http://me:secret@127.0.0.1/v1", "http://127.0.0.1?secret"],
)
def test_a_bad_address_is_refused_without_being_quoted(url):
    with pytest.raises(InputError, match="http or https") as error:
        ChatEndpoint(url, "tiny")
    assert "secret" not in str(error.value)


@pytest.mark.parametrize("setting", [{"timeout": 0}, {"timeout": float("nan")}, {"retries": -1}])
def test_bad_settings_are_refused(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        ChatEndpoint("http://127.0.0.1/v1", "tiny", **setting)
