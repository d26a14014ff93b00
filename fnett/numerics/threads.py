"""The one way in which a fit uses several cores. It pays where the work is in kernels or in BLAS."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# A new thread starts from the default, so work that is already spread is not spread again.
_cores: ContextVar[int] = ContextVar("cores", default=1)


@contextmanager
def using_cores(count: int) -> Iterator[None]:
    """Let `each` use this many cores. Whoever calls `fit` decides, as it knows what else runs."""
    token = _cores.set(count)
    try:
        yield
    finally:
        _cores.reset(token)


def each(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """`map`, on the cores that the fit may use. Results come in the order of the items.

    They are the same at any count of cores if the calls share nothing that changes. So give each item a
    generator of its own from `rng.spawn`, and call `on_step` in the loop over the results.
    """
    items, cores = list(items), _cores.get()
    # Three items on two cores take half as long again as one if they share the cores, and twice if one waits.
    threads = len(items) if len(items) < 2 * cores else cores
    if threads < 2:
        yield from map(function, items)
        return
    pool = ThreadPoolExecutor(threads)
    try:
        yield from pool.map(function, items)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
