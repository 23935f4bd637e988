"""Four steps of the innermost loops, written as vector instructions in LLVM.

Each docstring gives the plain loop that the function stands for. docs/mep.md explains how to
read the code, and how much slower the plain loops are.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from soilcli.expression.compiled import llvm_function
from soilcli.models.mep.layout import (
    GROUP,
    LANES,
    PROBE_TARGET,
    PROBE_WEIGHT,
    SYMBOL_SHIFT,
    VARIABLE,
)

_INT = ir.IntType(64)
_GENES = ir.VectorType(ir.IntType(32), GROUP)
_SLOTS = ir.VectorType(ir.IntType(16), GROUP)
_FLAGS = ir.VectorType(ir.IntType(1), GROUP)
_VALUES = ir.VectorType(ir.DoubleType(), LANES)


def _pointers(context: Any, builder: Any, signature: Any, args: Any, vector: Any) -> list[Any]:
    """Return the data of each array among the arguments, as a pointer to vectors."""
    return [
        builder.bitcast(context.make_array(kind)(context, builder, arg).data, vector.as_pointer())
        for kind, arg in zip(signature.args, args, strict=True)
        if isinstance(kind, types.Array)
    ]


def _call(builder: Any, name: str, result: Any, *args: Any, **flags: Any) -> Any:
    kind = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args, **flags)


def _repeat(builder: Any, value: Any, count: int) -> Any:
    """Return a vector that holds `value` in each of `count` places."""
    vector = builder.insert_element(ir.VectorType(value.type, count)(None), value, _INT(0))
    return builder.shuffle_vector(vector, vector, ir.VectorType(ir.IntType(32), count)(0))


@llvm_function
def cross_group(_: Any, mother: Any, father: Any, one: Any, two: Any, at: Any, swap: Any) -> Any:
    """Copy a group of genes from parents to children, crosswise where `swap` has a bit set.

    for k, i in enumerate(range(at * GROUP, (at + 1) * GROUP)):
        one[i], two[i] = (father[i], mother[i]) if swap >> k & 1 else (mother[i], father[i])
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        pointers = _pointers(context, builder, signature, args, _GENES)
        groups = [builder.gep(pointer, [args[4]]) for pointer in pointers]
        a, b = (builder.load(group, align=4) for group in groups[:2])
        swapped = builder.bitcast(builder.trunc(args[5], ir.IntType(GROUP)), _FLAGS)
        builder.store(builder.select(swapped, b, a), groups[2], align=4)
        builder.store(builder.select(swapped, a, b), groups[3], align=4)

    return types.void(mother, father, one, two, types.intp, types.uint64), generate


@llvm_function
def find_slots(_: Any, genes: Any, slots: Any, at: Any) -> Any:
    """Write the slots of a group of genes, and return a bit for each gene that is computed.

    for k, i in enumerate(range(at * GROUP, (at + 1) * GROUP)):
        symbol = genes[i] >> SYMBOL_SHIFT
        slots[i] = i if symbol < VARIABLE else symbol
        result |= (symbol < VARIABLE) << k
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        source, target = _pointers(context, builder, signature, args, _GENES)
        group = builder.load(builder.gep(source, [args[2]]), align=4)
        symbols = builder.trunc(builder.lshr(group, _GENES(SYMBOL_SHIFT)), _SLOTS)
        computed = builder.icmp_signed("<", symbols, _SLOTS(VARIABLE))
        first = builder.trunc(builder.mul(args[2], _INT(GROUP)), _SLOTS.element)
        positions = builder.add(_repeat(builder, first, GROUP), _SLOTS(list(range(GROUP))))
        target = builder.gep(builder.bitcast(target, _SLOTS.as_pointer()), [args[2]])
        builder.store(builder.select(computed, positions, symbols), target, align=2)
        return builder.zext(builder.bitcast(computed, ir.IntType(GROUP)), _INT)

    return types.uint64(genes, slots, types.intp), generate


@llvm_function
def probe_arithmetic(_: Any, probe: Any, code: Any, a: Any, b: Any, out: Any) -> Any:
    """Apply + - * or / on the probe rows. Computing all four is faster than branching on `code`.

    x, y = probe[a], probe[b]
    probe[out] = [x + y, x - y, x * y, x / y][code]
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        (rows,) = _pointers(context, builder, signature, args, _VALUES)
        a, b = (builder.load(builder.gep(rows, [at]), align=8) for at in args[2:4])
        codes = _repeat(builder, args[1], LANES)
        result = builder.fadd(a, b)
        for code, operation in enumerate((builder.fsub, builder.fmul, builder.fdiv), 1):
            chosen = builder.icmp_signed("==", codes, codes.type(code))
            result = builder.select(chosen, operation(a, b), result)
        builder.store(result, builder.gep(rows, [args[4]]), align=8)

    return types.void(probe, *[types.intp] * 4), generate


@llvm_function
def probe_error(_: Any, probe: Any, slot: Any, squared: Any) -> Any:
    """Return the part of a gene's error that falls on the probe rows.

    sum(probe[PROBE_WEIGHT] * abs(probe[slot] - probe[PROBE_TARGET]) ** (2 if squared else 1))
    """

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        (rows,) = _pointers(context, builder, signature, args, _VALUES)
        places = args[1], _INT(PROBE_TARGET), _INT(PROBE_WEIGHT)
        value, target, weight = (builder.load(builder.gep(rows, [at]), align=8) for at in places)
        residual = _call(builder, f"llvm.fabs.v{LANES}f64", _VALUES, builder.fsub(value, target))
        terms = builder.fmul(
            builder.fmul(residual, weight), builder.select(args[2], residual, _VALUES(1))
        )
        name, zero = f"llvm.vector.reduce.fadd.v{LANES}f64", _VALUES.element(-0.0)
        return _call(builder, name, _VALUES.element, zero, terms, fastmath=["reassoc"])

    return types.float64(probe, types.intp, types.boolean), generate
