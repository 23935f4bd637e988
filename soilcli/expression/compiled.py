"""The operator table for numba kernels, and the decorators that compile and cache kernels.

docs/mep.md explains the private parts of numba that are used here, and what each one saves.
"""

import inspect
import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import caching, cgutils, compiler, serialize
from numba.core.runtime import rtsys
from numba.extending import intrinsic, overload, register_jitable

from soilcli.expression import interval_rules
from soilcli.expression.kernel_cache import cache_folder, fingerprint
from soilcli.expression.operators import OPERATORS, if_le

COMPILED = [operator for operator in OPERATORS.values() if operator.arity <= 2]
CODES = {operator.name: code for code, operator in enumerate(COMPILED)}
"""The number by which a kernel knows each operator."""

# For functions that only kernels call, and that allocate no array. An `inline` function is always
# copied into its callers. A `helper` must say that it is not, or it inherits its caller's option.
inline: Any = register_jitable(error_model="numpy", _nrt=False, forceinline=True)
helper: Any = register_jitable(error_model="numpy", _nrt=False, forceinline=False)
llvm_function: Any = intrinsic  # numba's annotations count the typing context as an argument.
_config: Any = numba.config  # Its attributes are made at run time.


def kernel(function: Any = None, **options: Any) -> Any:
    """Compile like `njit`, with IEEE division, and cache the result in the user's cache folder."""
    if function is None:
        return partial(kernel, **options)
    compiled: Any = numba.njit(function, error_model="numpy", nogil=True, **options)
    with suppress(RuntimeError):  # No folder is writable, so each process compiles for itself.
        compiled._cache = _KernelCache(function)
    return compiled


class _ChecksummedCode(caching.CompileResultCacheImpl):
    """Stores machine code with zlib's checksum, because damaged code would crash the process."""

    def reduce(self, cres: Any) -> bytes:
        return zlib.compress(serialize.dumps(super().reduce(cres)), level=0)

    def rebuild(self, target_context: Any, payload: bytes) -> Any:
        code = pickle.loads(zlib.decompress(payload))  # noqa: S301  numba stores pickles.
        return super().rebuild(target_context, code)


class _KernelCache(caching.FunctionCache):
    """What `njit(cache=True)` installs, except that a damaged or full cache only costs time."""

    _impl_class: Any = _ChecksummedCode

    def __init__(self, function: Any) -> None:
        self._package = Path(inspect.getfile(function)).parent
        previous, _config.CACHE_DIR = _config.CACHE_DIR, str(cache_folder(self._package))
        try:
            super().__init__(function)
        finally:
            _config.CACHE_DIR = previous

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        # numba does not notice an edit to a callee in another file. The fingerprint does, also in
        # the folders that numba falls back on when ours cannot be written.
        return super()._index_key(sig, codegen), fingerprint(self._package)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            # numba's own method first imports all of its compiler, which takes 0.25 s a process.
            rtsys.initialize(target_context)
            return self._load_overload(sig, target_context)
        except Exception:  # Unpickling a damaged file can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):  # The disk is full, or the damaged index could not be replaced.
            super().save_overload(sig, data)


@overload(if_le, strict=False)
def _scalar_if_le(a: Any, b: Any, then: Any, otherwise: Any) -> Callable[..., Any]:
    return lambda a, b, then, otherwise: then if a <= b else otherwise


for _, _rule in inspect.getmembers(interval_rules, inspect.isfunction):
    register_jitable(error_model="numpy", no_cfunc_wrapper=True)(_rule)


def _switch(builder: Any, code: Any, emit: Callable[[Any], None]) -> None:
    """Emit a jump on an operator's code, with `emit(operator)` as each branch."""
    end = builder.append_basic_block("done")
    switch = builder.switch(code, end)
    for number, operator in enumerate(COMPILED):
        branch = builder.append_basic_block(operator.name)
        switch.add_case(code.type(number), branch)
        builder.position_at_end(branch)
        emit(operator)
        builder.branch(end)
    builder.position_at_end(end)


def _scalar_flags() -> Any:
    flags: Any = compiler.Flags()
    flags.error_model = "numpy"
    flags.forceinline = True
    return flags


def _call(context: Any, builder: Any, function: Any, result: Any, args: list[Any]) -> Any:
    """Emit a call of a scalar function that never raises, for LLVM to inline."""
    signature = result(*[types.float64] * len(args))
    compiled = context.compile_subroutine(builder, function, signature, flags=_scalar_flags())
    return context.call_internal_no_propagate(builder, compiled.fndesc, signature, args)[1]


def _declare_independent(builder: Any, accesses: list[Any], latch: Any) -> None:
    """Tell LLVM that no turn of a loop reads what another writes.

    It would otherwise compare the addresses, and take the scalar loop when they are equal.
    """
    loop = ir.MDValue(builder.module, (), name=str(len(builder.module.metadata)))
    loop.operands = (loop,)  # A loop's identifier refers to itself.
    latch.set_metadata("llvm.loop", loop)
    for access in accesses:
        access.set_metadata("llvm.mem.parallel_loop_access", loop)


@llvm_function
def apply_rows(_: Any, code: Any, values: Any, a: Any, b: Any, out: Any, n: Any) -> Any:
    """Set `values[out, :n]` to the operator on `values[a, :n]` and `values[b, :n]`.

    `values` is a C-ordered float64 matrix, and `out` may be `a` or `b`. An operator of one
    argument ignores `b`. Return whether every result is finite, which costs nothing if unused.
    """

    def generate(context: Any, builder: Any, signature: Any, args: list[Any]) -> Any:
        matrix = context.make_array(signature.args[1])(context, builder, args[1])
        width = builder.extract_value(matrix.shape, 1)
        *sources, target = (builder.gep(matrix.data, [builder.mul(r, width)]) for r in args[2:5])
        bits = ir.IntType(64)
        faults = cgutils.alloca_once_value(builder, bits(0))

        def emit(operator: Any) -> None:
            with cgutils.for_range(builder, args[5]) as loop:
                cells = [builder.gep(row, [loop.index]) for row in sources[: operator.arity]]
                operands = [builder.load(cell) for cell in cells]
                value = _call(context, builder, operator.compute, types.float64, operands)
                store = builder.store(value, builder.gep(target, [loop.index]))
                fault = builder.bitcast(builder.fsub(value, value), bits)  # 0 if it is finite.
                builder.store(builder.or_(builder.load(faults), fault), faults)
                body = builder.basic_block
            _declare_independent(builder, [*operands, store], body.terminator)

        _switch(builder, args[0], emit)
        return builder.icmp_unsigned("==", builder.load(faults), bits(0))

    return types.boolean(types.intp, values, *[types.intp] * 4), generate


@llvm_function
def apply_interval(_: Any, code: Any, a: Any, A: Any, b: Any, B: Any) -> Any:
    """Return the operator's range for finite ranges [a, A] and [b, B], or NaNs if undefined."""
    pair = types.UniTuple(types.float64, 2)

    def generate(context: Any, builder: Any, _: Any, args: list[Any]) -> Any:
        result = cgutils.alloca_once(builder, context.get_value_type(pair), zfill=True)

        def emit(operator: Any) -> None:
            ends = list(args[1 : 1 + 2 * operator.arity])
            builder.store(_call(context, builder, operator.interval, pair, ends), result)

        _switch(builder, args[0], emit)
        return builder.load(result)

    return pair(types.intp, *[types.float64] * 4), generate
