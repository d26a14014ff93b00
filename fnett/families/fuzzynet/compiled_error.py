"""`CutError.loss_and_gradient` for crisp weights on many rows, by a compiled loop."""

from functools import cached_property

import numpy as np

from fnett.arrays import Floats
from fnett.families.fuzzynet.propagation import Architecture
from fnett.fuzzy import alpha_levels

_TILE_NUMBERS = 12_000  # in the widest layer's signal, so that a tile's arrays stay in the second-level cache


class CompiledError:
    """Inputs and targets are (cuts, 2, variables, rows), scaled. They are laid out on first use."""

    def __init__(self, architecture: Architecture, inputs: Floats, targets: Floats) -> None:
        self._architecture, self._inputs, self._targets = architecture, inputs, targets

    @cached_property
    def _laid_out(self) -> tuple[Floats, list[tuple[Floats, Floats]]]:
        """The share of each kept cut in each cut, and tiles of inputs and targets as `kernels` takes them."""
        inputs, alphas = self._inputs, alpha_levels(max(len(self._inputs), 2))
        shares, kept = np.column_stack([1 - alphas, alphas]), inputs[[0, -1]]
        if len(inputs) < 3 or np.abs(np.tensordot(shares, kept, 1) - inputs).max() > 1e-13:
            shares, kept = np.eye(len(inputs)), inputs

        def tile(signal: Floats) -> Floats:
            low, high = signal.transpose(1, 2, 0, 3).reshape(2, signal.shape[2], -1)
            return np.ascontiguousarray(np.stack([high + low, high - low]) / 2)

        rows = max(8, min(_TILE_NUMBERS // max(self._architecture.sizes[1:]), 2048) // len(inputs) // 8 * 8)
        blocks = (slice(start, start + rows) for start in range(0, inputs.shape[-1], rows))
        return shares, [(tile(kept[..., block]), tile(self._targets[..., block])) for block in blocks]

    def loss_and_gradient(self, weights: Floats) -> tuple[float, Floats]:
        from fnett.families.fuzzynet.kernels import add_gradient

        (shares, tiles), gradient = self._laid_out, np.zeros(weights.size)
        network = weights.flatten(), np.array(self._architecture.sizes), self._architecture.sigmoid_output
        total = sum(add_gradient(*network, inputs, shares, targets, gradient) for inputs, targets in tiles)
        # The squared errors of both ends add up to twice those of the centre and the radius.
        return 2 * total / self._targets.size, gradient[None] * (4 / self._targets.size)
