import dataclasses

import numpy as np

from robomem.evaluation.audit import looks
from robomem.evaluation.audit.looks import Moment, probe_looks, tie_p_value
from robomem.sim.looks.look import Light, Look, Surface
from robomem.tasks.conditions import Conditions
from robomem.tasks.env import TaskEnv


def problems(env, *moment):
    return probe_looks(env, [Moment(*moment)], seeds=[0, 1]).problems(20, 0.001)


def conditions(tmp_path, text, detail="fast"):
    (tmp_path / "look.yaml").write_text(text)
    return Conditions.parse(tmp_path / "look.yaml", detail)


def test_a_fair_split_passes(monkeypatch):
    monkeypatch.setattr(looks, "_TELLING_SEEDS", 24)
    with TaskEnv("4", cameras=False, split="unseen") as env:
        env.reset(seed=0)
        snapshot = env.sim.snapshot()
        assert problems(env, snapshot, ["milk"], ["cream cheese"]) == []
        assert len(problems(env, snapshot, ["cream cheese"], ["milk"])) == 2


def test_a_cue_in_the_dark_is_found(tmp_path):
    dark = conditions(tmp_path, "light: {ambient: 0.03, strength: 0}")
    with TaskEnv("4", cameras=False, split=dark) as env:
        env.reset(seed=0)
        (problem,) = problems(env, env.sim.snapshot(), ["milk"], [])
        assert "a cue changes under 20 pixels" in problem


def test_the_shadow_of_an_item_out_of_frame_is_found(tmp_path):
    for detail, count in (("fast", 0), ("full", 1)):
        low = conditions(tmp_path, "light: {azimuth: -90, elevation: 20}", detail)
        with TaskEnv("10", cameras=False, split=low) as env:
            env.reset(seed=0)
            env.sim.items["wine"].qpos[:2] = (0.1, -0.65)
            assert len(problems(env, env.sim.snapshot(), [], ["wine"])) == count


def test_a_look_that_follows_the_answer_is_found():
    answers = np.random.default_rng(0).integers(3, size=60)
    hidden = [{"drawer": str(answer)} for answer in answers]
    fair = [Conditions.parse("varied").look("4", seed) for seed in range(60)]
    assert tie_p_value(fair, hidden) > 0.01
    tells = [{"light": Light(ambient=0.4 + 0.01 * (n == 2))} for n in answers]
    tells += [{"table": Surface("wood" if n else "tiles", "#808080")} for n in answers]
    for changes in (tells[:60], tells[60:]):
        unfair = [dataclasses.replace(look, **one) for look, one in zip(fair, changes, strict=True)]
        assert tie_p_value(unfair, hidden) < 0.001
    assert tie_p_value([Look()] * 60, hidden) == 1
