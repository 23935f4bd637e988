"""The three decorators that compile this package's kernels. No kernel may allocate an array.

numba optimises a function and makes its machine code, and does both again in each function that
calls it, directly or not. Here only an `entry` gets machine code, and only a `row_loop` is unrolled
and vectorised, which halves the compile time. The classes extend private ones of numba.
"""

import gc
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numba
from llvmlite import binding
from numba.core import codegen, compiler

from soilcli.expression.compiled import kernel

_Library: Any = codegen.JITCodeLibrary
_Compiler: Any = compiler.Compiler
_AllFlags: Any = compiler.Flags


class _InnerCode(_Library):
    """A function's LLVM code, which is kept only to be linked into its callers."""

    attribute = "optsize"

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        for function in module.functions:
            if not function.is_declaration:
                function.add_function_attribute(self.attribute)

    def _optimize_final_module(self) -> None:
        pass

    def _optimise(self, **options: Any) -> None:
        passes, builder = self._codegen._module_pass_manager(**options)
        passes.run(self._final_module, builder)

    def _finalize_final_module(self) -> None:
        self._finalized = True

    @property
    def codegen(self) -> Any:
        return SimpleNamespace(set_env=lambda *_: None)  # There is no machine code to write it to.


class _LoopCode(_InnerCode):
    attribute = "noinline"

    def _optimize_final_module(self) -> None:
        self._optimise()


class _EntryCode(_InnerCode):
    codegen = _Library.codegen

    def _finalize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # Callers get a copy from here, in which callees are shared.
        for function in self._final_module.functions:
            if function.linkage == binding.Linkage.linkonce_odr:  # It is a callee.
                # LLVM may then drop the arguments that it ignores. Other code that has this callee
                # must not find the changed one under its name.
                function.linkage, function.name = "internal", f"{function.name}.internal"
        self._optimise(opt=1, loop_vectorize=False)
        _Library._finalize_final_module(self)

    def serialize_using_object_code(self) -> Any:
        """Cache the LLVM code as optimised, since that is shorter and loads faster."""
        shared: Any = self._shared_module
        self._shared_module: Any = None
        try:
            return super().serialize_using_object_code()
        finally:
            self._shared_module = shared


class _Flags(_AllFlags):
    """The options, which typing compares very often. numba's own comparison takes two seconds."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Flags) and self._values == other._values

    def __hash__(self) -> int:
        return len(self._values)


def _options(code: type[_InnerCode]) -> dict[str, Any]:
    class KernelCompiler(_Compiler):
        def compile_extra(self, function: Any) -> Any:
            state, collects = self.state, gc.isenabled()
            state.library = code(state.targetctx.codegen(), function.__qualname__)
            state.library.enable_object_caching()
            state.flags = _Flags(state.flags)
            state.flags.noalias = code is _LoopCode
            gc.disable()  # The compiler makes millions of objects, and few of them are garbage.
            try:
                return super().compile_extra(function)
            finally:
                if collects:
                    gc.enable()

    return {
        "pipeline_class": KernelCompiler,
        "no_cpython_wrapper": code is not _EntryCode,
        "no_cfunc_wrapper": True,
        "no_rewrites": True,
        "_nrt": False,
    }


def entry(function: Callable[..., Any]) -> Any:
    """Compile and cache a kernel that Python calls. Each one adds its callees' compile time."""
    return kernel(function, **_options(_EntryCode))


def inner(function: Any, **options: Any) -> Any:
    """Compile a kernel that only kernels call. A call from Python would end the process."""
    return numba.njit(function, error_model="numpy", **_options(_InnerCode) | options)


def row_loop(function: Callable[..., Any], reordered: bool = False) -> Any:
    """Like `inner`, for loops over vectors. One that it writes may not overlap another argument.

    NaN spreads as usual, also if the additions may be `reordered`.
    """
    fastmath = {"contract", "reassoc"} if reordered else {"contract"}
    return inner(function, fastmath=fastmath, **_options(_LoopCode))
