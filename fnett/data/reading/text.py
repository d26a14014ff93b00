"""From a path to UTF-8 text, for tables and specs alike."""

import os
from pathlib import Path

from fnett.errors import InputError, log

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
_LEGACY = ("cp1252", "gb18030", "big5", "cp1258")
_LEAST_CONFIDENCE = 0.018  # a table has few words to judge by, and weaker guesses are often wrong
_NON_LETTERS = bytes.maketrans(bytes(range(0x40)), b" " * 0x40)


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
    if encoding is None and content.isascii() and b"\0" not in content:
        return content
    encoding = encoding or _detect(content, name)
    try:
        text = content.decode(encoding)
    except LookupError as error:
        raise InputError(f"{name}: {encoding!r} is no known encoding: try utf-8, cp1252 or gbk") from error
    except UnicodeError as error:
        line = content[: getattr(error, "start", 0)].count(b"\n") + 1
        raise InputError(
            f"{name}, line {line}: the text is not {encoding}: set data.encoding (or --encoding)"
        ) from error
    return text.removeprefix("\ufeff").encode(errors="replace")


def _detect(content: bytes, name: str) -> str:
    import chardet

    # The detector judges language, so it gets the accented words without the numbers that would drown them.
    words = [word for word in dict.fromkeys(content.translate(_NON_LETTERS).split()) if not word.isascii()]
    sample = content[:4096] if b"\0" in content else b" ".join(words[:1000] * 20) + b" "
    guess = chardet.detect(sample, include_encodings=_UNICODE + _LEGACY)
    encoding = guess["encoding"]
    if encoding is None or not (words or encoding.lower() in _UNICODE):
        raise InputError(f"{name} is not text: save it as CSV or .xlsx")
    if encoding.lower() not in _UNICODE:
        example = words[0][:40].decode(encoding, "replace")
        if guess["confidence"] < _LEAST_CONFIDENCE:
            raise InputError(
                f"{name} is not UTF-8, and its encoding is in doubt (as {encoding} it has {example!r}):"
                f" save it as UTF-8, or set data.encoding (or --encoding) to one such as {', '.join(_LEGACY)}"
            )
        log.info("Reading %s as %s, in which it has %r.", name, encoding, example)
    return encoding
