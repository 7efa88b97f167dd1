"""The shipped models."""

import pytest

import synsurp
from synsurp.models.folders import SHIPPED

pytestmark = pytest.mark.parametrize("name", ["cag", "rnng", "rnng-lc", "rnng-gpt2"])


@pytest.fixture(autouse=True)
def backbone(request, name):
    if name == "rnng-gpt2":
        request.getfixturevalue("gpt2")


def test_it_is_small_and_parses_plain_english(name):
    assert sum(path.stat().st_size for path in (SHIPPED / name).iterdir()) < (
        10e6 if name == "rnng-gpt2" else 15e6
    )
    (parse,) = synsurp.parse(["The old man opened the door."], name)["parse"]
    assert parse == "(S (NP The old man) (VP opened (NP the door)) .)"


def test_it_prefers_english_word_order(name):
    sentences = ["She put the book on the table.", "She the put on book table the."]
    ordered, scrambled = (
        synsurp.score(sentences, name).groupby("sentence_id")["surprisal_bits"].sum()
    )
    assert scrambled > ordered + 15
