"""Finding the texts and the labels in a data file."""

import re
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from rhosweep.analysis.context.lines import is_prose, split_heading
from rhosweep.analysis.context.settings import ContextSettings
from rhosweep.analysis.wording import listed
from rhosweep.data_gen.files.columns import named_batches
from rhosweep.data_gen.files.formats import read_table
from rhosweep.data_gen.files.grid import RowFault
from rhosweep.data_gen.files.options import NO_SEPARATOR
from rhosweep.data_gen.files.ordering import ordered_by
from rhosweep.data_gen.files.table import Column, Table, fault, quoted
from rhosweep.data_gen.files.text import reading
from rhosweep.errors import InputError

MOST_BYTES = 4_000_000_000
MOST_CLASSES = 100
_MOST_GUESSED_CLASSES = 20
_MOST_COLUMNS_TRIED = 20
_TEXT_NAMES = ("text", "review", "tweet", "sentence", "document")
_LABEL_NAMES = ("label", "class", "target", "sentiment", "polarity")


class Columns(NamedTuple):
    texts: pa.ChunkedArray
    labels: pa.ChunkedArray | None
    text_name: str = ""
    label_name: str = ""

    @property
    def has_odd_label_name(self) -> bool:
        return not re.fullmatch(
            "|".join([*_LABEL_NAMES, r"column\d+", ""]), self.label_name.casefold()
        )


def read_columns(
    path: Path, settings: ContextSettings, like: Columns | None, ordered: bool
) -> Columns:
    """A file's texts and labels. `like` is the training file, whose names are tried first."""
    with reading(path):
        _check_size(path, path.stat().st_size)
    order_by = settings.order_by if ordered else None
    given = (settings.text, settings.target, like and like.text_name)
    names = {
        *_TEXT_NAMES,
        *_LABEL_NAMES,
        *(n.casefold() for n in given if n and isinstance(n, str)),
    }
    table = _read_unless_prose(path, settings, order_by, names)
    if table is None:
        options = settings.read_options(separator=NO_SEPARATOR, header=False, text=1, missing=())
        table = read_table(path, options)
        lines = _gathered(table, {"text": table.columns[0]})["text"]
        heading, texts = split_heading(path, lines, settings.header, names)
        return Columns(texts, None, heading)
    if not _rows(table):
        raise fault(path, "the file has no rows")
    text = _text_column(table, settings.text, like.text_name if like else "")
    label = _label_column(table, text, settings.target, like)
    if order_by is not None:
        table = ordered_by(table, table.find(order_by))
    rows = _gathered(table, {"text": text, "label": label} if label else {"text": text})
    labels = rows["label"] if label else None
    return Columns(rows["text"], labels, text.name, label.name if label else "")


def _read_unless_prose(
    path: Path, settings: ContextSettings, order_by: int | str | None, names: set[str]
) -> Table | None:
    if order_by is None and settings.separator == NO_SEPARATOR:
        return None
    may_be_prose = order_by is None and settings.separator is None
    try:
        table = read_table(path, settings.read_options(order_by=order_by))
    except RowFault:
        if may_be_prose and is_prose(path, settings.encoding, names):
            return None
        raise
    is_delimited = any(part.startswith("separated by") for part in table.layout)
    if may_be_prose and is_delimited and not _mixes_text_and_values(table):
        return None if is_prose(path, settings.encoding, names) else table
    return table


def _gathered(table: Table, columns: dict[str, Column]) -> pa.Table:
    batches, size = [], 0
    for batch in named_batches(table, columns):
        _check_size(table.path, size := size + batch["text"].nbytes)
        batches.append(batch)
    return pa.Table.from_batches(batches)


def _check_size(path: Path, size: int) -> None:
    if size > MOST_BYTES:
        raise fault(path, f"the file or its text is over the limit of {MOST_BYTES / 1e9:g} GB")


def _mixes_text_and_values(table: Table) -> bool:
    """Prose that is split at its spaces gives only words, and at its commas only phrases."""
    tried = table.columns[:_MOST_COLUMNS_TRIED]
    return len({c.is_spelt and _mean_words(table, c) >= 2 for c in tried}) == 2


def _text_column(table: Table, wanted: int | str | None, usual: str) -> Column:
    if wanted is not None and (len(table.columns) > 1 or not usual):
        if not (column := table.find(wanted, "text column")).is_spelt:
            raise table.fault(column, "this column holds no text")
        return column
    spelt = [column for column in table.columns if column.is_spelt]
    prose = [column for column in spelt if column.kind == "text"]
    named = [] if re.fullmatch(r"column\d+", usual) else _named(spelt, usual)
    found = named or (prose if len(prose) == 1 else _named(prose or spelt, *_TEXT_NAMES)) or prose
    # Short or repeated texts are typed as levels.
    found = found or [c for c in spelt[:_MOST_COLUMNS_TRIED] if _mean_words(table, c) >= 2]
    if len(found) == 1:
        return found[0]
    if not found:
        cause = f"no column holds text among {_names(list(table.columns))}"
        raise fault(table.path, f"{cause}; if one does, name it with --text")
    raise fault(table.path, f"the text could be in {_names(found)}; name one with --text")


def _label_column(
    table: Table, text: Column, wanted: int | str | None, like: Columns | None
) -> Column | None:
    """Only the training file must have the column that `wanted` names."""
    if wanted is not None:
        try:
            column = table.find(wanted, "target")
        except InputError:
            if like is None:
                raise
            return None
        if column == text and like is None:
            raise table.fault(column, "the target cannot be the text too")
        # A position may hold something else in a file that has no labels.
        is_other = like is not None and _distinct(table, column) > MOST_CLASSES
        return None if column == text or is_other else column
    if like is not None and like.labels is None:
        return None
    others = [c for c in table.columns if c != text and c.kind != "date" and not c.problem]
    usual = like.label_name if like else ""
    if len(named := _named(others, usual) or _named(others, *_LABEL_NAMES)) == 1:
        return named[0] if _distinct(table, named[0]) <= MOST_CLASSES else None
    if len(others) > _MOST_COLUMNS_TRIED:
        return None
    # A column with no repeats, such as a short file's index, is no label.
    most = min(_MOST_GUESSED_CLASSES, _rows(table) - 1)
    found = [c for c in others if 2 <= _distinct(table, c) <= most]
    return found[0] if len(found) == 1 else None


def _rows(table: Table) -> int:
    return sum(len(batch.lines) for batch in table.select([]).batches())


def _distinct(table: Table, column: Column) -> int:
    """The number of values, or any number over the limit."""
    seen: set[object] = set()
    for batch in named_batches(table, {"value": column}):
        seen.update(batch["value"].drop_null().unique()[: MOST_CLASSES + 1].to_pylist())
        if len(seen) > MOST_CLASSES:
            break
    return len(seen)


def _mean_words(table: Table, column: Column) -> float:
    first = islice(named_batches(table, {"value": column}), 1)
    return sum(pc.mean(pc.count_substring_regex(b["value"], r"\S+")).as_py() or 0 for b in first)


def _named(columns: list[Column], *names: str) -> list[Column]:
    folded = [name.casefold() for name in names]
    return [column for column in columns if column.name.casefold() in folded]


def _names(columns: list[Column]) -> str:
    return listed(quoted(column.name) for column in columns)
