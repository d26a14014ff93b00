"""The inner loop of the usual Mamdani system."""

import numpy as np

from fnett.arrays import Floats, Ints
from fnett.compiled import kernel


@kernel("f8[::1](f8[:, ::1], f8[:, ::1], i8[:, ::1], f8[::1], f8[::1], b1)")
def centroids(
    heights: Floats, sets: Floats, spans: Ints, nodes: Floats, widths: Floats, clip: bool
) -> Floats:
    """(rows,): the centroid of the greatest of the `sets`, each clipped at its height or else scaled by it.

    `heights` is (sets, rows) and `sets` is (sets, nodes). Set s is zero outside the nodes `spans[s]`.
    """
    found, joined, moments = np.empty(heights.shape[1]), np.zeros(len(nodes)), nodes * widths
    for row in range(len(found)):
        first, last = len(nodes), 0
        for s in range(len(sets)):
            height, start, stop = heights[s, row], spans[s, 0], spans[s, 1]
            if height > 0:
                first, last = min(first, start), max(last, stop)
                own, into = sets[s, start:stop], joined[start:stop]
                for node in range(len(own)):
                    degree = (own[node] if own[node] < height else height) if clip else own[node] * height
                    into[node] = degree if degree > into[node] else into[node]
        area = moment = 0.0
        degrees, own_widths, own_moments = joined[first:last], widths[first:last], moments[first:last]
        for node in range(len(degrees)):
            area += degrees[node] * own_widths[node]
            moment += degrees[node] * own_moments[node]
            degrees[node] = 0.0
        found[row] = moment / area if area > 0 else np.nan
    return found
