"""Synthetic pictures of shapes whose sizes are known exactly."""

import numpy as np
from PIL import Image
from scipy.special import ellipe

SIZE = (320, 240)


def _turned(centre, angle, fine):
    y, x = (np.mgrid[: SIZE[1] * fine, : SIZE[0] * fine] + 0.5) / fine
    return ((x - centre[0]) + 1j * (y - centre[1])) * np.exp(-1j * np.radians(angle))


def drawn(shape, length, width, angle=0, centre=(160.2, 120.3), fine=1):
    """The share of each pixel that an ellipse or a rectangle covers. With `fine` 1 its edge is hard."""
    z = _turned(centre, angle, fine)
    along, across = np.abs(z.real) / (length / 2), np.abs(z.imag) / (width / 2)
    inside = (np.hypot if shape == "ellipse" else np.maximum)(along, across) < 1
    return inside.reshape(SIZE[1], fine, SIZE[0], fine).mean(axis=(1, 3))


def known(shape, length, width):
    area, perimeter = length * width, 2 * (length + width)
    if shape == "ellipse":
        area, perimeter = area * np.pi / 4, 2 * length * ellipe(1 - (width / length) ** 2)
    return {
        "area": area,
        "perimeter": perimeter,
        "complexity": perimeter**2 / (4 * np.pi * area),
        "elongation": length / width,
        "fill": area / (length * width),
    }


def photograph(cover, ink=40, paper=220, light="even", noise=0):
    y, x = np.mgrid[0 : 1 : SIZE[1] * 1j, 0 : 1 : SIZE[0] * 1j]
    lighting = {
        "even": np.ones_like(x),
        "ramp": 0.25 + 0.6 * x + 0.15 * y,
        "spot": 0.3 + 0.7 * np.exp(-((x - 0.35) ** 2 + (y - 0.4) ** 2) / 0.18),
        "narrow spot": 0.4 + 0.6 * np.exp(-((x - 0.6) ** 2 + (y - 0.6) ** 2) / 0.05),
    }[light]
    cover = cover[..., None]
    values = (cover * np.atleast_1d(ink) + (1 - cover) * np.atleast_1d(paper)) * lighting[..., None]
    values += np.random.default_rng(0).normal(0, noise, values.shape)
    return Image.fromarray(values.squeeze().round().clip(0, 255).astype(np.uint8))
