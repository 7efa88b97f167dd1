"""A user's stimuli: lines of text, a table of sentences, or a table with one word a row."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from synsurp.corpora.regions import refuse_unnamed_marks, split_regions
from synsurp.corpora.text_files import has_header, read_lines
from synsurp.corpora.word_columns import distinct_words, joined_ids, word_indices
from synsurp.corpora.words import KEY, Stimuli, with_sentences, word_rows
from synsurp.errors import InputError
from synsurp.files import read_text
from synsurp.settings import Settings
from synsurp.tables.reading import TABLE_SUFFIXES, read_table
from synsurp.tables.table import Table, from_frame
from synsurp.text.tokens import visible

type StimulusInput = str | Path | Sequence[str] | pd.DataFrame
type Roles = Mapping[str, str | Sequence[str]]

_ADVICE = (
    "Name them with `--column sentence=NAME`, or `--column sentence_id=NAME --column word=NAME`"
)


class _Columns(Settings):
    sentence: str = "sentence"
    sentence_id: str | tuple[str, ...] = "sentence_id"
    word: str = "word"
    word_index: str = "word_index"
    sentence_index: str = "sentence_index"

    @property
    def ids(self) -> tuple[str, ...]:
        return (self.sentence_id,) if isinstance(self.sentence_id, str) else self.sentence_id


def read_stimuli(
    source: StimulusInput,
    columns: Roles | None = None,
    region_marks: str | None = None,
    split_sentences: bool = True,
) -> Stimuli:
    names = _Columns.checked(columns or {}, "columns")
    table, is_prose = _open(source, names)
    for role in names.model_fields_set:  # a column that is named has to be there
        for name in names.ids if role == "sentence_id" else [getattr(names, role)]:
            table.text(name, may_be_empty=True)
    named, has_words = names.model_fields_set, table.has(*names.ids, names.word)
    if "word" in named or (
        has_words
        and "sentence" not in named
        and (table.has(names.word_index) or not table.has(names.sentence))
    ):
        return _from_words(table, names, split_sentences)
    return _from_sentences(table, names, region_marks, split_sentences, keep_text=not is_prose)


def _open(source: StimulusInput, names: _Columns) -> tuple[Table, bool]:
    """The table, and whether it was made of bare text."""
    if isinstance(source, pd.DataFrame):
        return from_frame(source, "the table"), False
    if not isinstance(source, str | Path):
        return from_frame(pd.DataFrame({"sentence": list(source)}), "the sentences"), True
    if not (path := Path(source)).exists():
        hint = ". Sentences go in a list" if isinstance(source, str) and " " in source else ""
        raise InputError(f"{source}: no such file{hint}")
    may_be_prose = path.suffix.lower() not in TABLE_SUFFIXES and not names.model_fields_set
    if may_be_prose and not has_header(lines := read_text(path).split("\n")):
        return read_lines(lines, path), True
    return read_table(path, [names.sentence], [*names.ids, names.word], advice=_ADVICE), False


def _from_sentences(
    table: Table, names: _Columns, marks: str | None, split: bool, keep_text: bool
) -> Stimuli:
    if table.frame.empty:
        raise InputError(f"{table.source}: there is no sentence")
    text = table.shown(names.sentence)
    if text.str.fullmatch(r"\d+").all():
        raise InputError(
            f"{table.source}: the column `{names.sentence}` holds no text. In a table with one "
            f"word a row, name the sentence's number: `--column sentence_id={names.sentence} "
            "--column word=NAME`"
        )
    if marks is None:
        refuse_unnamed_marks(table, text)
    passages = [
        [
            (word, region)
            for region, words in enumerate(split_regions(line, marks or ""), start=1)
            for word in words
            if visible(word)
        ]
        for line in text
    ]
    if (empty := pd.Series([not each for each in passages], text.index)).any():
        table.fail(empty, f"{names.sentence} is empty")
    ids: list[object] = list(range(len(text)))
    if table.has(*names.ids):
        ids = (given := _ids(table, names)).tolist()
        if (again := given.duplicated()).any():
            table.fail(again, "sentence_id {} is used twice", given)
    words = word_rows(ids, [[word for word, _ in each] for each in passages])
    own = table.others(*_kept_as_key(names), *[names.sentence] * (not keep_text))
    own = own.loc[own.index.repeat(list(map(len, passages)))].reset_index(drop=True)
    ours = words[KEY]
    if marks:
        ours = ours.assign(region=[region for each in passages for _, region in each])
    places = [f"{table.source}, row {row}" for row in text.index]
    return Stimuli(with_sentences(words, split), places, _side_by_side(ours, own))


def _from_words(table: Table, names: _Columns, split: bool) -> Stimuli:
    ids, has_index = _ids(table, names), table.has(names.word_index)
    index = word_indices(table, names.word_index) if has_index else ids.groupby(ids).cumcount()
    rows = pd.DataFrame({"sentence_id": ids, "word_index": index, "word": table.shown(names.word)})
    boundaries = names.sentence_index if table.has(names.sentence_index) else None
    words = distinct_words(table, rows, boundaries)
    if (gap := words["word_index"] != words.groupby("sentence_id").cumcount()).any():
        table.fail(gap, "the word before {} is in no row", words["word"])
    words = with_sentences(words, split)
    if not has_index:
        _check_row_order(table, words.sort_index(), is_marked=bool(boundaries))
    used = [name for name in (names.word_index, names.word) if name in ("word_index", "word")]
    own = _side_by_side(rows[KEY], table.others(*_kept_as_key(names), *used))
    places = [f"{table.source}, sentence {name}" for name in words["sentence_id"].unique()]
    return Stimuli(words.reset_index(drop=True), places, own)


def _check_row_order(table: Table, words: pd.DataFrame, is_marked: bool) -> None:
    """With no positions, the rows of an id have to be one sentence, once, in order."""
    ids, text = words["sentence_id"], words["word"]
    for name in table.frame.columns.unique():
        values = pd.to_numeric(table.text(str(name), may_be_empty=True), errors="coerce")
        of_id = values.groupby(ids)
        counts_up = (of_id.max() - of_id.min() + 1 == of_id.nunique()) & of_id.min().isin([0, 1])
        names_words = text.groupby([ids, values]).nunique().max() == 1
        if counts_up.all() and names_words and (back := of_id.diff() < 0).any():
            cause = f"{name} goes back here, so rows are repeated or out of order"
            table.fail(back, f"{cause}. If it is the position, give `--column word_index={name}`")
    if (resumed := (ids != ids.shift()) & ids.duplicated()).any():
        table.fail(resumed, "sentence {} comes back after another; add a word_index", ids)
    opening = text.groupby(ids).shift(2) + " " + text.groupby(ids).shift(1) + " " + text
    restarts = (opening == opening.groupby(ids).transform("first")) & (words["word_index"] > 2)
    if not is_marked and (second := restarts | (words["sentence_index"] > 0)).any():
        table.fail(
            second,
            "a second sentence starts under the id {}. If that is a passage, add a word_index. If "
            "they are conditions, give `--column sentence_id=NAME` for each column that tells "
            "them apart",
            ids,
        )


def _ids(table: Table, names: _Columns) -> pd.Series:
    text, column = joined_ids(table, names.ids), table.column(names.ids[0])
    is_number = len(names.ids) == 1 and pd.api.types.is_integer_dtype(column)
    return column if is_number and column is not None else text


def _kept_as_key(names: _Columns) -> list[str]:
    return ["sentence_id"] if names.ids == ("sentence_id",) else []


def _side_by_side(ours: pd.DataFrame, own: pd.DataFrame) -> pd.DataFrame:
    own = own.rename(columns={name: f"input_{name}" for name in ours.columns})
    return pd.concat([ours, own], axis=1)
