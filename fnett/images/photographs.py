"""Finding image files, and opening them within a limit of size."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from fnett.errors import InputError

MOST_PIXELS = 60_000_000
PREVIEW_MARK = {"Software": "fnett measure --preview"}
_FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "GIF", "WEBP", "PPM")
# The last two cannot be read, and are listed so that they are refused and not passed over.
_SUFFIXES = ".png .jpg .jpeg .tif .tiff .bmp .gif .webp .pgm .ppm .heic .heif"

Plane = NDArray[np.float32]
"""(rows, columns): a number for each pixel."""


def image_files(paths: Sequence[Path]) -> list[Path]:
    """The files that are named, and the images at any depth in the folders, less hidden ones and previews."""
    files: dict[Path, Path] = {}
    for path in paths:
        found = [path]
        if path.is_dir():
            images = (file for file in path.rglob("*") if file.suffix.lower() in _SUFFIXES.split())
            shown = (f for f in images if not any(part[0] == "." for part in f.relative_to(path).parts))
            if not (found := sorted(file for file in shown if file.is_file() and not is_preview(file))):
                raise InputError(f"{path} holds no images: they may be {', '.join(_FORMATS)}")
        for file in found:
            files.setdefault(file.resolve(), file)
    return list(files.values())


def is_preview(path: Path) -> bool:
    try:
        with _opened(path) as image:
            return image.info.items() >= PREVIEW_MARK.items()
    except InputError:
        return False


def read_image(path: Path) -> Image.Image:
    """The picture, turned upright, in a mode whose bands are intensities."""
    with _opened(path) as image:
        upright = ImageOps.exif_transpose(image)
        if upright.has_transparency_data:
            return upright.convert("RGBA").convert("RGBa")  # in which what is transparent is black
        return upright if upright.mode[0] in "IF" or upright.mode == "L" else upright.convert("RGB")


def channels(image: Image.Image) -> Iterator[Plane]:
    for band in image.split() if len(image.getbands()) > 1 else [image]:
        yield np.nan_to_num(np.array(band, dtype=np.float32), copy=False, posinf=0, neginf=0)


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    too_large = InputError(
        f"{path} has more than the limit of {MOST_PIXELS // 10**6} megapixels: scale it down"
    )
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=_FORMATS) as image:
            if image.width * image.height > MOST_PIXELS:
                raise too_large
            yield image
    except InputError:
        raise
    except Image.DecompressionBombError as error:
        raise too_large from error
    except UnidentifiedImageError as error:
        raise InputError(f"{path} is not a readable image: save it as PNG, JPEG or TIFF") from error
    except Exception as error:  # each decoder raises its own kinds
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from error
