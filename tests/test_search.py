import random

import numpy as np
import plain
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from toys import SHAPES, SYNTACTIC, WORDS, aligned, layout_of, toy_model, tree

from synsurp.models.storage import load_model
from synsurp.search.beam import BeamSearch
from synsurp.search.sentences import search_sentences
from synsurp.search.settings import Beam, Caps
from synsurp.syntax.transitions import replay
from synsurp.text.alignment import Aligned


def assert_same_beams(model, sentences, beam, starts=None):
    with torch.inference_mode():
        search = BeamSearch(model, beam, sentences)
        list(search.steps())
    history = list(search.word_beams())
    for number, sentence in enumerate(sentences):
        slow = plain.beam_search(model, sentence, beam, starts and starts[number])
        for kept, expected in zip(history, slow, strict=False):
            real = kept.score[number] > -torch.inf
            scores = kept.score[number][real].tolist()
            assert scores == pytest.approx([score for score, _ in expected], abs=2e-4)
            found = search.derivations.actions(kept.row[number][real])
            assert sorted(found) == sorted(actions for _, actions in expected)


@pytest.mark.parametrize(
    ("marker", "legal"), [("end", "prefix"), ("start", "prefix"), ("start", "published")]
)
@pytest.mark.parametrize("name", SYNTACTIC)
def test_fast_search_equals_plain_search(name, marker, legal):
    model = toy_model(name, marker, legal=legal)
    beam = Beam(word_beam=3, action_beam=7, fast_track=1, caps=Caps(opened_in_a_row=4))
    assert_same_beams(model, aligned(model, "dogs saw the cat.", "ox", "a bird sang"), beam)


@pytest.mark.parametrize("name", ["cag", "rnng-lc"])
def test_bounds_on_shifts_change_nothing_for_a_trained_model(name):
    model = load_model(name)  # with enough pieces for the two bounds to differ
    assert_same_beams(model, aligned(model, "The quokka slept.", "A man left"), Beam.of(3, 12))


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(
    name=st.sampled_from(SYNTACTIC),
    widths=st.tuples(st.integers(1, 6), st.integers(1, 9), st.integers(1, 3)),
    caps=st.tuples(st.integers(1, 5), st.integers(1, 3), st.integers(1, 2)),
    words=st.lists(st.sampled_from(WORDS), min_size=1, max_size=4),
    seed=st.integers(0, 99),
)
def test_any_beam_equals_plain_search_and_ends_with_a_parse(name, widths, caps, words, seed):
    model = toy_model(name, seed=seed)
    beam = Beam.of(*widths, caps=dict(zip(Caps.model_fields, caps, strict=True)))
    sentences = aligned(model, " ".join(words))
    assert_same_beams(model, sentences, beam)
    assert np.isfinite(search_sentences(model, sentences, beam)[0].log_prefix).all()


@pytest.mark.parametrize("name", SYNTACTIC)
def test_unbounded_beam_equals_enumeration(name):
    model = toy_model(name, labels=("NP", "S"))
    caps = Caps(open_brackets=2, opened_in_a_row=2, stacked_unaries=1)
    (sentence,) = aligned(model, "dogs ran")
    expected = plain.enumerate_prefixes(model, sentence, caps)
    (beams,) = search_sentences(model, [sentence], Beam.of(5000, caps=caps))
    at = [end - 1 for end in sentence.word_ends] + [-1]
    assert beams.log_prefix == pytest.approx(np.take(expected, at), abs=1e-4)


@pytest.mark.parametrize("name", SYNTACTIC)
def test_search_scores_a_parse_as_training_does(name):
    model = toy_model(name)
    (sentence,) = aligned(model, "the old dogs saw a bird , the cats ran .")
    for parse in search_sentences(model, [sentence], Beam(), parses=5)[0].parses[-1]:
        system, labels = model.architecture.system, model.vocabulary.labels
        found = tree(replay(parse.actions, system, labels, sentence.token_ending_at).brackets)
        trained = model.log_probs(layout_of(model, [found])).sum().item()
        assert parse.log_prob == pytest.approx(trained, abs=1e-3)


@pytest.mark.parametrize("marker", ["end", "start"])
@pytest.mark.parametrize("name", SHAPES)
def test_surprisal_depends_on_neither_later_words_nor_neighbours(name, marker):
    model, beam = toy_model(name, marker), Beam.of(4, 20)
    long = " ".join(random.Random(0).choices(WORDS, k=30))
    texts = ["the dog", long, "the dog ran", "the dog saw ox"]
    together = search_sentences(model, aligned(model, *texts), beam)
    reversed_ = search_sentences(model, aligned(model, *texts[::-1]), beam)[::-1]
    for text, one, other in zip(texts, together, reversed_, strict=True):
        (alone,) = search_sentences(model, aligned(model, text), beam)
        assert one.log_prefix == pytest.approx(alone.log_prefix, abs=1e-3)
        assert other.log_prefix == pytest.approx(alone.log_prefix, abs=1e-3)
    for longer in together[2:]:
        assert longer.log_prefix[:2] == pytest.approx(together[0].log_prefix[:2], abs=1e-4)


@pytest.mark.parametrize("marker", ["end", "start"])
@pytest.mark.parametrize("name", SHAPES)
def test_next_piece_probabilities_sum_to_at_most_one(name, marker):
    model = toy_model(name, marker)
    pieces = model.vocabulary.pieces
    (prefix,) = aligned(model, "the dog")
    continuations = []
    for piece in range(len(pieces)):
        joins = marker == "start" and not pieces.tokenizer.id_to_token(piece).startswith("Ġ")
        tokens = ["the", None if joins else "dog", "next"]
        continuations.append(Aligned([*prefix.pieces, piece], tokens, [2, 3]))
    with np.errstate(invalid="ignore"):
        searched = search_sentences(model, continuations, Beam.of(5, 30))
    total = sum(np.exp(each.log_prefix[1] - each.log_prefix[0]) for each in searched)
    assert 0.02 < total <= 1 + 1e-5


@pytest.mark.parametrize(("marker", "legal"), [("end", "prefix"), ("start", "published")])
@pytest.mark.parametrize("name", SYNTACTIC)
def test_a_shared_beginning_is_searched_once_with_the_same_result(name, marker, legal):
    model, beam = toy_model(name, marker, legal=legal), Beam.of(3, 7)
    sentences = aligned(model, "the dog", "the dogs ran", "the dog ran", "a dog", "the dog")
    assert_same_beams(model, sentences, beam)

    def derivations(batch):
        with torch.inference_mode():
            search = BeamSearch(model, beam, batch)
            list(search.steps())
        return search.derivations.size

    assert derivations(sentences[:1] * 3) == derivations(sentences[:1])
