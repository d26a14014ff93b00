"""The outlines of the whole objects in a picture, to a fraction of a pixel."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy import ndimage
from skimage.filters import threshold_otsu
from skimage.measure import find_contours

from fnett.arrays import Bools, Floats
from fnett.images.background import contrast
from fnett.images.photographs import Plane
from fnett.images.shapes import area_of

FEWEST_PIXELS = 60
"""A smaller object has too coarse an outline to measure."""
SPECK_SHARE = 0.01
"""Of the largest object's area."""
_FAINTEST = 0.25
"""Of Otsu's threshold, which by itself would miss a pale object beside dark ones."""
_CLEAR = 1.5
"""An object's contrast is at least this many times the noise. A fainter blob is a stain."""
_GRAIN = 9  # a blob of fewer pixels is not even counted as a speck
_STEP = 0.4
"""The least share of its contrast that an object gains across its edge. A patch of light gains a quarter."""
_MARGIN = 3
_NEIGHBOURS = np.ones((3, 3), dtype=bool)


class Objects(NamedTuple):
    """Each is a closed outline, (points, 2) as x and y in pixels."""

    whole: list[Floats]
    """In the order of their top edges."""
    cut: list[Floats]
    """Those that touch the edge of the picture."""
    specks: list[Floats]


def find_objects(image: Image.Image, least_area: float | None = None) -> Objects:
    """`least_area` is in pixels."""
    plane, noise = contrast(image)
    threshold = max(noise, _FAINTEST * float(threshold_otsu(plane)))
    labels, _ = ndimage.label(plane > threshold, _NEIGHBOURS)
    covered = np.zeros(plane.shape, dtype=bool)
    inner, cut = [], []
    for label, box in enumerate(ndimage.find_objects(labels), 1):
        window = tuple(slice(max(side.start - _MARGIN, 0), side.stop + _MARGIN) for side in box)
        blob = labels[window] == label
        if blob.sum() < _GRAIN or np.quantile(plane[window][blob], 0.9) < _CLEAR * noise:
            continue
        if covered[window][blob].any():  # a spot within a highlight of another object
            continue
        for outline, body in _outlines(plane[window], blob, threshold):
            outline += (window[1].start, window[0].start)
            if not _has_an_edge(plane, outline):
                continue
            if outline.min() < 0 or (outline.max(axis=0) > np.subtract(image.size, 1)).any():
                cut.append(outline)
            else:
                inner.append(outline)
                covered[window] |= body
    if least_area is None:
        least_area = max([FEWEST_PIXELS, *(SPECK_SHARE * area_of(outline) for outline in inner)])
    return Objects(
        sorted((o for o in inner if area_of(o) >= least_area), key=lambda o: o[:, 1].min()),
        [outline for outline in cut if area_of(outline) >= least_area],
        [outline for outline in inner if area_of(outline) < least_area],
    )


def _outlines(plane: Plane, blob: Bools, threshold: float) -> Iterator[tuple[Floats, Bools]]:
    """Each body in a blob with its outline, which runs where the contrast is half of the blob's own.

    That is the true edge however blurred it is, and it parts an object from its soft shadow.
    """
    share = plane / _own_contrast(plane, blob)
    near = ndimage.binary_dilation(blob, _NEIGHBOURS, iterations=_MARGIN - 1) & (blob | (plane <= threshold))
    bodies, count = ndimage.label(ndimage.binary_fill_holes(near & (share > 0.5)), _NEIGHBOURS)
    for label in range(1, count + 1):
        body = bodies == label
        if (body & blob).any():
            heights = np.where(body, np.maximum(share, 0.501), np.minimum(share, 0.499))
            contours = find_contours(np.pad(heights, 1), 0.5, fully_connected="high")
            yield max(contours, key=len)[:, ::-1] - 1, body


def _has_an_edge(plane: Plane, outline: Floats) -> bool:
    """Whether the contrast rises in a step, from an eighth of the radius outside the outline to as far in."""
    points = outline[:-1] @ (1, 1j)
    radius = 2 * area_of(outline) / np.abs(points - np.roll(points, 1)).sum()
    normals = np.exp(1j * np.angle(1j * (np.roll(points, 2) - np.roll(points, -2))))
    one, middle, other = (
        ndimage.map_coordinates(plane, [at.imag, at.real], order=1, mode="nearest")
        for at in (points + side * max(radius / 8, 2) * normals for side in (-1, 0, 1))
    )
    return bool(abs(np.median(one - other)) > _STEP * 2 * np.median(middle))


def _own_contrast(plane: Plane, blob: Bools) -> Floats:
    """A tilted plane through the contrast of a blob's body, as the light may fall off along it."""
    rows, columns = np.nonzero(blob & (plane >= np.quantile(plane[blob], 0.9) / 2))
    values, centre = plane[rows, columns], (rows.mean(), columns.mean())
    offsets = np.column_stack([rows, columns]) - centre
    slopes = np.linalg.lstsq(offsets, values - values.mean(), rcond=None)[0]
    middle = np.median(values - offsets @ slopes)
    down, across = (slopes[axis] * (np.arange(plane.shape[axis]) - centre[axis]) for axis in (0, 1))
    return np.asarray(np.maximum(middle + np.add.outer(down, across), np.median(values) / 4))
