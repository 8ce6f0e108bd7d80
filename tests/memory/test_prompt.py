import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from robomem.core.planning import Context, Reply
from robomem.memory.prompt import PromptTemplate, parse_reply


@pytest.mark.parametrize(
    ("text", "reply"),
    [
        ('{"current_subtask": "pour", "keyframe_positions": [1, 8]}', Reply("pour", [1, 8])),
        (
            '{"current_primitive": " pour ", "keyframe_positions": ["3", 4.0]}',
            Reply("pour", [3, 4]),
        ),
        ('Sure {!}\n```json\n{"current_subtask": "pour"}\n```', Reply("pour", [])),
        ('<think>{"current_subtask": "no"}</think>{"current_subtask": "yes"}', Reply("yes", [])),
        ('{"current_subtask": "pour", "keyframe_positions": [1', None),
        ('{"current_subtask": "pour", "keyframe_positions": [true]}', None),
        ('{"current_subtask": "pour", "keyframe_positions": 3}', None),
        ('{"current_subtask": ""}', None),
        ('{"current_subtask": ["pour"]}', None),
        ("pour", None),
        pytest.param('{"a":' * 100_000, None, id="deep"),
    ],
)
def test_replies_as_models_write_them(text, reply):
    assert parse_reply(text) == reply


def test_a_subtask_must_be_on_the_list_but_for_case_and_spacing():
    assert parse_reply('{"current_subtask": "Pick  Jam"}', ["pick jam"]).subtask == "pick jam"
    assert parse_reply('{"current_subtask": "pick ham"}', ["pick jam"]) is None


@settings(derandomize=True, max_examples=50, database=None)
@given(st.text().map(str.strip).filter(bool), st.lists(st.integers(1, 32)))
def test_what_training_writes_is_read_back(subtask, positions):
    assert parse_reply(PromptTemplate().reply(subtask, positions)) == Reply(subtask, positions)


def test_a_template_decides_every_word():
    template = PromptTemplate(
        system="", goal="Do {instruction} {x}", keyframes="", window="Now", separator="|"
    )
    (message,) = template.messages("{subtasks}", Context([[1, 2]], [[3, 4]]))
    assert "".join(map(str, message.parts)) == "Do {subtasks} {x}|1|2|Now|3|4"
    with pytest.raises(ValueError, match=r"goal must hold \{instruction\}"):
        PromptTemplate(goal="Do {task}")
