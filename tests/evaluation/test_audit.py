from dataclasses import replace

import numpy as np
import pytest

from robomem.api.audit import audit
from robomem.cli.main import main
from robomem.evaluation.audit.leaks import held_out_hits
from robomem.evaluation.audit.probe import probe_task
from robomem.sim.simulation import Simulation
from robomem.tasks.env import TaskEnv


def noise_pairs(pixel_mark=0, state_mark=0.0):
    rng = np.random.default_rng(0)

    def observation(label):
        images = rng.integers(0, 100, (2, 16, 16, 3)).astype(np.uint8)
        images[0, :5, :5] += np.uint8(pixel_mark * label)
        state = np.r_[rng.normal(size=7), 0.02 + state_mark * label]
        keys = ("observation/image", "observation/wrist_image", "observation/state")
        return dict(zip(keys, (*images, state), strict=True))

    return [(observation(0), observation(1)) for _ in range(40)]


def test_the_classifier_guesses_on_noise_and_finds_small_marks():
    assert 25 <= held_out_hits(noise_pairs()) <= 55
    assert held_out_hits(noise_pairs(pixel_mark=100)) >= 76
    assert held_out_hits(noise_pairs(state_mark=1e-5)) >= 76


def test_a_lamp_that_stays_lit_is_caught(monkeypatch):
    snapshot = Simulation.snapshot

    def with_lamp_stuck(sim):
        lamps = [name == env.episode.hidden["basket"] for name in sim.lamps]
        return np.r_[snapshot(sim)[: -len(lamps)], lamps]

    with TaskEnv("2", cameras=False) as env:
        monkeypatch.setattr(Simulation, "snapshot", with_lamp_stuck)
        probe = probe_task(env, range(50, 54))
    assert probe.twins[0].hits == probe.twins[0].observations
    assert probe.most_hidden_pixels >= 20


@pytest.fixture(scope="module")
def audited(tmp_path_factory):
    out = tmp_path_factory.mktemp("audit")
    return out, audit("25", episodes=8, seed=50, only="checks", workers=2, out=out).tasks[0].checks


def test_a_sound_task_passes_and_the_command_resumes(audited, capsys):
    out, result = audited
    assert result.problems == []
    assert result.cue_accuracy == 1
    arguments = ["--tasks", "25", "--episodes", "8", "--seed", "50", "--out", str(out)]
    assert main(["audit", *arguments, "--only", "checks"]) == 0
    assert "Every check passes." in capsys.readouterr().out
    assert "data:image/jpeg" in (out / "audit.html").read_text()


def test_each_fault_is_named(audited):
    _, result = audited
    twin = result.probe.twins[0]
    faults = {
        "least_cue_pixels": 19,
        "most_hidden_pixels": 1,
        "chance_rate": 0.01,
        "twins": [twin.model_copy(update={"hits": twin.observations})],
    }
    scores = {**result.scores, "blind": result.scores["oracle"], "idle": result.scores["oracle"]}
    faulty = replace(result, scores=scores, probe=result.probe.model_copy(update=faults))
    assert faulty.problems == [
        "blind beats the chance rate",
        "idle earns a stage",
        "a cue covers under 20 pixels",
        "something hidden shows",
        f"one view tells '{twin.subtasks[0]}' from '{twin.subtasks[1]}'",
    ]
