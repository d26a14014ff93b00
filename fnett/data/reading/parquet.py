"""Parquet files."""

import io
from dataclasses import replace

import numpy as np

from fnett.data.reading.packed import check_size
from fnett.data.table import Table
from fnett.errors import InputError

START = b"PAR1"


def read_parquet(content: bytes, name: str) -> Table:
    try:
        import pyarrow.parquet
    except ImportError as error:
        raise InputError(f'{name} is a Parquet file, which needs: pip install "fnett[parquet]"') from error

    file = pyarrow.parquet.ParquetFile(io.BytesIO(content))
    check_size(8 * file.metadata.num_rows * file.metadata.num_columns, name)
    frame = file.read().to_pandas(date_as_object=False)
    # Arrow gives a pandas categorical of numbers back as plain numbers.
    for column in (file.schema_arrow.pandas_metadata or {}).get("columns", ()):
        if column["pandas_type"] == "categorical" and column["name"] in frame:
            frame[column["name"]] = frame[column["name"]].astype("category")
    frame = frame.reset_index(drop=not any(frame.index.names), allow_duplicates=True)
    return replace(Table.from_frame(frame, name), lines=np.arange(len(frame)) + 1)
