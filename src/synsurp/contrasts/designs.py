"""Suites from a user's files: a table of items, SyntaxGym's JSON, or garden-path pairs."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from synsurp.contrasts.predictions import parse_prediction
from synsurp.contrasts.settings import ItemLayout
from synsurp.contrasts.suites import Sentence, Suite, Weights, factors_in_names, usual_contrasts
from synsurp.contrasts.syntaxgym import read_suite
from synsurp.corpora import garden_paths
from synsurp.corpora.regions import refuse_unnamed_marks, split_regions
from synsurp.errors import InputError
from synsurp.tables.reading import read_table
from synsurp.tables.table import Table, from_frame, header_key
from synsurp.text.tokens import visible

_FORMS = (
    "Give a column `critical` beside `sentence`; a column for each region, as in `region_1`; "
    "`--region-marks`; or a row for each region, with `region` and `text`"
)
GARDEN_PATH_EFFECT: dict[str, Weights] = {
    "ambiguous - unambiguous": {"ambiguous": 1, "unambiguous": -1}
}
_PUNCTUATION = ".,;:!?\"'“”‘’()"
type Rows = pd.DataFrame  # for each sentence: `words`, and their `regions`


def read_suites(sources: Sequence[str | Path | pd.DataFrame], layout: ItemLayout) -> list[Suite]:
    """A folder stands for its .json files."""
    suites: dict[str, Suite] = {}
    for source in sources:
        for suite in _suites_in(source, layout):
            if suite.name in suites:
                other = suites[suite.name].source
                raise InputError(
                    f"{suite.source} and {other} both hold a suite called {suite.name}"
                )
            more = [parse_prediction(text, suite.source) for text in layout.predictions]
            contrasts = {text: _weights(text, suite.source) for text in layout.contrasts}
            suite = suite._replace(predictions=[*suite.predictions, *more])
            suites[suite.name] = suite._replace(contrasts=contrasts or suite.contrasts).checked()
    if not suites:
        raise InputError(f"{', '.join(map(str, sources))}: there is no suite")
    return list(suites.values())


def _suites_in(source: str | Path | pd.DataFrame, layout: ItemLayout) -> Iterator[Suite]:
    if isinstance(source, pd.DataFrame):
        table, name = from_frame(source, "the table"), "items"
    elif (path := Path(source)).is_dir() or path.suffix.lower() == ".json":
        yield from map(read_suite, sorted(path.glob("*.json")) if path.is_dir() else [path])
        return
    else:
        advice = "Name it with `--column item=NAME`"
        table, name = read_table(path, [layout.columns.item], advice=advice), path.stem
    if any(table.has(*header) for header in garden_paths.HEADERS):
        yield from suites_of_pairs(garden_paths.items_in(table), table.source)
        return
    suite = layout.columns.suite
    names = table.text(suite) if table.has(suite) else pd.Series(name, table.frame.index)
    for title, rows in table.frame.groupby(names, sort=False):
        yield _from_table(
            Table(rows, table.source, table.separator, table.converted), title, layout
        )


def suites_of_pairs(items: pd.DataFrame, source: object) -> list[Suite]:
    """Garden-path pairs: a suite for each construction, measured from the disambiguating word."""
    suites = []
    for name, rows in items.groupby("construction"):
        sentences = []
        for row in rows.itertuples():
            words, condition = row.sentence.split(), "ambiguous" if row.ambiguous else "unambiguous"
            regions = _from_critical(len(words), row.disambiguating, garden_paths.REGIONS - 1)
            sentences.append(Sentence(row.item, condition, words, regions, row.sentence_id))
        names = _critical_regions(garden_paths.REGIONS - 1)
        suites.append(Suite(name, str(source), sentences, names, "mean", GARDEN_PATH_EFFECT))
    return suites


def conditions_in(
    table: Table, names: str | tuple[str, ...], option: str = "--column"
) -> pd.Series:
    factors = [names] if isinstance(names, str) else list(names)
    if missing := [name for name in factors if not table.has(name)]:
        raise InputError(
            f"{table.source}: no column {missing[0]!r}. Give `{option} condition=NAME`, once for "
            f"each factor. The columns are: {', '.join(map(str, table.frame.columns))}"
        )
    return pd.concat(map(table.text, factors), axis=1).agg("_".join, axis=1)


def _from_table(table: Table, name: str, layout: ItemLayout) -> Suite:
    columns = layout.columns
    items, conditions = table.text(columns.item), conditions_in(table, columns.condition)
    numbered = [each for each in table.frame if re.fullmatch(r"(region|r)\d+", header_key(each))]
    wide = numbered if isinstance(columns.region, str) else list(columns.region)
    has_critical = table.has(columns.sentence, columns.critical) and not layout.region_marks
    if has_critical and columns.region == "region":
        rows, regions = _around_critical(table, layout), _critical_regions(layout.spillover)
    else:
        has_critical = False
        if layout.region_marks:
            parts = table.shown(columns.sentence).map(
                lambda s: split_regions(s, layout.region_marks)
            )
            if (uneven := parts.map(len) != parts.map(len).mode()[0]).any():
                table.fail(uneven, "item {} has another number of regions than most", items)
            texts = pd.DataFrame([map(" ".join, each) for each in parts], parts.index)
            texts.columns += 1
        elif isinstance(columns.region, str) and table.has(columns.region, columns.text):
            texts = _one_row_a_sentence(table, columns.region, columns.text, [items, conditions])
        elif wide:
            texts = pd.DataFrame({each: table.shown(each, may_be_empty=True) for each in wide})
        else:
            raise InputError(f"{table.source}: it does not say where the regions are. {_FORMS}")
        if len(unused := texts.columns[(texts == "").all()]):
            raise InputError(f"{table.source}: no item has the region {unused[0]}")
        rows, regions = _in_regions(texts), dict(enumerate(map(str, texts.columns), start=1))
    sentences = [
        Sentence(items[at], conditions[at], words, own, f"{name}-{items[at]}-{conditions[at]}")
        for at, words, own in rows.itertuples()
    ]
    # Any column that follows from the condition may be one of its factors.
    described = table.frame.astype("str").groupby(conditions, sort=False)
    factors = described.first().loc[:, (described.nunique() == 1).all()]
    levels = pd.concat([factors, factors_in_names(conditions)], axis=1)
    suite = Suite(name, str(table.source), sentences, regions, "total", usual_contrasts(levels))
    return suite._replace(
        summary="mean" if has_critical else "total", may_split=layout.split_sentences
    )


def _critical_regions(spillover: int) -> dict[int, str]:
    return {0: "critical"} | {n: f"critical + {n}" for n in range(1, spillover + 1)}


def _from_critical(words: int, critical: int, spillover: int) -> list[int | None]:
    return [n if 0 <= n <= spillover else None for n in range(-critical, words - critical)]


def _around_critical(table: Table, layout: ItemLayout) -> Rows:
    columns, rows = layout.columns, {}
    text, named = table.shown(columns.sentence), table.text(columns.critical)
    if layout.region_marks is None:
        refuse_unnamed_marks(table, text)
    is_position = named.str.fullmatch(r"\d+(\.0)?").all()
    for at, item in table.text(columns.item).items():
        words, place = (
            list(filter(visible, text[at].split())),
            f"{table.source}, row {at}, item {item}",
        )
        wanted = named[at].lower().strip(_PUNCTUATION)
        found = [n for n, word in enumerate(words) if word.lower().strip(_PUNCTUATION) == wanted]
        if is_position:
            found = [int(float(named[at])) - 1]
        elif len(found) != 1:
            raise InputError(
                f"{place}: the sentence has {named[at]!r} {len(found)} times. Give each critical "
                "word's position instead, counting from 1"
            )
        if not 0 <= found[0] < len(words) - layout.spillover:
            raise InputError(
                f"{place}: the critical word, counting from 1, needs {layout.spillover} more after "
                f"it, among {len(words)}. `--spillover` sets how many"
            )
        rows[at] = words, _from_critical(len(words), found[0], layout.spillover)
    return pd.DataFrame(rows.values(), list(rows))


def _one_row_a_sentence(
    table: Table, region: str, text: str, cell: list[pd.Series]
) -> pd.DataFrame:
    """A column for each region, indexed by the sentence's first row."""
    names, first_row = (
        table.text(region),
        table.frame.index.to_series().groupby(cell).transform("min"),
    )
    long = pd.DataFrame({"row": first_row, "region": names, "text": table.shown(text, True)})
    if (again := long.duplicated(["row", "region"])).any():
        table.fail(again, "item {} has this condition and region twice", cell[0])
    if names.str.isdigit().all():
        order = list(map(str, range(1, names.astype(int).max() + 1)))
        if not set(names) <= set(order):
            table.fail(~names.isin(order), "regions count from 1, and this is {}", names)
    else:
        order = names[first_row == first_row.mode()[0]].tolist()
        places = names.map({name: n for n, name in enumerate(order)})
        if (astray := places.isna() | (places.groupby(first_row).diff() < 0)).any():
            table.fail(astray, "the region {} stands elsewhere in other rows; number them", names)
    return (
        long.pivot(index="row", columns="region", values="text").reindex(columns=order).fillna("")
    )


def _in_regions(texts: pd.DataFrame) -> Rows:
    rows = []
    for cells in texts.itertuples(index=False):
        words = [
            (word, n) for n, cell in enumerate(cells, 1) for word in cell.split() if visible(word)
        ]
        rows.append(([word for word, _ in words], [region for _, region in words]))
    return pd.DataFrame(rows, texts.index)


def _weights(text: str, source: object) -> Weights:
    """`a - b`, or `(a - b) - (c - d)`. A minus has a space on each side, as names may hold one."""
    nested = re.fullmatch(r"\s*\((.+) - (.+)\) - \((.+) - (.+)\)\s*", text)
    names = list(map(str.strip, nested.groups() if nested else text.split(" - ")))
    if len(set(names)) != (4 if nested else 2) or len(names) == 3:
        raise InputError(
            f"{source}: the contrast {text!r} is not like 'a - b' or '(a - b) - (c - d)'"
        )
    return dict(zip(names, (1, -1, -1, 1), strict=False))
