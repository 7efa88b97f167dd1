"""The likelihood of held-out sentences, against dense matrices in plain R."""

import numpy as np
import pandas as pd
import pytest
from rscript import rscript

import synsurp
from synsurp.stats import lme4
from synsurp.stats.densities import log_densities
from synsurp.stats.lme4 import RandomEffect

PLAIN = """
d <- read.csv("rows.csv"); seen <- subset(d, sentence >= 4)
exact <- lmerControl("bobyqa", check.conv.singular = "ignore")
m <- lmer(response ~ x + RANDOM, seen, REML = FALSE, control = exact)
terms <- VarCorr(m); groups <- names(getME(m, "cnms"))
for (number in 0:3) {
  s <- subset(d, sentence == number)
  V <- diag(sigma(m)^2, nrow(s))
  for (k in seq_along(terms)) {
    level <- s[[groups[k]]]
    X <- model.matrix(~x, s)[, colnames(terms[[k]]), drop = FALSE]
    V <- V + X %*% terms[[k]] %*% t(X) * outer(level, level, "==") * !level %in% seen[[groups[k]]]
  }
  r <- s$response - predict(m, s, allow.new.levels = TRUE)
  cat(format(-(determinant(2 * pi * V)$modulus + sum(r * solve(V, r))) / 2, digits = 12), "")
}
"""
READER, PLACE = RandomEffect("reader"), RandomEffect("place")


def readings(seed, sentences=30, words=6, readers=8):
    """Some types are in one sentence alone and some in many; each item has two sentences."""
    chance = np.random.default_rng(seed)
    place, reader = np.indices((sentences * words, readers)).reshape(2, -1)
    rows = pd.DataFrame({"place": place, "reader": reader, "sentence": place // words})
    rows["item"] = rows["sentence"] // 2
    rows["type"] = chance.zipf(1.4, sentences * words)[place] % 500
    rows["x"] = chance.normal(size=sentences * words)[place]
    effect = {group: chance.normal(size=500)[rows[group]] for group in rows.columns.drop("x")}
    slope = 1 + 0.5 * effect["item"] + 0.3 * chance.normal(size=sentences)[rows["item"]]
    noise = chance.normal(size=len(rows))
    rows["response"] = slope * rows["x"] + sum(effect.values()) - effect["sentence"] + noise
    return rows.sample(frac=0.8, random_state=seed)


@pytest.mark.parametrize(
    ("written", "random"),
    {
        "(1 | reader)": [READER],
        "(1 | reader) + (1 | place) + (1 | type)": [READER, PLACE, RandomEffect("type")],
        "(1 + x | item) + (1 | place)": [RandomEffect("item", True, ("x",)), PLACE],
        "(0 + x | item) + (1 | place) + (1 | item)": [
            RandomEffect("item", False, ("x",)),
            PLACE,
            RandomEffect("item"),
        ],
    }.items(),
)
def test_a_sentences_density_equals_plain_r(tmp_path, written, random):
    rows = readings(0)
    rows.to_csv(tmp_path / "rows.csv")
    seen, unseen = rows.query("sentence >= 4"), rows.query("sentence < 4")
    fit = lme4.fit(seen, "response", ["x"], random)
    ours = log_densities(fit, unseen, unseen["sentence"].to_numpy())
    assert ours == pytest.approx(rscript(PLAIN.replace("RANDOM", written), tmp_path), rel=1e-3)


@pytest.mark.parametrize("random", [[], [PLACE], [PLACE, RandomEffect("sentence", True, ("x",))]])
def test_the_fitted_sentences_under_new_names_have_lme4s_likelihood(random):
    rows = readings(1)
    fit = lme4.fit(rows, "response", ["x"], random)
    renamed = rows.assign(place=rows["place"] + 1000, sentence=rows["sentence"] + 1000)
    densities = log_densities(fit, renamed, rows["sentence"].to_numpy())
    tolerance = 1e-6 if random else 0.01  # lm's sigma is the unbiased one
    assert densities.sum() == pytest.approx(fit.log_likelihood, abs=tolerance)


def test_many_readers_of_a_word_do_not_inflate_the_held_out_gain(tmp_path):
    rows = readings(2, sentences=60, readers=20)
    rows = rows.assign(sentence_id=rows["sentence"], word_index=rows["place"] % 6, word="word")
    rows = rows.assign(time=np.exp(5 + rows["response"] / 10), freq=np.log(rows["type"] + 1))
    rows[["reader", "sentence_id", "word_index", "word", "time", "freq"]].to_csv(tmp_path / "t.csv")
    words = rows.drop_duplicates("place").assign(surprisal_bits=lambda w: w["x"] + 10)
    words[["sentence_id", "word_index", "word", "surprisal_bits"]].to_csv(tmp_path / "s.csv")
    tables = synsurp.compare(tmp_path / "t.csv", {"x": tmp_path / "s.csv"})
    fitted = tables["ppp"].query("subset == 'all'")["delta_loglik_per_token"].item()
    assert 0.7 < tables["heldout"]["delta_loglik_per_token"].item() / fitted < 1.1
