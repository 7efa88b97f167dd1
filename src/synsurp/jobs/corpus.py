from pathlib import Path

from synsurp.corpora import sap, zuco
from synsurp.corpora.corpus_settings import ReadingCorpus
from synsurp.corpora.reading_times import read_mapped
from synsurp.corpora.words import with_sentences
from synsurp.tables.writing import write_table


def run(corpus: ReadingCorpus, note: str, words: Path, times: Path) -> None:
    """Bring a reading-time corpus into the one form that later stages read."""
    match corpus.layout:
        case "table":
            found = read_mapped(corpus)
        case "zuco":
            found = zuco.read_extracts(corpus.path, corpus.measure)
        case "zuco-mat":
            found = zuco.read_official(corpus.path, corpus.measure)
        case "sap":
            found = sap.read_fillers(corpus.path)
    split = corpus.layout == "table" and corpus.split_sentences
    write_table(with_sentences(found.words, split), words, {"note": note})
    write_table(found.times, times, {"unit": "ms", "note": note})
