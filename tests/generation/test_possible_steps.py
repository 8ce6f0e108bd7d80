"""Constrained decoding offers each task's own plan, and nothing that the checker rejects."""

import random

import pytest
from generation.test_decompose import EXAMPLE, TASK
from tiny_vlms import FAMILIES, save_tiny_vlm

from robomem.core.chat import Message, NextLines
from robomem.core.errors import InputError
from robomem.generation.decomposition.decompose import Decomposer
from robomem.generation.decomposition.possible_steps import PossibleSteps
from robomem.generation.decomposition.proposal import Proposal
from robomem.models.vlm.chat import LocalVlm
from robomem.models.vlm.line_constraint import LineConstraint
from robomem.tasks.catalog import load_task, select_tasks

ONE_OF_EACH_FORM = select_tasks(names=["1", "4", "5", "8", "11", "12", "19", "21", "22", "25"])


@pytest.mark.parametrize(
    "task", [*ONE_OF_EACH_FORM, load_task(EXAMPLE / "corrected.yaml")], ids=lambda task: task.id
)
def test_the_own_plan_is_offered_and_a_random_one_passes(task):
    possible = PossibleSteps(task, 12)
    for count, step in enumerate(task.plan):
        assert step in possible(task.plan[:count]).lines
    assert possible(task.plan).can_end

    steps, choose = [], random.Random(0).choice
    while True:
        lines, can_end = possible(steps)
        assert Proposal.from_reply(task, "\n".join(steps)).passes == can_end
        if not lines:
            break
        steps.append(choose(lines))
    assert can_end
    assert len(steps) <= 12


def test_the_first_steps_of_a_small_scene():
    doors = ["open bottom drawer", "open middle drawer", "open top drawer", "open {drawer}"]
    assert PossibleSteps(TASK, 12)([]) == ([*doors, "pick orange juice", "pick butter"], False)
    # In two variants of three the top drawer is shut.
    holding = PossibleSteps(TASK, 12)(["open {drawer}", "pick butter"]).lines
    assert [step for step in holding if "drawer" in step] == ["place butter in {drawer}"]


def test_no_step_leads_to_a_dead_end_or_round_a_loop():
    [task] = select_tasks(names=["1"])  # nothing comes back out of a basket
    steps = ["pick cookies", "place cookies in left basket", "pick tomato sauce"]
    placings = [step for step in PossibleSteps(task, 12)(steps).lines if step.startswith("place")]
    assert placings == ["place tomato sauce in {basket}"]
    again = PossibleSteps(TASK, 12)(["open top drawer", "close top drawer"]).lines
    assert "open middle drawer" in again
    assert "open top drawer" not in again


def test_a_task_whose_variables_no_step_can_use_is_refused():
    task = TASK.model_copy(update={"hidden": {"mood": ["calm", "cross"]}, "lamp": None})
    with pytest.raises(InputError, match="must use a hidden variable"):
        PossibleSteps(task.model_copy(update={"instructions": ["Be {mood}."]}), 12)


def test_a_line_may_be_the_start_of_another():
    def options(lines):
        return NextLines([] if lines else ["ab", "abc", "x"], can_end=bool(lines))

    constraint = LineConstraint(options, lambda text: list(text.encode()), " ", end=0)
    allowed = [bytes(constraint.allowed(list(b" abc"[:count]))) for count in range(5)]
    assert allowed == [b" ", b"ax", b"b", b"\0c", b"\0"]
    assert constraint.lines == ("abc",)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_model_writes_only_whole_lines_on_offer(family, tmp_path):
    def options(lines):
        return NextLines([f"{word}{len(lines)}" for word in "ab" if len(lines) < 3], False)

    folder, question = save_tiny_vlm(family, tmp_path), [Message("user", ["?"])]
    whole = LocalVlm(folder).choose_lines(question, options).splitlines()
    assert [line[1:] for line in whole] == ["0", "1", "2"]
    assert LocalVlm(folder, max_tokens=7).choose_lines(question, options).splitlines() == whole[:2]


def test_a_model_with_random_weights_passes_unless_it_writes_freely(tmp_path, monkeypatch):
    monkeypatch.setattr("tiny_vlms.CONTEXT", 4096)
    model = LocalVlm(save_tiny_vlm("smolvlm", tmp_path), max_tokens=64)
    [task] = select_tasks(names=["1"])
    assert next(Decomposer(task, max_steps=2).proposals(model)).passes
    assert not next(Decomposer(task, free_text=True).proposals(model)).passes
