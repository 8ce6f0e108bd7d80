"""Episodes shown under another prompt must never teach a wrong answer."""

import numpy as np

from robomem.training.vlm.labelled_episode import LabelledEpisode
from robomem.training.vlm.twins import Twins, under_prompt_of

FRAMES = 4  # of each subtask


def episode(prompt, plan, decisions=()):
    count, evident = FRAMES * len(plan), np.ones(FRAMES * len(plan), bool)
    evident[[FRAMES * at for at in decisions]] = False
    return LabelledEpisode(
        index=0,
        task="task",
        prompts=(prompt,) * count,
        subtasks=tuple(subtask for subtask in plan for _ in range(FRAMES)),
        is_keyframe=np.zeros(count, bool),
        to_nominate=np.zeros(count, bool),
        is_decisive=~evident,
        is_evident=evident,
        shows=np.zeros((count, 0), bool),
        states=np.zeros((count, 1), np.float32),
        truth=np.zeros((count, 1), np.float32),
    )


def pours(count):
    return episode(f"pour {count}", [*map(str, range(count)), "place"], range(count + 1))


def test_the_same_frames_get_the_other_counts_answer_while_the_arm_rests():
    fewer, more = under_prompt_of(pours(3), pours(1)), under_prompt_of(pours(1), pours(3))
    assert fewer.subtasks == ("0",) * FRAMES + ("place",) * 2
    assert more.subtasks == ("0",) * FRAMES + ("1",) * 2
    assert fewer.subtasks_left.tolist() == [1] * FRAMES + [0] * 2
    assert more.subtasks_left.tolist() == [3] * FRAMES + [2] * 2
    assert set(fewer.prompts) == {"pour 1"}
    assert len(fewer.prompts) == len(fewer.is_keyframe) == len(fewer.shows) == len(fewer)


def test_frames_that_show_their_subtask_are_not_relabelled():
    left, right = episode("left", ["pick", "left"]), episode("right", ["pick", "right"])
    assert under_prompt_of(left, right).subtasks == ("pick",) * FRAMES


def test_only_a_prompt_that_settles_the_plan_is_lent_to_other_episodes():
    def lengths(episodes):
        twins = Twins(episodes, retell=True).draw(episodes[0], 99, np.random.default_rng(0))
        return sorted(map(len, twins))

    counted = [pours(count) for count in (1, 2) for _ in range(3)]
    assert lengths(counted) == [FRAMES + 2] * 3 + [2 * FRAMES] * 3
    assert lengths(counted[2:4]) == [2 * FRAMES]  # too few to tell
    hidden = [episode(words, ["pick", side], [1]) for words in "ab" for side in "LRL"]
    assert lengths(hidden) == [2 * FRAMES] * 3
