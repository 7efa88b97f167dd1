import numpy as np
import pytest
from plain import gold_actions
from toys import aligned, toy_model, tree

from synsurp.corpora.stimuli import read_stimuli
from synsurp.scoring.trained import Scored
from synsurp.search.constraints import Constraint, brackets_after, force_garden_path, word_of_piece
from synsurp.search.derivations import Derivations
from synsurp.search.sentences import search_sentences
from synsurp.search.settings import Beam, Caps
from synsurp.syntax.transitions import SHIFT, replay

LABELS = ("NP", "S", "SBAR", "VP")
SYSTEMS = ["rnng", "rnng-lc"]
# Construction, verb, whether the parse has the correct beams, and the parse. Every word but
# "the" takes several pieces, and "stayed" disambiguates.
PARSES = [
    ("MVRR", 2, True, "(S (NP (NP the girl) (VP fed (NP the lamb))) (VP stayed calm))"),
    ("MVRR", 2, True, "(S (NP the girl fed) (NP the lamb) (VP stayed calm))"),
    ("MVRR", 2, False, "(S (NP the girl) (VP fed (NP the lamb) (VP stayed calm)))"),
    ("MVRR", 2, False, "(S (NP the girl) (VP fed (NP (NP the lamb) (VP stayed calm))))"),
    ("NPS", 2, True, "(S (NP the girl) (VP found (SBAR (S (NP the lamb) (VP stayed calm)))))"),
    ("NPS", 2, True, "(S (NP the girl) (VP found (S (NP the lamb) (VP stayed calm))))"),
    ("NPS", 2, False, "(S (NP the girl) (VP found (NP the lamb) (S (VP stayed calm))))"),
    ("NPS", 2, False, "(S (S (NP the girl) (VP found)) (S (NP the lamb) (VP stayed calm)))"),
    ("NPZ", 3, True, "(S (SBAR when (S (NP the girl) (VP left))) (NP the lamb) (VP stayed calm))"),
    ("NPZ", 3, False, "(S (SBAR when (S (NP the girl) (VP left (NP the lamb)))) (VP stayed calm))"),
    ("NPZ", 3, False, "(S (SBAR when (S (NP the girl) (VP left)) (NP the lamb)) (VP stayed calm))"),
]


def is_dropped(model, parse, constraint):
    """Follow the parse's actions for as long as the constraint holds."""
    (sentence,) = aligned(model, " ".join(parse.words()))
    derivations, row, position = Derivations(model.architecture), np.array([0]), 0
    for action, _, continues in gold_actions(model, parse):
        if position >= sentence.word_ends[constraint.through_word]:
            return False
        state = derivations.after(row, np.array([action]), position, np.array([continues]))
        if constraint.forbids(
            brackets_after(derivations, state, position, word_of_piece(sentence), LABELS)
        ):
            return True
        row, position = derivations.append(state), position + (action == SHIFT)


@pytest.mark.parametrize("name", SYSTEMS)
@pytest.mark.parametrize(("construction", "verb", "correct", "text"), PARSES)
def test_each_predicate_drops_just_the_correct_reading(name, construction, verb, correct, text):
    constraint = force_garden_path(construction, verb, verb + 3)
    assert is_dropped(toy_model(name, labels=LABELS), tree(text), constraint) == correct


@pytest.mark.parametrize("name", SYSTEMS)
def test_a_constrained_search_keeps_the_other_parses_with_their_scores(name):
    model = toy_model(name, labels=("NP", "S"))
    (sentence,) = aligned(model, "a dog ran")
    beam = Beam.of(20_000, caps=Caps(open_brackets=2, opened_in_a_row=2, stacked_unaries=1))
    free, forced = (
        search_sentences(model, [sentence], beam, 20_000, [constraint])[0]
        for constraint in (None, force_garden_path("MVRR", verb=1, disambiguating=2))
    )

    def noun_phrase_holds_the_verb(parse):
        text = replay(parse.actions, model.architecture.system, ("NP", "S"), ["a", "dog", "ran"])[0]
        closed = tree(f"(TOP {text}" + ")" * (1 + text.count("(") - text.count(")")))
        return any(label == "NP" and start <= 1 < end for label, start, end in closed.spans())

    allowed = [parse for parse in free.parses[2] if not noun_phrase_holds_the_verb(parse)]
    assert 0 < len(allowed) < len(free.parses[2])
    assert sorted(p.actions for p in forced.parses[2]) == sorted(p.actions for p in allowed)
    expected = np.logaddexp.reduce([parse.log_prob for parse in allowed])
    assert forced.log_prefix[2] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("name", SYSTEMS)
def test_an_emptied_beam_is_flagged_and_spares_its_neighbours(name):
    nothing = Constraint(lambda brackets: (brackets.last_word >= 1).any(1), through_word=1)
    model, stimuli = toy_model(name), read_stimuli(["a dog ran", "a dog ran"])
    scored = Scored.of(model, stimuli, Beam.of(1), constraints=[nothing, None])
    table, free = scored.word_table(), Scored.of(model, stimuli, Beam.of(1)).word_table()
    assert table["beam_emptied"].tolist() == [False, True, True, False, False, False]
    assert table["surprisal_bits"].isna().equals(table["beam_emptied"])
    np.testing.assert_allclose(table["surprisal_bits"][3:], free["surprisal_bits"][3:], atol=1e-4)
