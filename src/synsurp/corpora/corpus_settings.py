"""Where a reading-time corpus is, and what its columns mean."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from synsurp.settings import Settings


class Columns(Settings):
    """The name of the table's column for each role. Letter case does not matter.

    Columns called `sentence_index`, `order` and `freq` have those roles, unless a role is "".
    """

    reader: str = "reader"
    """Who read. A table without this column has one mean for each word."""
    sentence_id: str | tuple[str, ...] = "sentence_id"
    """The column, or columns, that tell sentences or passages apart."""
    word_index: str = "word_index"
    """The word's position in its sentence or passage."""
    sentence_index: str | None = None
    """A passage's next sentence starts wherever it changes."""
    word: str = "word"
    """The word as shown."""
    time: str = "time"
    """The measure: a time in ms, or any other."""
    order: str | None = None
    """When the sentence was shown. Without it, `order` leaves the formula."""
    freq: str | None = None
    """Log frequency, in place of the frequency table's."""
    prev_freq: str | None = None
    """The same for the previous word."""
    length: str | None = None
    """Word length, in place of the count of characters."""
    prev_length: str | None = None
    """The same for the previous word."""
    is_last: str | None = None
    """Marks last words, for a table that lacks rows for some of them."""
    sentence_length: str | None = None
    """Words in the sentence, for such a table."""


class ReadingCorpus(Settings):
    """Reading times or another measure, with a row for each reader and word, or for each word."""

    layout: Literal["table", "zuco", "zuco-mat", "sap"] = "table"
    """`table` is read through `columns`; the others are those corpora's own files."""
    path: Path
    """The file, or the folder of a ZuCo layout."""
    columns: Columns = Columns()
    first_index: int | None = Field(None, ge=0, le=1)
    """The position of a first word. By default 0 if any row has 0, otherwise 1."""
    exclude: dict[str, tuple[str | bool | int, ...]] = {}
    """Rows to leave out: a column, and the values in it that mark them."""
    split_sentences: bool = True
    """Whether a `table` may hold passages. Say `false` if each id is known to be one sentence."""
    signed: bool | None = None
    """`true` keeps zero and negative values, and takes no logarithm; `false` takes them for
    missing. By default they are kept if 1% are negative and those differ."""
    covariates: tuple[str, ...] = ()
    """Terms that each of study 1's baselines gains for this corpus."""
    measure: Literal["GD", "FFD", "TRT"] = "GD"
    """For ZuCo: gaze duration, first fixation duration or total reading time."""
    stand_in: str = ""
    """If the corpus stands in for another, the words that say so on every table and figure."""


class FrequencyColumns(Settings):
    """The columns of a frequency table that has a header."""

    word: str = "word"
    """The word. Its spellings in upper and lower case are added up."""
    count: str | None = None
    """How often it occurs. By default `count`, or SUBTLEX's `FREQcount`."""
    logfreq: str = "logfreq"
    """Without a count, its natural logarithm."""


class ReadySurprisal(Settings):
    """Surprisal that the reading-time table already holds. `{seed}` stands for each seed."""

    column: str
    """The word's surprisal."""
    previous: str | None = None
    """The previous word's, for a table that lacks rows for some words."""
    unit: Literal["bits", "nats"] = "bits"
    """The unit of both."""
