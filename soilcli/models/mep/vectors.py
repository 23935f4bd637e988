"""Vector and bit instructions for the innermost loops, which numba would leave scalar."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from soilcli.expression.compiled import CODES
from soilcli.models.mep.compiling import instruction
from soilcli.models.mep.layout import (
    GROUP,
    LANES,
    PROBE_CHOICE,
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
_VALUE_BITS = ir.VectorType(_INT, LANES)

ARITHMETIC = [CODES[name] for name in ("add", "sub", "mul", "div")]
CHOICES = [[1, 1, 1], [-1, 1, 1], [1, -1, 1], [1, 1, -1]]
"""What `probe_arithmetic` reads for each: the addend's sign, then -1 to multiply or to divide."""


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


def _counter(emit: Callable[[Any, Any], Any]) -> Any:
    """Return an instruction that counts some of the bits of a word."""
    signature = types.int64(types.uint64)
    return instruction(lambda _, bits: (signature, lambda _, b, __, args: emit(b, args[0])))


count_bits = _counter(lambda builder, bits: builder.ctpop(bits))
leading_zeros = _counter(lambda builder, bits: builder.ctlz(bits, cgutils.true_bit))
trailing_zeros = _counter(lambda builder, bits: builder.cttz(bits, cgutils.true_bit))


@instruction
def cross_group(_: Any, mother: Any, father: Any, one: Any, two: Any, at: Any, swap: Any) -> Any:
    """Copy a group of genes from parents to children, crosswise where `swap` has a bit set."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        pointers = _pointers(context, builder, signature, args, _GENES)
        groups = [builder.gep(pointer, [args[4]]) for pointer in pointers]
        a, b = (builder.load(group, align=4) for group in groups[:2])
        swapped = builder.bitcast(builder.trunc(args[5], ir.IntType(GROUP)), _FLAGS)
        builder.store(builder.select(swapped, b, a), groups[2], align=4)
        builder.store(builder.select(swapped, a, b), groups[3], align=4)

    return types.void(mother, father, one, two, types.intp, types.uint64), generate


@instruction
def find_slots(_: Any, genes: Any, slots: Any, at: Any) -> Any:
    """Write the slots of a group of genes, and return a bit for each gene that is computed."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        source, target = _pointers(context, builder, signature, args, _GENES)
        group = builder.load(builder.gep(source, [args[2]]), align=4)
        symbols = builder.trunc(builder.lshr(group, _GENES(SYMBOL_SHIFT)), _SLOTS)
        computed = builder.icmp_signed("<", symbols, _SLOTS(VARIABLE))
        first = builder.trunc(builder.mul(args[2], _INT(GROUP)), _SLOTS.element)
        firsts = builder.insert_element(_SLOTS(0), first, _INT(0))
        firsts = builder.shuffle_vector(firsts, firsts, _GENES(0))
        positions = builder.add(firsts, _SLOTS(list(range(GROUP))))
        target = builder.gep(builder.bitcast(target, _SLOTS.as_pointer()), [args[2]])
        builder.store(builder.select(computed, positions, symbols), target, align=2)
        return builder.zext(builder.bitcast(computed, ir.IntType(GROUP)), _INT)

    return types.uint64(genes, slots, types.intp), generate


@instruction
def probe_arithmetic(_: Any, probe: Any, code: Any, a: Any, b: Any, out: Any) -> Any:
    """Apply + - * or / on the probe rows. Working out all four costs less than a wrong branch."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        (rows,) = _pointers(context, builder, signature, args, _VALUES)
        choice = builder.mul(args[1], _INT(3))
        places = [*args[2:4], *(builder.add(choice, _INT(PROBE_CHOICE + k)) for k in range(3))]
        a, b, sign, *picks = (builder.load(builder.gep(rows, [at]), align=8) for at in places)
        result = builder.fadd(a, builder.fmul(b, sign))
        for pick, other in zip(picks, (builder.fmul(a, b), builder.fdiv(a, b)), strict=True):
            picked = builder.icmp_signed("<", builder.bitcast(pick, _VALUE_BITS), _VALUE_BITS(0))
            result = builder.select(picked, other, result)
        builder.store(result, builder.gep(rows, [args[4]]), align=8)

    return types.void(probe, *[types.intp] * 4), generate


@instruction
def probe_error(_: Any, probe: Any, slot: Any, squared: Any) -> Any:
    """Return the part of a gene's error that falls on the probe rows."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        (rows,) = _pointers(context, builder, signature, args, _VALUES)
        places = args[1], _INT(PROBE_TARGET), _INT(PROBE_WEIGHT)
        value, target, weight = (builder.load(builder.gep(rows, [at]), align=8) for at in places)
        miss = _call(builder, f"llvm.fabs.v{LANES}f64", _VALUES, builder.fsub(value, target))
        terms = builder.fmul(builder.fmul(miss, weight), builder.select(args[2], miss, _VALUES(1)))
        name, zero = f"llvm.vector.reduce.fadd.v{LANES}f64", _VALUES.element(-0.0)
        return _call(builder, name, _VALUES.element, zero, terms, fastmath=["reassoc"])

    return types.float64(probe, types.intp, types.boolean), generate
