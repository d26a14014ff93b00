"""How far each pixel differs from a plain background that is unevenly lit."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.polynomial.legendre import legvander
from PIL import Image
from scipy import ndimage

from fnett.arrays import Bools, Floats
from fnett.images.photographs import Plane, channels

_SIDE = 160
"""Light changes slowly, so it is fitted on a copy with at most this many pixels on a side."""
_DEGREES = (2, 2, 4, 4, 6, 6, 6)
"""Of the surface in each round. The first are too stiff to follow an object."""
_BLUR = 0.8
"""In pixels. It calms noise and the steps of a slanted edge, and hardly rounds a corner."""


class Contrast(NamedTuple):
    plane: Plane
    """The distance in colour from the background, which is 0 on it."""
    noise: float
    """How large that distance gets on the background itself."""


def contrast(image: Image.Image) -> Contrast:
    shrink = min(_SIDE / max(image.size), 1)
    size = (max(round(image.width * shrink), 1), max(round(image.height * shrink), 1))
    small = np.dstack([_resized(plane, size, Image.Resampling.BOX) for plane in channels(image)])
    terms, weights, plain = _lighting(small.astype(float))
    squares = np.zeros(image.size[::-1], dtype=np.float32)
    down, across = (legvander(_places(count), _DEGREES[-1]).astype(np.float32) for count in squares.shape)
    for plane, own in zip(channels(image), weights.T, strict=True):
        coefficients = np.zeros(terms.shape, dtype=np.float32)
        coefficients[terms] = own
        plane -= down @ coefficients @ across.T
        squares += ndimage.gaussian_filter(plane, _BLUR, output=plane) ** 2
    distance = np.sqrt(squares, out=squares)
    sampled = _resized(distance, size, Image.Resampling.NEAREST)[plain]
    # The last term is two steps of an 8-bit image, for drawings that have no noise at all.
    return Contrast(distance, float(3 * np.quantile(sampled, 0.8) + np.abs(small).max() / 128))


def _lighting(small: Floats) -> tuple[Bools, Floats, Bools]:
    """A polynomial surface through the background: its terms, their weights, and the pixels that it fits.

    Each round fits the pixels that lay near the last surface, which leaves the objects out.
    """
    degrees = np.add.outer(*[np.arange(_DEGREES[-1] + 1)] * 2)
    terms = degrees <= _DEGREES[-1]
    down, across = (legvander(_places(count), _DEGREES[-1]) for count in small.shape[:2])
    basis = np.einsum("ri,cj->rcij", down, across)[:, :, terms]
    plain = smooth = _smooth_region(small)
    weights = np.zeros((basis.shape[2], small.shape[2]))
    for degree in _DEGREES:
        used = degrees[terms] <= degree
        rows = basis[plain][:, used]
        weights[used] = np.linalg.lstsq(rows.T @ rows, rows.T @ small[plain], rcond=1e-9)[0]
        misfit = np.linalg.norm(small - basis @ weights, axis=2)
        plain = misfit <= 4 * np.median(misfit[smooth]) + 1e-3 * np.abs(small).max()
    return terms, weights, plain


def _smooth_region(small: Floats) -> Bools:
    """The region free of edges that has most of the picture's border. It may be light or dark."""
    slopes = _norm(ndimage.gaussian_gradient_magnitude(plane, 1) for plane in small.transpose(2, 0, 1))
    labels, _ = ndimage.label(slopes <= 2 * np.median(slopes) + 2e-3 * np.abs(small).max())
    border = np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]])
    if not border.any():
        return np.ones(labels.shape, dtype=bool)
    return np.asarray(labels == np.bincount(border[border > 0]).argmax())


def _norm(planes: Iterable[Floats]) -> Floats:
    return np.asarray(np.linalg.norm(list(planes), axis=0))


def _places(count: int) -> Floats:
    """The centres of pixels, on a side that runs from -1 to 1."""
    return (2 * np.arange(count) + 1) / count - 1


def _resized(plane: Plane, size: tuple[int, int], method: Image.Resampling) -> Plane:
    return np.asarray(Image.fromarray(plane).resize(size, method))
