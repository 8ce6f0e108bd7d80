"""In a YAML file, a comma or a # never cuts a text short in silence."""

import pytest
import yaml

from robomem.core.errors import InputError
from robomem.core.files import read_yaml


def read(tmp_path, text, **options):
    (tmp_path / "mine.yaml").write_bytes(text.encode())
    return read_yaml(tmp_path / "mine.yaml", **options)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("instructions: [pick the milk, pour it]", "comma ends the text at 'pick the milk'"),
        ("instructions: [Take it, I mean the milk.]", "comma ends"),
        ("questions: [Take a food, e.g., butter.]", "comma ends"),
        ("paraphrases: {test: [Pour it., then stop.]}", "comma ends"),
        ("trials:\n  - prompts: [add salt, then stir]", "comma ends"),
        ("arguments: {style: slow, and gentle}", "comma ends the text at 'slow'"),
        ("instructions:\n  - Put it on mat #2, please.", "text ends at 'Put it on mat'"),
        ("\ufeffinstructions:\r\n  - Put it on mat # 2.\r\n", "# begins"),
        ("instructions:\n  - Put it on mat\n    #2 and wait.", "# begins"),
        ("title: press the # key", "# begins"),
        ("plan:\n  - place milk on mat #2", "# begins"),
        ("category: #1 priority", "# begins"),
        ("4: Press the # key.", "# begins"),
    ],
)
def test_a_text_that_may_be_cut_is_refused_with_the_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=f"(?s){cause}.*mine.yaml.*line"):
        read(tmp_path, text)


@pytest.mark.parametrize(
    "text",
    [
        "instructions: [Pour it., Tip it!]",
        "instructions: ['Pour it, then stop', \"Use mat #2\"]",
        "instructions:\n  - Pour it, then stop. # the usual words\n  #- Tip it",
        "instructions:\n  - Use mat#2, please\n# a note",
        "title: Milk home  # a note",
        "plan: [pick milk, place milk on mat] #two steps",
        "plan: # a note\n  - pick milk # first",
        "max_steps: 300 #15 seconds",
    ],
)
def test_whole_texts_and_plain_comments_are_read(tmp_path, text):
    assert read(tmp_path, text) == yaml.safe_load(text)


def test_a_sentence_that_plainly_goes_on_after_its_comma_is_given_whole(tmp_path):
    text = "questions: [Fetch it. In a tie,\n  take 1,000 grams, please., Fetch it, now]"
    whole = ["Fetch it. In a tie, take 1,000 grams, please.", "Fetch it, now"]
    assert read(tmp_path, text) == {"questions": whole}


def test_a_file_of_sentences_is_read_as_prose(tmp_path):
    with pytest.raises(InputError, match="# begins"):
        read(tmp_path, "4: press the # key", is_prose=True)
