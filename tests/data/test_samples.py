import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from data.synthetic import LABELS, assert_same_frames, quadrants

from robomem.core.errors import InputError
from robomem.data import Samples, open_dataset

STORE = Path(__file__).parents[1] / "release/8fc3d4d/store"


class Brightest:
    """Keeps the frames whose top right is brightest, which it can only tell from their pixels."""

    cameras = ("scene",)

    def __init__(self, capacity):
        self.capacity = capacity

    def reset(self):
        self.frames = []

    def add(self, frame):
        self.frames.append(frame)

    def recall(self, prompt):
        old = [frame for frame in self.frames if not frame.in_window]
        old.sort(key=lambda frame: -quadrants(frame.images["scene"])[0, 1, 0])
        return old[: self.capacity]


@pytest.mark.parametrize("format", ["hdf5", "lerobot"])
def test_a_sample_is_its_step_of_any_format(source, format, request):
    samples = Samples(request.getfixturevalue(format), [2, 1], chunk=4, history=3, stride=10)
    sample, episode = samples[30 + 25], source[1]
    assert (len(samples), sample["episode"], sample["step"]) == (57, 1, 25)
    assert (sample["prompt"], sample["subtask"]) == (episode.instruction, LABELS[2])
    np.testing.assert_array_equal(sample["observation/state"], episode.states[25])
    np.testing.assert_array_equal(sample["actions"], episode.actions[[25, 26, 26, 26]])
    assert sample["actions_is_pad"].tolist() == [False, False, True, True]
    assert sample["history/steps"].tolist() == [-1, 5, 15]
    np.testing.assert_array_equal(sample["history/state"][1:], episode.states[[5, 15]])
    assert not sample["history/wrist"][0].any()
    shown = [*sample["history/wrist"][1:], sample["observation/wrist_image"]]
    assert_same_frames(shown, source.frames(1, "wrist", [5, 15, 25]))


def test_the_cache_changes_nothing_and_sparse_samples_miss_no_keyframe(source, tmp_path):
    options = {"history": 2, "stride": 8, "every": 4, "memory": "uniform", "capacity": 1}
    plain, cached = Samples(source, **options), Samples(source, cache=tmp_path, **options)
    np.testing.assert_equal(list(cached), list(plain))
    assert len(list(tmp_path.glob("*.npy"))) == 6
    assert [one["step"] for one in plain if one["is_keyframe"]] == [4, 12] * 3


@pytest.mark.parametrize(
    ("memory", "recalled"),
    [("keyframes", [2, 12]), ("uniform", [0, 12]), (Brightest, [22, 24]), (Brightest(2), [22, 24])],
)
def test_a_memory_recalls_from_before_the_recent_frames(source, memory, recalled):
    source.steps = 9
    options = {"history": 1, "stride": 2} if memory != "keyframes" else {"history": 2, "stride": 1}
    samples = Samples(source, [2], memory=memory, capacity=2, **options)
    steps = samples[29]["history/steps"].tolist()
    assert steps[:3] == [*recalled, 27]
    assert_same_frames(samples[29]["history/scene"], source.frames(2, "scene", steps))
    assert all(one["history/steps"].max() < one["step"] for one in samples)


class Brightness:
    """An encoder whose features are the top right's brightness, and the state's first number."""

    cameras, image_size, feature_size = ("scene",), 16, 2

    def __call__(self, images, states, prompts):
        assert images["scene"].shape[1:] == (16, 16, 3) and len(prompts) == len(states)
        return np.stack([images["scene"][:, 4, 12, 0], states[:, 0]], axis=1)


def test_features_are_the_encoders_and_a_memory_sees_them(source):
    class BrightestFeature(Brightest):
        cameras = ()

        def recall(self, prompt):
            old = [frame for frame in self.frames if not frame.in_window]
            return sorted(old, key=lambda frame: -frame.features[0])[: self.capacity]

    options = {"memory": BrightestFeature, "capacity": 1, "history": 1, "stride": 4, "every": 2}
    sample = Samples(source, [2], encoder=Brightness(), **options)[-1]
    assert sample["history/steps"].tolist() == [20, 24] and "observation/image" not in sample
    expected = [[(10 + 9 * step) % 256, source[2].states[step, 0]] for step in (20, 24, 28)]
    np.testing.assert_array_equal([*sample["history/features"], sample["features"]], expected)


def test_whole_sequences_are_batched_with_padding(source):
    torch = pytest.importorskip("torch")
    options = {"encoder": Brightness(), "cameras": ["wrist"], "sensors": ["force"], "chunk": 2}
    samples = Samples(source, [2, 0], sequences=True, every=4, **options)
    (batch,) = torch.utils.data.DataLoader(samples, 2, collate_fn=Samples.collate)
    assert batch["episode"].tolist() == [2, 0]
    assert batch["is_pad"].tolist() == [[False] * 8, [False] * 6 + [True] * 2]
    assert batch["features"][1, :, 0].tolist() == [10, 46, 82, 118, 154, 190, 0, 0]
    assert batch["subtask"][1] == list(source[0].subtasks[::4])
    np.testing.assert_allclose(batch["seconds"][0], np.arange(8) / 5)
    np.testing.assert_array_equal(batch["actions"][0, 3], source[2].actions[12:14])
    force = batch["observation/force"][0].reshape(-1, 6)
    np.testing.assert_array_equal(force, np.pad(source[2].sensors["force"][:29], ((3, 0), (0, 0))))
    assert_same_frames(
        batch["observation/wrist_image"][0], source.frames(2, "wrist", range(0, 30, 4))
    )


def test_half_a_second_is_by_the_true_clock(source, monkeypatch):
    episode = replace(source[0], times=np.arange(24) / 4)
    monkeypatch.setattr(source, "episode", lambda index: episode)
    sample = Samples(source, [0], history=2)[10]
    assert (sample["history/steps"].tolist(), sample["seconds"]) == ([6, 8], 2.5)


def test_a_memory_is_held_to_its_capacity(source):
    with pytest.raises(InputError, match="recalled 3 frames"):
        Samples(source, memory=Brightest(5), capacity=2, stride=2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"chunk": 0}, "chunk must be"),
        ({"capacity": 4}, "needs a memory"),
        ({"stride": 4}, "needs a history"),
        ({"memory": "novelty"}, "Unknown memory"),
        ({"memory": lambda capacity: []}, "lacks reset"),
        ({"cameras": ["top"]}, "Unknown camera"),
        ({"sensors": ["force"]}, "Unknown sensor"),
        ({"encoder": "predimem"}, "load_encoder"),
        ({"sequences": True, "history": 2}, "whole history"),
        ({"memory": type("Text", (Brightest,), {"recall": lambda *_: "seen"})}, "tokens or text"),
        ({"looks": 2}, "only one look"),
        ({"looks": "fresh", "cache": "cache"}, "cannot be cached"),
        ({"history": 1, "every": 3, "cache": "cache"}, "multiple of every"),
    ],
)
def test_an_option_that_would_do_nothing_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        Samples(STORE, **options)


def test_a_sample_of_a_store_shows_its_frames():
    dataset = open_dataset(STORE, 32)
    sample = Samples(dataset, history=1, stride=100)[-1]
    for camera, key in {"scene": "observation/image", "wrist": "observation/wrist_image"}.items():
        shown = [*sample[f"history/{camera}"], sample[key]]
        np.testing.assert_array_equal(shown, list(dataset.frames(1, camera, [89, 189])))


@pytest.mark.filterwarnings("ignore:.*(paraphrases|fork|worker processes)")
def test_forked_workers_draw_fresh_looks_that_torchs_seed_repeats():
    torch = pytest.importorskip("torch")
    samples = Samples(open_dataset(STORE, 32, split="varied"), looks="fresh", chunk=2, history=1)
    first = samples[20]  # so the parent has drawn before it forks
    loader = torch.utils.data.DataLoader(
        samples, 2, sampler=[20] * 4, num_workers=2, timeout=60, multiprocessing_context="fork"
    )

    def epoch(seed):
        torch.manual_seed(seed)
        batches = list(loader)
        assert batches[0]["actions"].shape == (2, 2, 7)
        assert batches[0]["history/scene"].shape == (2, 1, 32, 32, 3)
        return [image.numpy().tobytes() for one in batches for image in one["observation/image"]]

    images = epoch(0)
    assert len({*images, *epoch(1), first["observation/image"].tobytes()}) == 9
    assert epoch(0) == images
    assert pickle.loads(pickle.dumps(samples))[20]["step"] == 20  # as a spawned worker gets it
