"""Format 1 is released. These files were written by commit 9bc1ee0, and must never be remade."""

import pandas as pd
import pytest
from conftest import ROOT

import synsurp
from synsurp.models.architectures import ARCHITECTURES
from synsurp.stats.surprisal_files import read_surprisal
from synsurp.tables.writing import read_record

FORMAT_1 = ROOT / "tests/format1"
VALUES = pd.read_csv(FORMAT_1 / "values.csv")


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_a_released_model_gives_its_values(name):
    expected = VALUES[VALUES["model"] == name]
    found = synsurp.score(expected[["sentence_id", "word_index", "word"]], FORMAT_1 / name)
    assert found["surprisal_bits"].tolist() == pytest.approx(
        expected["surprisal_bits"].tolist(), abs=1e-3
    )


def test_a_released_surprisal_file_opens():
    found, expected = read_surprisal(FORMAT_1 / "surprisal.parquet"), VALUES.query("model == 'cag'")
    assert found["word"].tolist() == expected["word"].tolist()
    assert found["surprisal_bits"].tolist() == pytest.approx(expected["surprisal_bits"].tolist())
    assert read_record(FORMAT_1 / "surprisal.parquet")["search"]["word_beam"] == 10
