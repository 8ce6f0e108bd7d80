"""A cached decision beside plain `generate` on the same model, over one whole recorded episode.

    python benchmarks/vlm_speed.py DATASET PLANNER [--planner-hz 1]

Every call has 8 keyframes and 8 recent frames: memory is filled by playing the episode once before
the clock starts. It then goes on taking the episode's own keyframes, and each new one pushes out
the oldest, which is the worst case for the cache. Both sides decode greedily with no list of
subtasks, and the cached side's time includes encoding each new frame.
"""

import sys
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from statistics import fmean

import tyro
from robomem.policies.planner_sources import describe_planner, load_planner

from robomem.core.chat import Message
from robomem.core.conventions import Image
from robomem.core.planning import Context, Reply
from robomem.data.formats import open_dataset
from robomem.data.keyframes import DEFAULT_PHYSICAL_RULE
from robomem.jobs.progress import track
from robomem.memory.settings import Memory
from robomem.models.vlm.planner import VlmPlanner

_MEMORY = {"strategy": "keyframes", "window": 8, "capacity": 8, "merge_distance": 0}


def plain_reply(planner: VlmPlanner, messages: Sequence[Message[Image]], max_tokens: int) -> str:
    model, inputs = planner.backbone.model, planner.backbone.inputs
    tensors = {name: value.to(model.device) for name, value in inputs.encode(messages).items()}
    options = {"max_new_tokens": max_tokens, "do_sample": False, "repetition_penalty": 1.0}
    tokens = model.generate(**tensors, **options)[0, tensors["input_ids"].shape[1] :]
    return inputs.tokenizer.decode(tokens, skip_special_tokens=True).strip()


def main(
    source: tyro.conf.Positional[Path], policy: tyro.conf.Positional[str], planner_hz: float = 1.0
) -> None:
    settings = describe_planner(policy, _MEMORY).model_copy(update={"subtasks": ()})
    planner = load_planner(policy, settings)
    with closing(open_dataset(source, settings.image_size)) as dataset:
        episode, stride = dataset.episode(0), settings.memory.stride(dataset.fps)
        keyframes = {step // stride for step in DEFAULT_PHYSICAL_RULE(episode, dataset.fps)}
        steps = range(0, len(episode), stride)
        streams = [list(dataset.frames(0, camera, steps)) for camera in settings.cameras]
    moments = [dict(zip(settings.cameras, one, strict=True)) for one in zip(*streams, strict=True)]

    # A capacity would also count the keyframes that the window hides, and so show fewer than 8.
    memory, contexts = Memory[int](settings.memory.model_copy(update={"capacity": None})), []
    for frame in range(2 * len(moments)):
        memory.add(frame)
        if frame >= len(moments) and frame % round(settings.memory.frame_hz / planner_hz) == 0:
            contexts.append(Context(memory.context().keyframes[-8:], memory.context().window))
        is_keyframe = frame % len(moments) in keyframes
        memory.record(Reply("", [len(memory.context().window)] * is_keyframe))
    if any(len(one.keyframes) + len(one.window) != 16 for one in contexts):
        sys.exit(f"{episode.name} has fewer than 8 keyframes.")

    def shown(context: Context[int], frames: dict[int, Sequence]) -> Context:
        return Context(
            [frames[at] for at in context.keyframes], [frames[at] for at in context.window]
        )

    pixels = dict(enumerate(map(settings.views.pictures, 2 * moments)))
    before = [at for at in (*contexts[0].keyframes, *contexts[0].window) if at < len(moments)]
    features = {at: planner.encode(moments[at]) for at in before}
    cached, plain, same = [], [], 0
    for context in track(contexts, "decisions", len(contexts)):
        start = time.perf_counter()
        for frame in set(context.window) - features.keys():
            features[frame] = planner.encode(moments[frame % len(moments)])
        reply = planner.reply(episode.instruction, shown(context, features))
        middle = time.perf_counter()
        messages = settings.prompt.messages(episode.instruction, shown(context, pixels))
        same += reply == plain_reply(planner, messages, settings.max_tokens)
        cached.append(middle - start)
        plain.append(time.perf_counter() - middle)
    print(
        f"{len(contexts)} decisions in {planner.backbone.model.dtype}, {same} with the same reply"
    )
    print(f"generate: {fmean(plain):.2f} s, cached: {fmean(cached):.2f} s")
    print(f"ratio: {sum(plain) / sum(cached):.1f}x")


if __name__ == "__main__":
    tyro.cli(main, description=__doc__)
