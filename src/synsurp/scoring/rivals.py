"""How the competing analyses of one sentence rise and fall."""

import math

import pandas as pd

from synsurp.scoring.trained import Scored
from synsurp.search.sentences import Parse

MOST_RIVALS = 5


def _same_line(one: Parse, other: Parse) -> bool:
    """Whether one grew from the other."""
    return all(a == b for a, b in zip(one.actions, other.actions, strict=False))


def rival_table(scored: Scored) -> pd.DataFrame:
    """For each analysis that ever led, the share of the beam that agrees with it at each word."""
    (sentence,), (searched,) = scored.sentences, scored.searched
    beams = searched.parses[:-1]
    leaders: list[Parse] = []
    for kept in reversed(beams):
        if not any(_same_line(kept[0], leader) for leader in leaders):
            leaders.append(kept[0])
    rows = [
        (
            scored.tree(sentence, leader).brackets,
            index,
            sum(math.exp(each.log_prob - total) for each in kept if _same_line(each, leader)),
        )
        for leader in leaders
        for index, (kept, total) in enumerate(zip(beams, searched.log_prefix, strict=False))
    ]
    table = pd.DataFrame(rows, columns=["analysis", "word_index", "probability"])
    weight = table.groupby("analysis", sort=False)["probability"].sum()
    shown = [weight.index[0], *weight.iloc[1:].nlargest(MOST_RIVALS - 1).index]
    surprisal = scored.word_table()[["word_index", "word", "surprisal_bits"]]
    return table[table["analysis"].isin(shown)].merge(surprisal, on="word_index")
