"""Subtasks as templates and names."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from robomem.models.grammar import Grammar, split_words, take_apart

LABELS = ["pick tea", "pick red jam from left box", "pour tea over mug 1st", "wait"]


@pytest.mark.parametrize(
    ("label", "template", "names"),
    [
        ("place tea in top drawer", "place <name> in <name>", ("tea", "top drawer")),
        ("pour milk over mug 2nd", "pour <name> over <name> 2nd", ("milk", "mug")),
        ("Pick up the red cup", "Pick up the <name>", ("red cup",)),
        ("a b to c to d to e f", "a <name> to <name> to <name> to e f", ("b", "c", "d")),
        ("打开抽屉", "打开抽屉", ()),
    ],
)
def test_names_lie_between_the_verb_and_the_prepositions(label, template, names):
    assert take_apart(label) == (template, names)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.sampled_from(["go", "in", "the", "", "2nd", "X", "_"]), min_size=1)))
def test_any_label_is_said_exactly_as_it_was_written(sentences):
    labels = [" ".join(words) for words in sentences] + ["wait"]
    grammar = Grammar.of(labels)
    for label in labels:
        spelling = grammar.spell(label)
        assert grammar.say(spelling) == label
        assert all(phrase in grammar.choices(said) for said, phrase in enumerate(spelling))


def test_it_can_say_new_combinations_and_repeats_but_no_new_names():
    grammar = Grammar.of(LABELS)
    assert grammar.can_say("pour red jam over left box 3rd")
    assert not any(map(grammar.can_say, ["pick mug", "pick bread", "open tea"]))


def test_the_longer_of_two_names_is_the_one_mentioned():
    grammar = Grammar.of(["pick red jam", "pick red", "pick jam"])
    mentions = grammar.mentions(split_words("Red jam, not red, or JAM."))
    assert [grammar.names[one.name] for one in mentions] == ["red jam", "red", "jam"]
