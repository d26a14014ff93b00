"""From a path to UTF-8 text, for tables and specs alike."""

import codecs
import os
import re
from pathlib import Path

import chardetng_py
import webencodings

from fnett.errors import InputError, log


def file_name(text: str) -> Path:
    """The path that a spec's text names. Under a C locale, Python could not otherwise spell an accent."""
    return Path(os.fsdecode(text.encode(errors="replace")))


def read_bytes(path: Path, limit: int | None = None) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(-1 if limit is None else limit + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from error
    if limit is not None and len(content) > limit:
        raise InputError(f"{path} is larger than the limit of {limit // 1024} KB")
    return content


def to_utf8(content: bytes, name: str, encoding: str | None = None) -> bytes:
    return transcode(content, name, encoding)[0]


def transcode(
    content: bytes, name: str, encoding: str | None = None, remembered: str | None = None
) -> tuple[bytes, str | None]:
    """The content as UTF-8, decoded as Firefox would, and the encoding that it had if that is no Unicode."""
    if encoding is None and content.isascii():
        return content, None
    label = encoding or chardetng_py.detect(content, allow_utf8=True)
    if remembered and not encoding and label != "UTF-8":
        label = remembered
    try:
        "".encode(label)  # which refuses the codecs that are not for text, such as zlib
        codec = webencodings.lookup(label) or webencodings.Encoding(label, codecs.lookup(label))
        text, codec = webencodings.decode(content, codec, errors="strict")
        utf8 = text.encode(errors="replace")
    except UnicodeError as error:
        line = content[: getattr(error, "start", 0)].count(b"\n") + 1
        raise InputError(
            f"{name}, line {line}: this is not text in {label}: set data.encoding (or --encoding)"
        ) from error
    except (LookupError, ValueError) as error:
        raise InputError(f"{name}: {label!r} is no known encoding: try utf-8, cp1252 or gbk") from error
    if codec.codec_info.name.startswith("utf"):
        return utf8, None
    if not encoding and b"\0" not in utf8 and (word := re.search(r"[^\0-\x7f]\w{0,20}", text)):
        example = re.split(r"\W", text[max(word.start() - 20, 0) : word.start()])[-1] + word[0]
        log.info("Reading %s as %s, in which it has %r.", name, label, example)
    return utf8, label
