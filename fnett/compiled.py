"""The one way to compile a loop. Importing this imports numba, so only `kernels` modules do."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from fnett.errors import log

Function = TypeVar("Function", bound=Callable[..., Any])

# All of fastmath but "nnan" and "ninf", which would make tests for divergence always false.
_FAST_MATH = {"reassoc", "contract", "nsz", "arcp", "afn"}


@functools.cache
def _announce() -> None:
    log.info("Compiling numerical loops. This takes a few seconds, once for each install.")


def kernel(signature: str, *, inline: bool = False) -> Callable[[Function], Function]:
    """Compile at import for one signature, such as `"f8(f8[:, ::1], i8)"`, and cache the code on disk.

    The cache misses edits to a callee in another file, so a kernel calls only kernels of its own file.
    `inline` is for a short loop that other kernels call for each row, where passing arrays would cost more.
    """

    def compile_function(function: Function) -> Function:
        jit = functools.partial(
            numba.njit, signature, fastmath=_FAST_MATH, nogil=True, error_model="numpy", forceinline=inline
        )
        with event.install_timer("numba:compile", lambda _seconds: _announce()):
            try:
                return cast(Function, jit(cache=True)(function))
            except RuntimeError:  # no folder is writable
                return cast(Function, jit()(function))

    return compile_function
