"""The ways to compile a kernel's helpers. None allocates, so none has to count references.

numba optimises a helper again inside each of its callers, all the way up. The first compilation is
short only if large helpers stay out of line and the chain of calls is shallow.
"""

from typing import Any

from numba import types
from numba.extending import intrinsic, register_jitable

# A callee inherits `forceinline` from its caller unless it says otherwise.
helper = register_jitable(error_model="numpy", _nrt=False, forceinline=False)
inline = register_jitable(error_model="numpy", _nrt=False, forceinline=True)


@intrinsic
def out_of_line(_: Any) -> Any:
    """Keep the function that calls this from being copied into its callers."""

    def generate(_context: Any, builder: Any, *_: Any) -> None:
        builder.function.attributes.add("noinline")

    return types.void(), generate
