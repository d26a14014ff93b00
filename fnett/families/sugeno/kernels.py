"""The default trainer's inner loop: Adam on mini-batches, for one network.

`shrinkage.py` has the equations from departures to a network, and `network.py` those from there to outputs.
A batch is computed in single precision, with rows on the last axis so that loops over them are vectorised.
"""

import math
from typing import Any

import numpy as np

from fnett.arrays import Floats, Ints
from fnett.compiled import kernel

_F = np.float32
# The fields of `Shrinkage.start`, of what `network_of` returns, of `Located` and of `Examples`.
_START = "Tuple((f8[:, ::1], i8[:, ::1], i8[:, ::1], i8))"
_NETWORK = "Tuple((f8[:, ::1], f8[:, ::1], f8[::1], f8[:, :, ::1], f8[::1]))"
_LOCATED = "Tuple((f4[:, ::1], f4[:, ::1], i8[::1]))"
_EXAMPLES = f"Tuple(({_LOCATED}, f4[:, ::1], i8[::1], f4[::1], f4[::1]))"
_BLOCK_ROWS = 256


@kernel("f4(f4)")
def _exp(x: Any) -> Any:
    """For x <= 0, as a series to the 64th power. Unlike the library's, it is vectorised.

    It stops at exp(-30), as products of anything smaller reach subnormal numbers, which are very slow.
    """
    t = max(x, _F(-30)) * _F(1 / 64)
    power = _F(1) + t * (_F(1) + t * (_F(1 / 2) + t * (_F(1 / 6) + t * (_F(1 / 24) + t * _F(1 / 120)))))
    for _ in range(6):
        power *= power
    return power


@kernel("void(f4[:, ::1])")
def _softmax(scores: Floats) -> None:
    """In place, down each column."""
    count, size = scores.shape
    highest, total = scores[0].copy(), np.zeros(size, _F)
    for r in range(1, count):
        for b in range(size):
            highest[b] = max(highest[b], scores[r, b])
    for r in range(count):
        for b in range(size):
            scores[r, b] = _exp(scores[r, b] - highest[b])
            total[b] += scores[r, b]
    for b in range(size):
        highest[b] = _F(1) / total[b]
    for r in range(count):
        for b in range(size):
            scores[r, b] *= highest[b]


@kernel(f"(f8[::1], {_START})")
def parts(vector: Floats, start: Any) -> Any:
    """Views of the departures: log relevance, shift, width, reach, weight, bend, shared and own."""
    sets, set_of_rule, bisections, outputs = start
    rules, inputs = set_of_rule.shape
    shift = inputs
    width = shift + sets.shape[1]
    reach = width + sets.shape[1]
    weight = reach + rules
    bend = weight + rules
    shared = bend + len(bisections)
    own = shared + outputs * (inputs + 1)
    return (
        vector[:shift],
        vector[shift:width],
        vector[width:reach],
        vector[reach:weight],
        vector[weight:bend],
        vector[bend:shared],
        vector[shared:own].reshape(outputs, inputs + 1),
        vector[own:].reshape(rules, outputs, inputs + 1),
    )


@kernel(f"(f8[::1], {_START})")
def network_of(departures: Floats, start: Any) -> Any:
    """(centres, precisions, log weights, consequents, heights of the curves' knots)."""
    log_relevance, shift, width, reach, weight, bend, shared, own = parts(departures, start)
    sets, set_of_rule, bisections, outputs = start
    rules, inputs = set_of_rule.shape
    relevance, sharpness, anchor = np.empty(inputs), np.empty(len(width)), np.empty(inputs)
    for j in range(inputs):
        relevance[j] = math.exp(log_relevance[j])
    for s in range(len(width)):
        sharpness[s] = sets[1, s] * math.exp(width[s])
    centres, precisions = np.empty((rules, inputs)), np.empty((rules, inputs))
    consequents = np.empty((rules, outputs, inputs + 1))
    for r in range(rules):
        of_rule = math.exp(reach[r])
        for j in range(inputs):
            s = set_of_rule[r, j]
            centres[r, j] = sets[0, s] + shift[s]
            precisions[r, j] = sharpness[s] * of_rule * relevance[j] ** 2
            anchor[j] = sets[0, s] * relevance[j]
        for k in range(outputs):
            intercept = shared[k, inputs] + own[r, k, inputs]
            for j in range(inputs):
                consequents[r, k, j] = (shared[k, j] + own[r, k, j]) * relevance[j]
                intercept -= own[r, k, j] * anchor[j]
            consequents[r, k, inputs] = intercept
    heights = np.zeros(len(bend))
    for step in range(len(bend)):
        knot, left, right = bisections[step, 0], bisections[step, 1], bisections[step, 2]
        heights[knot] = bend[knot] + 0.5 * (heights[left] + heights[right])
    return centres, precisions, weight, consequents, heights


@kernel(f"f8[::1](f8[::1], {_START}, {_NETWORK})")
def in_departures(departures: Floats, start: Any, slopes: Any) -> Floats:
    """The chain rule through `network_of`. The slopes in the precisions are those in their logarithms."""
    in_centres, in_precisions, in_log_weights, in_consequents, in_heights = slopes
    log_relevance, _, _, _, _, _, shared, own = parts(departures, start)
    gradient = np.zeros(len(departures))
    in_relevance, in_shift, in_width, in_reach, in_weight, in_bend, in_shared, in_own = parts(gradient, start)
    sets, set_of_rule, bisections, outputs = start
    rules, inputs = set_of_rule.shape
    relevance, anchor = np.empty(inputs), np.empty(inputs)
    for j in range(inputs):
        relevance[j] = math.exp(log_relevance[j])
    for r in range(rules):
        in_weight[r] = in_log_weights[r]
        for j in range(inputs):
            s = set_of_rule[r, j]
            in_shift[s] += in_centres[r, j]
            in_width[s] += in_precisions[r, j]
            in_reach[r] += in_precisions[r, j]
            in_relevance[j] += 2 * in_precisions[r, j]
            anchor[j] = sets[0, s]
        for k in range(outputs):
            in_intercept = in_consequents[r, k, inputs]
            in_own[r, k, inputs] = in_intercept
            in_shared[k, inputs] += in_intercept
            for j in range(inputs):
                in_own[r, k, j] = (in_consequents[r, k, j] - in_intercept * anchor[j]) * relevance[j]
            for j in range(inputs):
                in_shared[k, j] += in_consequents[r, k, j] * relevance[j]
            for j in range(inputs):
                in_relevance[j] += in_own[r, k, j] * own[r, k, j]
    for k in range(outputs):
        for j in range(inputs):
            in_relevance[j] += in_shared[k, j] * shared[k, j]
    for step in range(len(in_bend) - 1, -1, -1):
        knot, left, right = bisections[step, 0], bisections[step, 1], bisections[step, 2]
        in_bend[knot] += in_heights[knot]
        if left != knot:
            in_bend[left] += 0.5 * in_bend[knot]
            in_bend[right] += 0.5 * in_bend[knot]
    return gradient


@kernel(f"f8(f4[:, ::1], {_EXAMPLES}, i8[::1], f4[:, ::1])")
def _errors(outputs: Floats, examples: Any, batch: Ints, errors: Floats) -> float:
    """The negative log-likelihood, with its gradient in `errors`. Classes have no `variances`."""
    _, targets, target_of_row, weights, variances = examples
    loss = 0.0
    for k in range(len(outputs)):
        for b in range(len(batch)):
            errors[k, b] = outputs[k, b]
    if len(variances) == 0:
        _softmax(errors)
    for b in range(len(batch)):
        row = batch[b]
        agreement = _F(0)
        for k in range(len(outputs)):
            error = errors[k, b] - targets[target_of_row[row], k]
            if len(variances):
                errors[k, b] = weights[row] * error / variances[k]
                loss += 0.5 * error * errors[k, b]
            else:
                agreement += errors[k, b] * targets[target_of_row[row], k]
                errors[k, b] = weights[row] * error
        if len(variances) == 0:  # exact for a row of one class, and a bound for a jittered copy
            loss -= weights[row] * math.log(agreement)
    return loss


@kernel(f"({_NETWORK}, {_LOCATED}, i8[::1])")
def _forward(network: Any, located: Any, batch: Ints) -> Any:
    """The outputs as (outputs, rows), then what led to them."""
    centres, precisions, log_weights, consequents, heights = network
    inputs, places, curved = located
    (rules, outputs, width), size = consequents.shape, len(batch)
    count = width - 1

    terms, affine = np.empty((size, 2 * count + 1), _F), np.empty((size, width), _F)
    for b in range(size):
        row, squares, plain = inputs[batch[b]], terms[b, :count], terms[b, count:]
        for j in range(count):
            squares[j] = row[j] * row[j]
        for j in range(count):
            plain[j] = affine[b, j] = row[j]
        terms[b, 2 * count] = affine[b, count] = 1
        for c in range(len(curved)):
            place = places[batch[b], c]
            knot = int(place)
            affine[b, curved[c]] += heights[knot] + (place - knot) * (heights[knot + 1] - heights[knot])

    quadratics, lines = np.empty((rules, 2 * count + 1), _F), np.empty((rules * outputs, width), _F)
    for r in range(rules):
        constant = log_weights[r]
        for j in range(count):
            pull = precisions[r, j] * centres[r, j]
            quadratics[r, j], quadratics[r, count + j] = -0.5 * precisions[r, j], pull
            constant -= 0.5 * pull * centres[r, j]
        quadratics[r, 2 * count] = constant
    single, double = lines.reshape(-1), consequents.reshape(-1)
    for index in range(lines.size):
        single[index] = double[index]
    strengths = np.dot(quadratics, terms.T)
    _softmax(strengths)
    proposals = np.dot(lines, affine.T)
    blended = np.zeros((outputs, size), _F)
    for r in range(rules):
        for k in range(outputs):
            for b in range(size):
                blended[k, b] += strengths[r, b] * proposals[r * outputs + k, b]
    return blended, terms, affine, lines, strengths, proposals


@kernel(f"f4[:, ::1]({_NETWORK}, {_LOCATED})")
def outputs_of(network: Any, located: Any) -> Floats:
    """(outputs, rows)"""
    size = len(located[0])
    outputs = np.empty((network[3].shape[1], size), _F)
    for first in range(0, size, _BLOCK_ROWS):
        block = _forward(network, located, np.arange(first, min(first + _BLOCK_ROWS, size)))[0]
        for k in range(len(block)):
            for b in range(block.shape[1]):
                outputs[k, first + b] = block[k, b]
    return outputs


@kernel(f"({_NETWORK}, {_EXAMPLES}, i8[::1])")
def on_batch(network: Any, examples: Any, batch: Ints) -> Any:
    """The loss summed over these rows, and its gradient in each part of the network."""
    centres, precisions, _, consequents, heights = network
    _, places, curved = examples[0]
    (rules, count), outputs, size = centres.shape, consequents.shape[1], len(batch)
    blended, terms, affine, lines, strengths, proposals = _forward(network, examples[0], batch)
    errors = np.empty((outputs, size), _F)
    loss = _errors(blended, examples, batch, errors)

    # From here on, `proposals` holds the gradient in the proposals.
    in_scores = np.zeros((rules, size), _F)
    for r in range(rules):
        for k in range(outputs):
            proposal = proposals[r * outputs + k]
            for b in range(size):
                blame = strengths[r, b] * errors[k, b]
                in_scores[r, b] += blame * (proposal[b] - blended[k, b])
                proposal[b] = blame
    moments = np.dot(in_scores, terms)
    in_centres, in_precisions, in_weights = (
        np.empty((rules, count)),
        np.empty((rules, count)),
        np.empty(rules),
    )
    for r in range(rules):
        in_weights[r] = moments[r, 2 * count]
        for j in range(count):
            offset = moments[r, count + j] - centres[r, j] * in_weights[r]
            in_centres[r, j] = precisions[r, j] * offset
            spread = moments[r, j] - centres[r, j] * (moments[r, count + j] + offset)
            in_precisions[r, j] = -0.5 * precisions[r, j] * spread
    in_lines, in_consequents = np.dot(proposals, affine).reshape(-1), np.empty(lines.size)
    for index in range(lines.size):
        in_consequents[index] = in_lines[index]
    in_heights = np.zeros(len(heights))
    if len(curved):
        in_affine = np.dot(proposals.T, lines)
        for b in range(size):
            for c in range(len(curved)):
                place, slope = places[batch[b], c], in_affine[b, curved[c]]
                knot = int(place)
                in_heights[knot] += slope * (knot + 1 - place)
                in_heights[knot + 1] += slope * (place - knot)
    return loss, (
        in_centres,
        in_precisions,
        in_weights,
        in_consequents.reshape(consequents.shape),
        in_heights,
    )


@kernel(f"f8(f8[:, ::1], f8[::1], f8, f8, {_START}, {_EXAMPLES}, i8[:, ::1], f8, f8[::1], UniTuple(f8, 2))")
def adam(
    state: Floats,
    units: Floats,
    penalty: float,
    cost_of_relevance: float,
    start: Any,
    examples: Any,
    batches: Ints,
    scale: float,
    rates: Floats,
    forgetting: tuple[float, float],
) -> float:
    """A step for each batch, whose loss counts `scale` times. It returns their mean loss for a row.

    `state` is the vector and the running means of its gradient and of that squared (Kingma and Ba 2015).
    """
    vector, mean, square = state[0], state[1], state[2]
    departures, total = np.empty(len(units)), 0.0
    for step in range(len(batches)):
        for i in range(len(units)):
            departures[i] = vector[i] * units[i]
        network = network_of(departures, start)
        loss, slopes = on_batch(network, examples, batches[step])
        total += loss
        gradient = in_departures(departures, start, slopes)
        for j in range(network[0].shape[1]):
            gradient[j] += cost_of_relevance * math.exp(departures[j]) / scale
        rate = rates[step]
        for i in range(len(units)):
            slope = scale * gradient[i] * units[i] + penalty * vector[i]
            mean[i] += forgetting[0] * (slope - mean[i])
            square[i] += forgetting[1] * (slope * slope - square[i])
            vector[i] -= rate * (_F(mean[i]) / (np.sqrt(_F(square[i])) + _F(1e-8)))
    return total / batches.size
