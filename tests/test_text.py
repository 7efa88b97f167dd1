from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers.decoders import ByteLevel
from toys import pieces

from synsurp.text.alignment import align
from synsurp.text.pieces import Pieces, PieceSettings
from synsurp.text.tokens import Convention, normalise


@pytest.mark.parametrize(
    ("word", "tokens"),
    {
        "hasn't": "has n't",
        "can’t,": "ca n't ,",
        "cannot": "can not",
        "shouldn't've": "should n't 've",
        "Ford's": "Ford 's",
        "dogs'": "dogs '",
        "“Übergänge”": '" Übergänge "',
        "(1999).": "( 1999 ) .",
        "$1,000.50": "$ 1,000.50",
        "well-known": "well - known",
        "re-read": "re-read",
        "Mr.": "Mr.",
        "U.S.,": "U.S. ,",
        "F.": "F.",
        "I.": "I .",
        "o'clock": "o'clock",
        "yes—no...": "yes -- no ...",
        "and/or": "and / or",
    }.items(),
)
def test_words_split_as_the_treebank_does(word, tokens):
    assert Convention().split(word) == tokens.split()


def test_bllip_keeps_hyphens_whole():
    assert Convention(split_hyphens=False).split("well-known,") == ["well-known", ","]


WORD = st.text(st.characters(exclude_categories=["Cs", "Z", "Cc"]), min_size=1, max_size=8)
VOCABULARIES = [pieces("end"), pieces("start")]


@settings(max_examples=150, derandomize=True, database=None, deadline=None)
@given(st.lists(WORD, min_size=1, max_size=4), st.sampled_from(VOCABULARIES))
def test_any_word_is_spelled_by_its_own_pieces(words, vocabulary):
    (sentence,) = align([words], vocabulary, Convention())
    for word, start, end in zip(words, [0, *sentence.word_ends], sentence.word_ends, strict=False):
        names = [vocabulary.tokenizer.id_to_token(piece) for piece in sentence.pieces[start:end]]
        assert ByteLevel().decode(names).replace(" ", "") == normalise(word)


def test_the_vocabulary_does_not_depend_on_chance():
    counts = Counter({f"{a}{b}{c}": 3 for a in "abcd" for b in "efg" for c in "hij"})
    built = {Pieces.build(PieceSettings(size=275), counts).tokenizer.to_str() for _ in range(3)}
    assert len(built) == 1
