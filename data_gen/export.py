"""Writing any stream as ARFF, CSV or Parquet, one chunk at a time."""

import contextlib
import gzip
import re
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from rhosweep.data_gen.files.table import batch_rows
from rhosweep.data_gen.schema import Feature, Schema
from rhosweep.data_gen.stream import Stream, chunk_rows
from rhosweep.errors import InputError
from rhosweep.spreadsheet import guarded

Quote = Callable[[str], str]

_ARFF_ESCAPES = str.maketrans({"\\": r"\\", "'": r"\'", "\n": r"\n", "\r": r"\r", "\t": r"\t"})
# Higher levels take several times as long to save a tenth of the size.
_GZIP_LEVEL = 1
_MOST_CHUNKS_AT_ONCE = 16


def write_stream(stream: Stream, path: str | Path) -> int:
    """Write what is left of `stream` in the format of the suffix, and return how many rows.

    `path` is replaced only once the new file is whole.
    """
    path = Path(path)
    name = path.name.lower()
    suffix = next((suffix for suffix in _WRITERS if name.endswith(suffix)), None)
    if suffix is None:
        raise InputError(f"cannot tell the format of {path}: end it in {', '.join(_WRITERS)}")
    unfinished = path.parent / f".rhosweep-{uuid.uuid4().hex}.part"
    try:
        if path.is_dir():
            raise InputError(f"cannot write {path}: it is a folder")
        with contextlib.ExitStack() as stack:
            file: IO[bytes] = stack.enter_context(unfinished.open("xb"))
            if suffix.endswith(".gz"):
                packed = gzip.GzipFile(path.name, "wb", _GZIP_LEVEL, file, mtime=0)
                file = cast(IO[bytes], stack.enter_context(packed))
            rows = _WRITERS[suffix](stream, file, path.name[: -len(suffix)])
        unfinished.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None
    finally:
        with contextlib.suppress(OSError):
            unfinished.unlink()
    return rows


def _write_arff(stream: Stream, file: IO[bytes], title: str) -> int:
    header = [f"@relation {_arff_text(title)}", ""]
    for column in _columns(stream.schema):
        levels = ",".join(map(_arff_text, column.levels or ()))
        kind = "numeric" if column.levels is None else f"{{{levels}}}"
        header.append(f"@attribute {_arff_text(column.name)} {kind}")
    file.write("\n".join([*header, "", "@data", ""]).encode())
    return _write_lines(stream, file, _arff_text, missing="?")


def _write_csv(stream: Stream, file: IO[bytes], title: str) -> int:
    names = (_csv_text(column.name) for column in _columns(stream.schema))
    file.write(f"{','.join(names)}\n".encode())
    return _write_lines(stream, file, _csv_text, missing="")


def _write_parquet(stream: Stream, file: IO[bytes], title: str) -> int:
    columns = _columns(stream.schema)
    nominal = pa.dictionary(pa.int32(), pa.string())
    schema = pa.schema((c.name, pa.float64() if c.levels is None else nominal) for c in columns)
    coded = [column.name for column in columns if column.levels is not None]
    rows = 0
    with pq.ParquetWriter(file, schema, use_dictionary=coded) as writer:
        for arrays in _arrow_chunks(stream, str):
            writer.write_batch(pa.record_batch(arrays, schema=schema))
            rows += len(arrays[0])
    return rows


def _write_lines(stream: Stream, file: IO[bytes], quote: Quote, missing: str) -> int:
    # Arrow's CSV writer cannot quote as ARFF does, so the cells are joined here.
    text = pa.large_string()
    comma, newline, nothing = (pa.scalar(mark, text) for mark in (",", "\n", ""))
    rows = 0
    for arrays in _arrow_chunks(stream, quote):
        cells = [array.cast(text).fill_null(missing) for array in arrays]
        cells[-1] = pc.binary_join_element_wise(cells[-1], nothing, newline)
        lines = pc.binary_join_element_wise(*cells, comma)
        whole = pa.ListArray.from_arrays([0, len(lines)], lines)
        file.write(pc.binary_join(whole, nothing)[0].as_buffer())
        rows += len(lines)
    return rows


def _columns(schema: Schema) -> tuple[Feature, ...]:
    return (*schema.features, Feature(schema.target, schema.classes))


def _arrow_chunks(stream: Stream, quote: Quote) -> Iterator[list[pa.Array]]:
    """The columns of each chunk, with nulls for missing values and levels by name."""
    level_names = [
        None if column.levels is None else pa.array(map(quote, column.levels), pa.string())
        for column in _columns(stream.schema)
    ]
    usual = chunk_rows(stream.schema)
    rows = min(max(usual, batch_rows(len(level_names))), _MOST_CHUNKS_AT_ONCE * usual)
    while len((chunk := stream.read(rows)).labels):
        arrays = []
        for values, names in zip((*chunk.features.T, chunk.labels), level_names, strict=True):
            array = pa.array(values, mask=np.isnan(values))
            if names is not None:
                array = pa.DictionaryArray.from_arrays(array.cast(pa.int32()), names)
            arrays.append(array)
        yield arrays


def _arff_text(text: str) -> str:
    if re.fullmatch(r"[\w.+-]+", text, re.ASCII):
        return text
    return f"'{text.translate(_ARFF_ESCAPES)}'"


def _csv_text(text: str) -> str:
    text = guarded(text)
    if re.fullmatch(r"[\w.+-]+", text):
        return text
    return '"' + text.replace('"', '""') + '"'


_WRITERS = {
    ".arff": _write_arff,
    ".arff.gz": _write_arff,
    ".csv": _write_csv,
    ".csv.gz": _write_csv,
    ".parquet": _write_parquet,
}
