"""What Qwen's trainer makes of train.json is the prompt that a planner is given at run time."""

import base64
import io
import json
from dataclasses import replace

import numpy as np
import pytest
import yaml
from data.synthetic import SyntheticDataset, write_all
from mock_endpoint import completion, mock_endpoint
from PIL import Image

from robomem import Agent
from robomem.data.camera_layout import CameraLayout
from robomem.data.keyframes import stored_keyframes
from robomem.data.sft_writer import SftContext, SftWriter
from robomem.models.vlm.settings import VlmSettings

LABELS = ("拿起蓝色的勺子", "öffne die Tür")
STRIDE = 2


class AwkwardWords(SyntheticDataset):
    def episode(self, index):
        return replace(super().episode(index), instruction=" Copy the <video> and <image>.\n")


def as_qwen_reads(record):
    """By the rules of `_build_messages` in QwenLM/Qwen3-VL's qwen-vl-finetune, at 89d2493.

    Only a turn from `human` is the user's; any other is the assistant's, and is learnt. A user's
    text is cut at each placeholder, and each piece is stripped. Here an image is None.
    """
    messages = []
    for turn in record["conversations"]:
        if turn["from"] != "human":
            messages.append(("assistant", [turn["value"]]))
            continue
        assert "<video>" not in turn["value"], "the trainer would look for a video"
        first, *others = (piece.strip() for piece in turn["value"].split("<image>"))
        assert len(others) == len(record["image"])
        parts = [first, *(part for piece in others for part in (None, piece))]
        messages.append(("user", [part for part in parts if part != ""]))
    return messages


@pytest.fixture(scope="module")
def export(tmp_path_factory):
    root = tmp_path_factory.mktemp("sft")
    dataset = AwkwardWords(root, episodes=1, labels=LABELS)
    layout = CameraLayout(camera_keys=("wrist", "scene"), view_width=96, view_height=48)
    context = SftContext(stride=STRIDE, window=3, capacity=1, horizon=0)
    out = write_all(SftWriter(dataset, root / "out", layout, stored_keyframes, context))
    return dataset, out, json.loads((out / "train.json").read_text(encoding="ascii"))


def test_a_tuned_model_meets_the_prompt_and_pictures_that_it_was_trained_on(export, tmp_path):
    dataset, out, records = export
    records = records[::STRIDE]
    answers = [completion(record["conversations"][-1]["value"]) for record in records]
    with mock_endpoint(*answers) as (url, requests):
        settings = yaml.safe_load((out / "planner.yaml").read_text()) | {"endpoint": url}
        (tmp_path / "planner.yaml").write_text(yaml.safe_dump(settings))
        loop = Agent(planner=tmp_path / "planner.yaml", planner_hz=20 / STRIDE)
        for scene, wrist in zip(*(dataset.frames(0, one) for one in dataset.cameras), strict=True):
            images = {"observation/image": scene, "observation/wrist_image": wrist}
            loop.plan({"prompt": dataset.episode(0).instruction, **images})

    assert any(record["metadata"]["memory_indices"] for record in records)
    for record, request in zip(records, requests, strict=True):
        [sent] = request.body["messages"]
        *prompt, (role, _) = as_qwen_reads(record)
        assert prompt == [(sent["role"], [part.get("text") for part in sent["content"]])]
        assert role == "assistant"
        urls = [part["image_url"]["url"] for part in sent["content"] if "image_url" in part]
        for url, name in zip(urls, record["image"], strict=True):
            shown = np.asarray(Image.open(io.BytesIO(base64.b64decode(url.split(",")[1]))), float)
            assert np.abs(shown - Image.open(out / name)).mean() < 2  # neighbours differ by 4.5


def test_it_is_also_the_prompt_of_a_model_that_is_given_no_settings(export):
    _, out, _ = export
    written = yaml.safe_load((out / "planner.yaml").read_text())["prompt"]
    assert written == VlmSettings().prompt.model_dump()


def test_a_target_holds_the_label_itself_and_not_its_escapes(export):
    targets = [record["conversations"][-1]["value"] for record in export[2]]
    assert (LABELS[0] in targets[0], LABELS[1] in targets[-1]) == (True, True)
