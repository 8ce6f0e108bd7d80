import shutil
import sys
from pathlib import Path

import pytest
from mock_endpoint import completion, mock_endpoint

from robomem.cli.main import main
from robomem.core.errors import InputError
from robomem.generation.decomposition.possible_steps import PossibleSteps
from robomem.generation.decomposition.proposal import Proposal
from robomem.generation.decomposition.proposal_file import write_plan_file
from robomem.tasks.catalog import load_task, select_tasks
from robomem.tasks.definition import Task

EXAMPLE = Path(__file__).parents[2] / "examples" / "breakfast"
TASK = Task.from_file(EXAMPLE / "task.yaml")
PLAN = [
    "pick orange juice",
    "pour orange juice over mug {count}",
    "place orange juice in tray",
    "open {drawer}",
    "pick butter",
    "place butter in {drawer}",
    "close {drawer}",
]
GOOD = "\n".join(PLAN)


@pytest.fixture
def decompose(tmp_path, monkeypatch):
    """Runs the command against scripted replies. Gives its exit code and the requests."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("OPENAI_API_KEY", "made-up-test-key")
    monkeypatch.chdir(tmp_path)

    def run(*replies, task=EXAMPLE / "task.yaml", options=()):
        answers = [completion(reply) if isinstance(reply, str) else reply for reply in replies]
        with mock_endpoint(*answers) as (url, requests):
            arguments = [str(task), "--model", "tiny", "--endpoint", url]
            arguments += [] if "--out" in options else ["--out", "plan.yaml"]
            return main(["decompose", *arguments, *options]), requests

    return run


@pytest.mark.parametrize("task", select_tasks(), ids=lambda task: task.id)
def test_a_built_in_plan_passes_and_survives_the_plan_file(task, tmp_path):
    proposal = Proposal.from_reply(task, "\n".join(task.plan))
    assert proposal.equals_plan_of(task)
    write_plan_file(tmp_path / "plan.yaml", task, proposal, "tiny")
    assert load_task(tmp_path / "plan.yaml") == task


def test_markdown_round_the_steps_is_dropped():
    numbered = [f"{number}. `{step}`." for number, step in enumerate(PLAN, start=1)]
    reply = "\r\n".join(["**Here is the plan:**", "", "```text", *numbered, "```"])
    assert Proposal.from_reply(TASK, reply) == Proposal(tuple(PLAN), None)


@pytest.mark.parametrize(
    ("reply", "problem"),
    [
        ("pick banana", "Unknown item 'banana'. Choose from: orange juice, butter"),
        ("pick butter\nplace butter in {drawer}", "The top drawer is shut"),
        ("pick butter\npick orange juice", "The hand is full"),
        ("open {cupboard}", "Unknown hidden variable 'cupboard'"),
        (GOOD.replace("open {drawer}", "open top drawer"), "The middle drawer is shut"),
        ("pick butter\nplace butter in tray", "Use a variable: {count}, {drawer}"),
        (GOOD + "\nEnjoy your breakfast!", "is not a subtask"),
        ("", "no steps"),
        ("open {drawer}\nclose {drawer}\n" * 500, "at most 60"),
    ],
    ids=lambda text: text[:20],
)
def test_the_checker_says_what_is_wrong(reply, problem):
    assert problem in Proposal.from_reply(TASK, reply).problem


def test_a_legal_plan_need_not_be_the_right_one():
    task = TASK.model_copy(update={"plan": PLAN})
    reworded = Proposal.from_reply(task, GOOD.replace("place butter in", "Place the butter into"))
    half_done = Proposal.from_reply(task, "\n".join(PLAN[3:]))
    assert reworded.equals_plan_of(task)
    assert half_done.passes
    assert not half_done.equals_plan_of(task)


def test_the_objection_goes_back_to_the_model(decompose):
    code, (first, second) = decompose("pick banana", GOOD)
    assert code == 0
    assert load_task(Path("plan.yaml")) == TASK.model_copy(update={"plan": PLAN})
    picture, text = first.body["messages"][-1]["content"]
    assert picture["image_url"]["url"].startswith("data:image/png;base64,")
    assert TASK.instructions[0] in text["text"]
    assert "{count} can be once or twice or three times" in text["text"]
    *opening, answer, objection = second.body["messages"]
    assert opening == first.body["messages"]
    assert answer == {"role": "assistant", "content": "pick banana"}
    assert "Unknown item 'banana'" in objection["content"]


def test_a_task_may_have_objects_of_its_own(decompose):
    text = (EXAMPLE / "task.yaml").read_text().replace("orange juice", "oat milk")
    Path("own.yaml").write_text(
        f"{text}objects: {{oat milk: {{shape: carton, size: [0.05, 0.05, 0.12]}}}}"
    )
    assert decompose(GOOD.replace("orange juice", "oat milk"), task="own.yaml")[0] == 0
    following = PossibleSteps(load_task(Path("plan.yaml")), 12)(["pick oat milk"])
    assert "pour oat milk over mug {count}" in following.lines


def test_a_failed_plan_is_left_as_comments_to_correct(decompose):
    code, requests = decompose(GOOD.replace("tray", "bin"), options=["--rounds", "2"])
    assert (code, len(requests)) == (1, 2)
    file = Path("plan.yaml")
    assert "Unknown place 'bin'" in " ".join(file.read_text().replace("#", "").split())
    with pytest.raises(InputError, match="no plan"):
        load_task(file)
    file.write_text(file.read_text().replace("  # -", "  -").replace("in bin", "in tray"))
    assert load_task(file).plan == PLAN


def test_a_reply_stays_text(decompose, capsys):
    reply = "a\x1b[2J\u2028id: other\rmax_steps: 1\x85!!tag [\x00\ud800 made-up-test-key"
    assert decompose(reply)[0] == 1
    assert Task.from_file(Path("plan.yaml")) == TASK
    for text in (capsys.readouterr().out, Path("plan.yaml").read_text()):
        assert text.replace("\n", "").isprintable()
        assert "made-up-test-key" not in text


def test_a_built_in_task_is_renamed_and_its_plan_is_not_shown(decompose, capsys):
    [task] = select_tasks(names=["18"])
    code, [request] = decompose("\n".join(task.plan), task="18")
    assert code == 0
    assert "equals the task's own plan" in capsys.readouterr().out
    assert task.plan[1] not in str(request.body)
    written = load_task(Path("plan.yaml"))
    assert (written.id, written.suite, written.plan) == ("18-proposed", "custom", task.plan)


def test_a_failing_endpoint_loses_no_earlier_proposal(decompose, capsys):
    assert decompose("pick banana", (400, {}, "context too long"))[0] == 2
    assert "context too long" in capsys.readouterr().err
    assert "# - pick banana" in Path("plan.yaml").read_text()


def test_request_fields_replace_the_defaults(decompose):
    _, [request] = decompose(GOOD, options=["--request-fields", '{"seed": 1}'])
    assert request.body.keys() == {"seed", "model", "messages", "stream"}


def test_an_existing_file_is_never_overwritten(decompose, capsys):
    shutil.copy(EXAMPLE / "task.yaml", "plan.yaml")
    assert decompose(GOOD, task="plan.yaml") == (2, [])
    assert "already exists" in capsys.readouterr().err
    with pytest.raises(InputError, match="File exists"):
        write_plan_file(Path("plan.yaml"), TASK, Proposal(tuple(PLAN), None), "tiny")
    assert Path("plan.yaml").read_bytes() == (EXAMPLE / "task.yaml").read_bytes()


@pytest.mark.parametrize(
    ("task", "options", "message"),
    [
        ("99", [], "Unknown task '99'"),
        ("absent.yaml", [], "Cannot read absent.yaml"),
        ("6", ["--rounds", "0"], "1 to 20"),
        ("6", ["--max-tokens", "0"], "at least 1"),
        ("6", ["--request-fields", "[]"], "JSON object"),
        ("6", ["--device", "cuda"], "--device has no effect with --endpoint"),
        ("6", ["--max-tokens", "9", "--request-fields", "{}"], "--max-tokens has no effect"),
        ("scoops", ["--suite", "memer"], "takes its plan from a script"),
        ("6", ["--max-steps", "9"], "--max-steps has no effect"),
        ("6", ["--out", "plan.txt"], "must end in .yaml"),
    ],
)
def test_bad_input_is_refused_before_any_request(decompose, capsys, task, options, message):
    assert decompose(GOOD, task=task, options=options) == (2, [])
    assert message in capsys.readouterr().err


def test_a_missing_extra_is_named(monkeypatch, tmp_path, capsys):
    monkeypatch.setitem(sys.modules, "torch", None)
    assert main(["decompose", "6", "--model", "tiny", "--out", str(tmp_path / "plan.yaml")]) == 2
    assert 'pip install ".[vlm]"' in capsys.readouterr().err


def test_the_corrected_example_gives_a_demonstration(tmp_path):
    corrected = EXAMPLE / "corrected.yaml"
    assert load_task(corrected) == TASK.model_copy(update={"plan": PLAN})
    options = ["--episodes", "1", "--max-attempts", "1", "--workers", "1", "--out", str(tmp_path)]
    assert main(["generate", "--tasks", str(corrected), *options]) == 0
