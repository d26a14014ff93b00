"""The finite fields that Einarsson's addresses need: GF(q) for q a prime or a power of two."""

import functools

import numpy as np

from fnett.arrays import Ints


def is_power_of_two(q: int) -> bool:
    return q & (q - 1) == 0


def has_field(q: int) -> bool:
    return is_power_of_two(q) or all(q % divisor for divisor in range(2, q))


@functools.cache
def primitive_powers(q: int) -> Ints:
    """1, B, ..., B^(q - 2) for a primitive element B: every element but zero, once.

    For a prime, B is the least primitive root. For 2^k, B is x modulo the least primitive polynomial.
    """
    for candidate in range(1, q):
        powers = [1]
        for _ in range(q - 1):
            if is_power_of_two(q):
                doubled = powers[-1] << 1
                powers.append(doubled ^ (q | candidate) if doubled >= q else doubled)
            else:
                powers.append(powers[-1] * candidate % q)
        if powers.pop() == 1 and len(set(powers)) == q - 1:
            return np.array(powers)
    raise ValueError(f"{q} is neither a prime nor a power of two")


def einarsson_addresses(q: int, chips: int) -> Ints:
    """(q, chips): g (1, B, ..., B^(chips - 1)) for g = 0 and each power of B."""
    exponents = np.add.outer(np.arange(q - 1), np.arange(chips)) % (q - 1)
    return np.vstack([np.zeros(chips, dtype=np.int64), primitive_powers(q)[exponents]])
