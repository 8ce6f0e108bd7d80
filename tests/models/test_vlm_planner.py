"""Cached inference, against transformers' own forward pass and `generate` on raw pixels."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from tiny_vlms import CONTEXT

from robomem.core.errors import InputError
from robomem.core.planning import Context
from robomem.memory.prompt import PromptTemplate
from robomem.memory.settings import MemorySettings
from robomem.models.vlm.cached_decoder import CachedDecoder
from robomem.models.vlm.chat import LocalVlm, load_weights
from robomem.models.vlm.planner import VlmPlanner
from robomem.models.vlm.settings import Views, VlmSettings

GOAL = "Pour twice."
# Keyframes and window. Keyframes are added, kept, shifted and dropped, and a context repeats.
CALLS = [
    ([], [0]),
    ([], [0, 1, 2]),
    ([1], [2, 3, 4]),
    ([1, 3], [4, 5, 6]),
    ([1, 3], [4, 5, 6]),
    ([2, 3], [5, 6, 6]),
    ([3], [6, 7]),
]


def settings(stacked=True, **changes):
    fields = {
        "views": Views(width=84, height=56, stacked=stacked),
        "memory": MemorySettings(strategy="keyframes", window=3, capacity=2),
        "prompt": PromptTemplate(system="Plan."),
        "max_tokens": 12,
    }
    return VlmSettings(**fields | changes)


def contexts(planner, chosen):
    """Each call's context as features, and as pixels."""
    random = np.random.default_rng(0)
    moments = [
        {camera: random.integers(0, 256, (8, 8, 3), np.uint8) for camera in chosen.cameras}
        for _ in range(8)
    ]
    forms = [list(map(form, moments)) for form in (planner.encode, chosen.views.pictures)]
    for call in CALLS:
        yield [Context(*([form[at] for at in part] for part in call)) for form in forms]


@pytest.mark.parametrize("stacked", [True, False])
def test_cached_logits_are_those_of_a_plain_forward_pass(folder, stacked, monkeypatch):
    chosen = settings(stacked)
    planner, plain = VlmPlanner(folder, chosen), load_weights(folder, "float32")
    decoder, seen = CachedDecoder(planner.backbone), []

    def choose(logits, options):
        seen.append(logits)
        return int(logits[10:].argmax()) + 10  # never a special token

    monkeypatch.setattr(decoder, "_best", choose)
    for features, pixels in contexts(planner, chosen):
        seen.clear()
        prompt = planner.backbone.prompt(chosen, GOAL, features)
        reply = torch.tensor([decoder.decode(prompt, 6)[:-1]])
        inputs = planner.backbone.inputs.encode(chosen.prompt.messages(GOAL, pixels))
        tails = {"input_ids": reply, "attention_mask": reply > 0, "mm_token_type_ids": 0 * reply}
        for name in tails.keys() & inputs.keys():
            inputs[name] = torch.cat([inputs[name], tails[name]], 1)
        with torch.no_grad():
            expected = plain(**inputs).logits[0, -6:]
        torch.testing.assert_close(torch.stack(seen), expected, atol=2e-3, rtol=0)


def test_replies_are_those_of_generate(folder):
    chosen = settings()
    planner, plain = VlmPlanner(folder, chosen), LocalVlm(folder, max_tokens=chosen.max_tokens)
    replies = []
    for features, pixels in contexts(planner, chosen):
        replies.append(planner.reply(GOAL, features))
        assert replies[-1] == plain.reply(chosen.prompt.messages(GOAL, pixels))
    assert len(set(replies)) > 2


def test_a_repeated_reply_costs_one_pass_over_the_reply_alone(folder):
    chosen = settings()
    planner, lengths = VlmPlanner(folder, chosen), []
    features, _ = list(contexts(planner, chosen))[3]
    first = planner.reply(GOAL, features)
    planner.backbone.model.get_input_embeddings().register_forward_pre_hook(
        lambda _, arguments: lengths.append(arguments[0].numel())
    )
    assert planner.reply(GOAL, features) == first
    assert sum(lengths) <= chosen.max_tokens + 1


def test_even_random_weights_keep_to_a_list_of_subtasks(folder):
    subtasks = ("pour", "pour again", 'pick the "café" cup')
    chosen = settings(subtasks=subtasks, max_tokens=128)
    planner = VlmPlanner(folder, chosen)
    for features, _ in contexts(planner, chosen):
        reply = json.loads(planner.reply(GOAL, features))
        assert reply["current_subtask"] in subtasks
        assert len(reply["keyframe_positions"]) <= 3


@pytest.mark.parametrize("terse", [False, True])
def test_constrained_replies_are_those_of_generate(folder, terse):
    chosen = settings(subtasks=("pour", "pour again", "pick"), terse=terse, max_tokens=128)
    if terse and "qwen" in folder:
        with pytest.raises(InputError, match="cannot be terse"):
            VlmPlanner(folder, chosen)
        return
    planner, plain = VlmPlanner(folder, chosen), load_weights(folder, "float32")
    inputs, replies = planner.backbone.inputs, []
    for features, pixels in contexts(planner, chosen):
        ids = torch.tensor([planner.backbone.prompt(chosen, GOAL, features).ids])
        tensors = inputs.encode(chosen.prompt.messages(GOAL, pixels))
        tensors |= {"input_ids": ids, "attention_mask": torch.ones_like(ids)}
        if "mm_token_type_ids" in tensors:
            tensors["mm_token_type_ids"] = (ids == planner.backbone.image_token).int()

        def allowed(_, tokens, start=ids.shape[1]):
            options = planner.grammar.options(tokens[start:].tolist())
            return options or [plain.generation_config.eos_token_id]

        tokens = plain.generate(**tensors, max_new_tokens=128, prefix_allowed_tokens_fn=allowed)
        replies.append(planner.plan(GOAL, features))
        assert planner.grammar.tokens(replies[-1]) == tokens[0, ids.shape[1] : -1].tolist()
    assert len(set(map(repr, replies))) > 1


def test_a_memory_too_long_for_the_model_is_refused_before_the_weights_load(folder, tmp_path):
    shutil.copytree(folder, tmp_path / "bare", ignore=shutil.ignore_patterns("*.safetensors"))
    memory = MemorySettings(strategy="long", window=300)
    with pytest.raises(InputError, match=f"context of {CONTEXT}. Lower the memory"):
        VlmPlanner(str(tmp_path / "bare"), settings(memory=memory))


def test_weights_that_do_not_fit_the_config_are_refused(folder, tmp_path):
    file = Path(shutil.copytree(folder, tmp_path / "deeper")) / "config.json"
    config = json.loads(file.read_text())
    config["text_config"]["num_hidden_layers"] += 1
    config["text_config"].pop("layer_types", None)
    file.write_text(json.dumps(config))
    with pytest.raises(InputError, match="tensors are missing"):
        VlmPlanner(str(file.parent), settings())


def test_a_model_cut_to_its_first_layer_gives_that_layers_output(folder):
    chosen = settings(language_layers=1)
    planner, plain = VlmPlanner(folder, chosen), load_weights(folder, "float32")
    *_, (features, pixels) = contexts(planner, chosen)
    backbone, outputs = planner.backbone, []
    decoder = plain.get_decoder()
    decoder.layers[1].register_forward_pre_hook(lambda _, given: outputs.append(given[0]))
    prompt = backbone.prompt(chosen, GOAL, features)
    with torch.no_grad():
        plain(**backbone.inputs.encode(chosen.prompt.messages(GOAL, pixels)))
        positions = backbone.positions(prompt, len(prompt.ids))
        hidden = backbone.hidden_states([backbone.tokens(prompt)], positions)
        torch.testing.assert_close(hidden, decoder.norm(outputs[0]), atol=1e-4, rtol=1e-4)
    with pytest.raises(InputError, match="language_layers must be at most 2"):
        VlmPlanner(folder, settings(language_layers=3))
