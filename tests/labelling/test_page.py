"""The page in a real browser, driven by the keyboard alone."""

import os
import shutil

import pytest
from labelling.toy import COLOURS, PROMPT, marks, truth
from selenium import webdriver
from selenium.webdriver import Keys
from selenium.webdriver.support.wait import WebDriverWait

from robomem.data import open_dataset
from robomem.data.labels import read_labels

CHROMIUM, DRIVER = shutil.which("chromium"), shutil.which("chromedriver")
AWKWARD = '<b>red</b> & "é" </script>'
_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --window-size=1280,800"
)

pytestmark = pytest.mark.skipif(not (CHROMIUM and DRIVER), reason="needs chromium and its driver")


@pytest.fixture
def browser(tmp_path):
    options = webdriver.ChromeOptions()
    options.binary_location = CHROMIUM
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    for flag in [*_FLAGS.split(), f"--user-data-dir={tmp_path / 'profile'}", *as_root]:
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(DRIVER)) as driver:
        yield driver


def test_a_person_marks_resumes_and_corrects(toy, tmp_path, serving, browser):
    def press(*keys):
        browser.switch_to.active_element.send_keys(*keys)

    def text(name):
        return browser.find_element("id", name).text

    def wait_for(condition):
        WebDriverWait(browser, 30, 0.05).until(lambda _: condition())

    def go(steps):
        press(Keys.SHIFT + Keys.RIGHT * (steps // 10))
        press(Keys.RIGHT * (steps % 10))

    out, (_, second, third) = tmp_path / "out", marks(0)
    with serving(toy, out=out) as (url, result):
        browser.get(url)
        wait_for(lambda: "Press B" in text("message"))
        assert text("prompt") == PROMPT
        press(Keys.ENTER)
        assert "no name yet" in text("message")
        press("b", AWKWARD, Keys.ENTER)
        go(second)
        press("b", "green", Keys.ENTER)
        video = browser.find_element("id", "video")
        wait_for(lambda: video.get_attribute("data-shows") == f"0/{second}")
        script = "return [...arguments[0].getContext('2d').getImageData(8, 16, 1, 1).data]"
        assert browser.execute_script(script, video)[:3] == pytest.approx(COLOURS["green"], abs=25)
        browser.find_element("id", "finish").click()
        assert (result.result(60).drafts, open_dataset(out)[0].labelled_by) == ([0], "")

    with serving(toy, out=out) as (url, result):
        browser.get(url)
        wait_for(lambda: text("segments").splitlines() == [AWKWARD, "green"])
        go(third + 3)
        press("b", "blue", Keys.ENTER, Keys.LEFT * 3, "m", Keys.DELETE, "z")
        wait_for(lambda: not text("model"))
        press(Keys.ENTER)
        wait_for(lambda: "Episode 0 is saved" in text("message") and text("title") != "Episode 0")
        assert text("counts") == "1 by you, 6 by the model, 0 unlabelled"
        least = min(read_labels(out).episodes, key=lambda one: one.confidence or 2)
        shown = text("title")
        assert shown == f"Episode {least.seed}"
        while shown != "Episode 6":
            press("j")
            wait_for(lambda shown=shown: text("title") != shown)
            shown = text("title")
        press(Keys.DOWN, Keys.RIGHT * 5, "n", "pale", Keys.ENTER, Keys.ENTER)
        wait_for(lambda: "2 by you" in text("counts") and text("title") != "Episode 6")
        press(" ")
        wait_for(lambda: not text("time").startswith("Step 0,"))
        assert not [one for one in browser.get_log("browser") if one["level"] == "SEVERE"]
    dataset = open_dataset(result.result())
    assert dataset[0].subtasks == tuple(AWKWARD if one == "red" else one for one in truth(0))
    assert [one.label for one in dataset[6].segments] == [AWKWARD, "pale", "blue"]
    assert [one.labelled_by for one in dataset] == ["person", *["model"] * 5, "person"]
