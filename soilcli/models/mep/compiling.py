"""The ways to compile a kernel's helpers. None allocates, so none has to count references.

numba optimises a helper again inside each of its callers, all the way up. The first compilation is
short only if large helpers stay out of line.

Kernels cast indices to unsigned types, which spares the test for a negative index, and literal
arguments to plain ones, which spares a second compilation of the helper.
"""

from typing import Any

from numba import types
from numba.extending import intrinsic, register_jitable

# A callee inherits `forceinline` from its caller unless it says otherwise.
helper: Any = register_jitable(error_model="numpy", _nrt=False, forceinline=False)
inline: Any = register_jitable(error_model="numpy", _nrt=False, forceinline=True)
instruction: Any = intrinsic  # A type checker would count its typing context as an argument.


@instruction
def out_of_line(_: Any) -> Any:
    """Keep the function that calls this from being copied into its callers."""

    def generate(_context: Any, builder: Any, *_: Any) -> None:
        builder.function.attributes.add("noinline")

    return types.void(), generate
