"""Hints to the allocator and to the processor's cache. Neither changes a result."""

import ctypes
import sys
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

# A smaller job is quicker if it reuses the pages that it has.
_MANY_EDGES = 3_000_000


def release_freed_memory(edges: int) -> None:
    """glibc keeps freed arrays of up to 32 MB, which the next large ones would come on top of."""
    if (
        edges > _MANY_EDGES
        and sys.platform == "linux"
        and hasattr(libc := ctypes.CDLL(None), "malloc_trim")
    ):
        libc.malloc_trim(0)


@intrinsic
def prefetch(_: Any, array: Any, position: Any) -> Any:
    """In a kernel, start to load `array.flat[position]`, which may lie past the end."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        # For reading, into all levels of the cache, as data.
        how = [cgutils.int32_t(flag) for flag in (0, 3, 1)]
        kind = ir.FunctionType(ir.VoidType(), [address.type, *(flag.type for flag in how)])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *how])

    return types.void(array, types.intp), generate
