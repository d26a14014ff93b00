"""A table with a row for each object in some photographs."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fnett.errors import InputError, log
from fnett.images.outlines import find_objects
from fnett.images.photographs import image_files, read_image
from fnett.images.preview import preview_paths, write_preview
from fnett.images.shapes import shape_features


def measure_images(
    paths: Sequence[Path], scale: float = 1.0, least_area: float | None = None, preview: Path | None = None
) -> list[dict[str, Any]]:
    """`scale` is the length of a pixel, and `least_area` is in its unit, squared."""
    files = image_files(paths)
    previews = preview_paths(files, preview) if preview else None
    rows: list[dict[str, Any]] = []
    cut = specks = 0
    for place, file in enumerate(files):
        image = read_image(file)
        objects = find_objects(image, least_area and least_area / scale**2)
        if previews:
            write_preview(previews[place], image, objects)
        if not objects.whole:
            log.warning("%s has no whole object.", file)
        cut, specks = cut + len(objects.cut), specks + len(objects.specks)
        folder = Path(os.path.abspath(file)).parent.name  # noqa: PTH100 (a link counts where it stands)
        for number, outline in enumerate(objects.whole, 1):
            features = {name: float(f"{value:.6g}") for name, value in shape_features(outline, scale).items()}
            name = file.as_posix()
            rows.append({"file": name, "class": folder, **features, "object": f"{name}#{number}"})
    left_out = f"{_counted(specks, 'speck')} and {_counted(cut, 'object')} cut by the edge"
    log.info(
        "Found %s in %s, and left out %s.",
        _counted(len(rows), "object"),
        _counted(len(files), "image"),
        left_out,
    )
    if preview:
        log.info("The outlines are drawn in %s.", preview)
    if not rows:
        raise InputError("there is nothing to measure: objects must lie apart, on a plain background")
    return rows


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
