"""From scores to shares that add up to 1."""

import numpy as np

from fnett.arrays import Floats

LOWEST_EXPONENT = -40.0  # products of anything smaller reach subnormal numbers, which are very slow


def softmax(scores: Floats) -> Floats:
    """exp(score) over the sum of those along the last axis but one, as rows lie on the last."""
    shares: Floats = scores - scores.max(axis=-2, keepdims=True)
    np.exp(np.maximum(shares, LOWEST_EXPONENT, out=shares), out=shares)
    shares *= 1 / shares.sum(axis=-2, keepdims=True)
    return shares
