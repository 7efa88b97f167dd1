import math

import numpy as np
import pandas as pd
import pytest
import yaml
from conftest import ROOT
from layouts import write_zuco_mat

from synsurp.contrasts.designs import GARDEN_PATH_EFFECT, suites_of_pairs
from synsurp.contrasts.effects import Scorer, contrast_tables, effects
from synsurp.corpora import sap, zuco
from synsurp.corpora.corpus_settings import ReadingCorpus, ReadySurprisal
from synsurp.corpora.frequency import count_of, read_counts
from synsurp.corpora.garden_paths import read_items
from synsurp.corpora.reading_times import read_mapped, read_ready_surprisal
from synsurp.corpora.words import Stimuli
from synsurp.errors import InputError
from synsurp.stats.comparison import Comparison
from synsurp.stats.predictive_power import rows_to_fit
from synsurp.stats.settings import Analysis


@pytest.mark.parametrize("measure", zuco.MEASURES)
def test_zuco_equals_an_independent_extract(data, check_data, measure):
    words, times = zuco.read_extracts(data / "zuco", measure)
    check = pd.read_parquet(check_data / "zuco.parquet")
    check = check.assign(sentence_id=check["task"] + "-" + check["sent_id"].astype(str))
    check = check.rename(columns={"subject": "reader", "word_id": "word_index"})
    both = times.merge(words).merge(check, on=["reader", "sentence_id", "word_index"])
    assert len(both) == len(times) == len(check) == 160_603
    assert (both["word_x"] == both["word_y"]).mean() > 0.995  # the other text lost its accents
    np.testing.assert_array_equal(both["time"], both[f"{measure}_ms"].astype(float))


def test_the_published_analysis_has_its_rows_on_zuco(data):
    analysis, counts = Analysis(rules="paper"), read_counts([data / "frequency/wikitext2.tsv"])
    rows, _ = rows_to_fit(zuco.read_extracts(data / "zuco", "GD"), counts, {}, analysis)
    assert (len(rows), len(Comparison(rows, analysis, {}).rows)) == (79_709, 79_158)
    assert (rows["sentence_length"] >= rows["sentence_length"].mean()).sum() == 36_814


def test_words_are_found_as_the_frequency_table_spells_them(data):
    counts = read_counts([data / "frequency/wikitext2.tsv"])
    found = [count_of(word, counts) for word in ("didn't", "didn’t", "“dog”", "U.S.,", "Mr.")]
    assert found == [counts[token] for token in ("didn", "didn", "dog", "u.s.", "mr.")]
    assert min(found) > 20


def test_official_zuco_sentences_are_matched_by_their_text(tmp_path):
    sentences = [[(word, 100), ("left.", 100)] for word in ("He", "She", "It", "We")]
    write_zuco_mat(tmp_path, "ZAB", "SR", [sentences[0], sentences[3]])  # with no placeholders
    write_zuco_mat(tmp_path, "ZDN", "SR", sentences)
    _, times = zuco.read_official(tmp_path, "GD")
    assert times.query("reader == 'ZAB'")["order"].tolist() == [0, 0, 3, 3]


def test_a_corpus_without_its_first_words_is_never_shifted(tmp_path):
    (tmp_path / "t.csv").write_text(
        "reader,sentence_id,word_index,word,time\na,1,1,x,9\na,1,2,y,8\n"
    )
    words, _ = read_mapped(ReadingCorpus(path=tmp_path / "t.csv", first_index=0))
    with pytest.raises(InputError, match="the word before 'x' is in no row"):
        Stimuli.of(words, "t.csv")


def test_the_n400_and_natural_stories_are_read_as_the_open_studies_say(data):
    corpora = yaml.safe_load((ROOT / "workflow/studies/open.yaml").read_text())["corpora"]
    n400, stories = (
        read_mapped(ReadingCorpus(**each | {"path": each["path"].replace("$DATA", str(data))}))
        for each in (corpora["n400"], corpora["natural-stories"])
    )
    assert (~n400.times["excluded"] & n400.times["time"].notna()).sum() == 32_033
    assert (len(stories.words), "reader" in stories.times) == (10_256, False)


def test_official_zuco_files(tmp_path):
    first = [("An", 100), ("emp11111ty", None), ("film.1", 150)]
    write_zuco_mat(tmp_path, "ZAB", "SR", [first, None, [("Yes.", 60)]])
    write_zuco_mat(tmp_path, "ZDM", "NR", [[("He", None), ("left.", 75)]])
    words, times = zuco.read_official(tmp_path, "GD")
    assert words["word"].tolist() == ["An", "empty", "film.", "Yes.", "He", "left."]
    assert times["sentence_id"].tolist() == ["SR-0"] * 3 + ["SR-2", "NR-0", "NR-0"]
    np.testing.assert_array_equal(times["time"], [200, np.nan, 300, 120, np.nan, 150])


def test_ucl_by_column_mapping(data):
    ucl = yaml.safe_load((ROOT / "workflow/studies/open-small.yaml").read_text())["corpora"]["ucl"]
    words, times = read_mapped(ReadingCorpus(**ucl | {"path": data / "ucl/eyetracking.tsv"}))
    assert words["sentence_id"].nunique() == 205
    assert (~times["excluded"] & times["time"].notna()).sum() == 32_793


def test_a_repeated_reader_and_word_is_refused(tmp_path):
    (tmp_path / "t.csv").write_text(
        "reader,sentence_id,word_index,word,time\na,1,0,x,9\na,1,0,x,8\n"
    )
    with pytest.raises(InputError, match="row 3: reader 'a' already has a row"):
        read_mapped(ReadingCorpus(path=tmp_path / "t.csv"))


@pytest.mark.parametrize("mark", [0, False, "0"])
def test_an_exclusion_matches_however_its_value_was_saved(tmp_path, mark):
    cells = ["0", "0.0", "FALSE", "1.0", "", "10", "0.5"]
    lines = [f"a,1,{index},x,200,{cell}" for index, cell in enumerate(cells)]
    header = "reader,sentence_id,word_index,word,time,correct"
    (tmp_path / "t.csv").write_text("\n".join([header, *lines]))
    _, times = read_mapped(ReadingCorpus(path=tmp_path / "t.csv", exclude={"correct": [mark]}))
    assert times["excluded"].tolist() == [True] * 3 + [False] * 4


def test_ready_surprisal_recovers_words_that_have_no_row(tmp_path):
    (tmp_path / "t.csv").write_text("sentence_id,word_index,word,s_1,p_1\nx,0,A,1,\nx,2,ran,3,2\n")
    ready = ReadySurprisal(column="s_{seed}", previous="p_{seed}", unit="nats")
    table = read_ready_surprisal(ReadingCorpus(path=tmp_path / "t.csv"), ready, seed=1)
    assert (table["surprisal_bits"] * math.log(2)).tolist() == pytest.approx([1, 2, 3])


def test_sap_fillers(tmp_path):
    (tmp_path / "Fillers.csv").write_text(
        "MD5,Type,item,Sentence,WordPosition,EachWord,RT\n"
        + "".join(
            f"ab12,FILLER1,73, Well%2C dogs bark. ,{n},x,{rt}\n" for n, rt in ((1, 300), (2, 7001))
        )
        + "cd34,FILLER1,73,Well%2C dogs bark.,2,dogs,-5\n"
    )
    words, times = sap.read_fillers(tmp_path / "Fillers.csv")
    assert words["word"].tolist() == ["Well,", "dogs", "bark."]
    assert times["reader"].tolist() == ["0", "0", "1"]
    np.testing.assert_array_equal(times["time"], [300, np.nan, np.nan])


def test_real_npz_times_give_the_raw_means(check_data):
    times = sap.read_garden_path_times(check_data / "sap-npz.csv.xz")
    assert effects(times, GARDEN_PATH_EFFECT, "mean")[0]["estimate"][:3].tolist() == pytest.approx(
        [124.4, 151.3, 63.6], abs=0.05
    )


def test_the_sap_authors_surprisals_give_their_effects(data):
    items = read_items(data / "sap/items/ClassicGP.csv")
    ambiguous = items[items["ambiguous"]]
    assert (len(ambiguous), set(ambiguous["disambiguating"] - ambiguous["verb"])) == (72, {3})
    theirs = pd.read_csv(data / "sap/surprisal/ClassicGP.gpt2.csv")
    theirs = theirs.merge(items, left_on="Sentence", right_on="sentence")
    words = theirs.assign(word_index=theirs["word_pos"], bits=theirs["sum_surprisal"] / math.log(2))
    found, _ = contrast_tables(
        suites_of_pairs(items, ""), {Scorer("theirs"): [words]}, "bits", "bits"
    )
    published = [2.83, 1.48, -0.13, 2.35, 1.15, -0.11, 6.91, 1.46, -0.05]
    assert found.query("region != 'mean'")["estimate"].tolist() == pytest.approx(
        published, abs=0.005
    )


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ("1,NP/S,ambiguous,He saw that it ran far away.,4", "one ambiguous and one unambiguous"),
        ("1,NP/S,unambiguous,He saw that it ran far away.,3", "two disambiguating words"),
        ("1,NP/S,unambiguous,He saw that it ran far.,4", "row 3: .* two after it"),
    ],
)
def test_faulty_items_are_refused(tmp_path, second, message):
    header = "item,construction,ambiguity,sentence,disambiguating_index"
    (tmp_path / "i.csv").write_text(
        f"{header}\n1,NP/S,ambiguous,He saw it ran far away.,3\n{second}\n"
    )
    with pytest.raises(InputError, match=message):
        read_items(tmp_path / "i.csv")
