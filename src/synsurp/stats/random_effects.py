"""The random effects that an analysis gets without asking for them."""

import pandas as pd

from synsurp.stats.formulas import Formula, RandomTerm, Term, Variable, parse_formula
from synsurp.stats.settings import Analysis

_READER, _PLACE, _SENTENCE = parse_formula(
    "(1 | reader) + (1 | sentence_id:word_index) + (1 | sentence_id:sentence_index)"
).random


def baseline_for(analysis: Analysis, rows: pd.DataFrame) -> Formula:
    """With its random effects written out, the readers' slopes included."""
    fixed, random = analysis.formula
    if "order" not in rows:
        fixed = tuple(term for term in fixed if term != (Variable("order"),))
    if not random:
        random = _estimable([_READER], rows)
        if "random_effects" not in analysis.paper_rules:
            # Places in the text, unless each has one row; then their sentences.
            random += _estimable([_PLACE, _SENTENCE], rows)[:1]
    for group in dict.fromkeys(term.group for term in random if _is_reader(term.group, rows)):
        given = [slope for term in random if term.group == group for slope in term.slopes]
        random += tuple(RandomTerm(group, False, (t,)) for t in analysis.varying if t not in given)
    return Formula(fixed, random)


def type_intercepts(analysis: Analysis, rows: pd.DataFrame) -> tuple[RandomTerm, ...]:
    """Without them, whatever tells word types apart would seem to predict reading.

    Where no type comes twice in the text, the intercepts of places already do their work.
    """
    places = rows.drop_duplicates([variable.name for variable in _PLACE.group])
    return _estimable([RandomTerm((Variable(name),)) for name in analysis.word_types], places)


def _estimable(terms: list[RandomTerm], rows: pd.DataFrame) -> tuple[RandomTerm, ...]:
    def has_levels(names: list[str]) -> bool:
        return set(names) <= set(rows) and 1 < rows.groupby(names).ngroups < len(rows)

    return tuple(term for term in terms if has_levels([each.name for each in term.group]))


def _is_reader(group: Term, rows: pd.DataFrame) -> bool:
    """Under its role's name or the table's own."""
    if "reader" not in rows or len(group) > 1:
        return False
    return bool((pd.factorize(rows[group[0].name])[0] == pd.factorize(rows["reader"])[0]).all())
