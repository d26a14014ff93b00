"""The file inside a .gz or a .zip."""

import gzip
import io
import zipfile
from pathlib import PurePosixPath

from fnett.errors import InputError

MOST_UNPACKED_BYTES = 2**30
"""A small file can unpack to more than memory holds."""
GZIP, ZIP = b"\x1f\x8b", b"PK\x03\x04"
_TABLES = (".csv", ".tsv", ".xlsx", ".arff", ".mat", ".parquet", ".data")
_TEXTS = (".txt", ".dat")


def check_size(size: float, name: str) -> None:
    if size > MOST_UNPACKED_BYTES:
        raise InputError(f"{name} unpacks to more than the limit of {MOST_UNPACKED_BYTES // 2**20:,} MB")


def is_workbook(content: bytes, name: str) -> bool:
    """Whether a zip archive is an .xlsx file. Any archive is refused here if it is too large."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        check_size(sum(part.file_size for part in archive.infolist()), name)
        parts = archive.namelist()
    for part, form in (("content.xml", "an OpenDocument (.ods)"), ("xl/workbook.bin", "an .xlsb")):
        if part in parts:
            raise InputError(f"{name} is {form} file: save it as .xlsx or CSV")
    return "[Content_Types].xml" in parts


def unpack(content: bytes, name: str) -> bytes:
    """The only table in an archive. Notes, and the hidden files that macOS adds, may lie beside it."""
    if content.startswith(GZIP):
        with gzip.open(io.BytesIO(content)) as file:
            unpacked = file.read(MOST_UNPACKED_BYTES + 1)
        check_size(len(unpacked), name)
        return unpacked
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        paths = {p.filename: PurePosixPath(p.filename.lower()) for p in archive.infolist() if not p.is_dir()}
        files = [file for file, path in paths.items() if not path.name.startswith((".", "readme", "licen"))]
        tables, texts = ([f for f in files if paths[f].suffix in kind] for kind in (_TABLES, _TEXTS))
        found = tables or texts or files
        if len(found) != 1:
            held = f"several files ({', '.join(found[:8])}): unpack the one to use" if found else "no table"
            raise InputError(f"{name} holds {held}")
        return archive.read(found[0])
