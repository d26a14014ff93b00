"""Writing files whole, on any system, and without losing what a user wrote."""

import re
import time
import zlib
from collections.abc import Callable
from itertools import count
from pathlib import Path

from fnett.errors import InputError, log

UNFINISHED = ".unfinished"
_PATIENCE = 3.0  # seconds; on Windows, a virus scanner or an indexer holds a new file for a moment
_RESERVED = re.compile(
    r"^(con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³]|conin\$|conout\$)(?= *(\.|$))", re.IGNORECASE
)


def portable_name(name: str) -> str:
    """A file's name that Windows takes too, and that names no drive or device there."""
    name = re.sub(r' *[<>:"/\\|?*\x00-\x1f]+ *', "-", name).rstrip(". ") or "-"
    return _RESERVED.sub(r"\g<0>_", name)


def patiently(change: Callable[[], object]) -> None:
    """Rename or remove a file, waiting a little for another program to let go of it."""
    deadline = time.monotonic() + _PATIENCE
    while True:
        try:
            change()
            return
        except PermissionError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.05)


def write_file(path: Path, content: str | bytes) -> None:
    """Replace a file in one step."""
    scratch = path.with_name(f".{path.name}{UNFINISHED}")
    try:
        scratch.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)
        patiently(lambda: scratch.replace(path))
    finally:
        scratch.unlink(missing_ok=True)


def write_output(path: Path, content: bytes, sources: tuple[Path, ...] = ()) -> None:
    """Write the file that `--out` names, unless that is one of the command's own `sources`."""
    if path.exists() and any(source.exists() and path.samefile(source) for source in sources):
        raise InputError(f"--out would overwrite {path}, which this command reads: name another file")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() and not path.is_file():  # such as /dev/stdout, which a rename would replace
            path.write_bytes(content)
        else:
            write_file(path.resolve(), content)
    except OSError as error:
        raise cannot_write(path, error) from error


def cannot_write(path: Path, error: OSError) -> InputError:
    advice = " If it is open in another program, close it." * isinstance(error, PermissionError)
    return InputError(f"cannot write to {path}: {error.strerror}.{advice}")


def set_aside(path: Path, folder: Path) -> Path:
    """Move a file or a folder into `folder`, under a name that is free there."""
    folder.mkdir(exist_ok=True)
    names = (folder / f"{path.stem}-{number}{path.suffix}" for number in count(1))
    place = next(name for name in names if not name.exists())
    patiently(lambda: path.rename(place))
    return place


def _seal(markup: bytes) -> bytes:
    return b"<!-- fnett %08x -->\n" % zlib.crc32(markup)


def write_drawings(drawings: dict[Path, bytes]) -> None:
    """Write pages and figures under names that fnett chose. One that was edited since is set aside.

    HTML and SVG end in a checksum. An editor of PNG or PDF puts its own name in place of Matplotlib's.
    """
    edited = []
    for path in filter(Path.exists, drawings):
        old = path.read_bytes()
        if not re.search(rb"Matplotlib|<title>[^<]*fnett|<!-- fnett ", old):
            raise InputError(f"{path} was not written by fnett: move it, or name another place")
        if path.suffix in (".html", ".svg") and not old.endswith(_seal(old[: -len(_seal(b""))])):
            edited.append(path)
    for path in edited:
        log.info("%s may have been edited, so it is kept as %s.", path, set_aside(path, path.parent))
    for path, content in drawings.items():
        write_output(path, content + _seal(content) * (path.suffix in (".html", ".svg")))
