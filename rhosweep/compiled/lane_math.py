"""Logarithm, exponential and normal CDF of float32 lanes, to about 1e-6, without calls to libm."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from rhosweep.compiled.jit import inlined
from rhosweep.compiled.lanes import (
    from_bits,
    magnitude,
    maximum,
    minimum,
    multiply_add,
    to_bits,
    to_floats,
    where,
)

Floats = Any
Ints = Any

_FRACTION_BITS = 23
_BITS_OF_ONE = 0x3F800000
_BITS_OF_ROOT_HALF = 0x3F3504F3
# Adding this leaves a float32 no bits for a fraction, so it rounds to a whole number.
_ROUNDER = 1.5 * 2**_FRACTION_BITS


def _fit(function: Callable[[Any], Any], degree: int, low: float, high: float) -> tuple[float, ...]:
    """Coefficients of a near-best polynomial, lowest power first."""
    series = Chebyshev.interpolate(function, degree, domain=(low, high))
    return tuple(float(c) for c in series.convert(kind=Polynomial).coef)


_LOG2_OVER_X = _fit(lambda x: np.log1p(x) / x / np.log(2), 6, 0.5**0.5 - 1, 2**0.5 - 1)
_EXP2 = _fit(np.exp2, 6, -0.5, 0.5)
# Abramowitz and Stegun, formula 26.2.19.
_TAIL = (1.0, 0.0498673470, 0.0211410061, 0.0032776263, 0.0000380036, 0.0000488906, 0.0000053830)


@inlined
def _polynomial(c: tuple[float, ...], x: Floats) -> Floats:
    """Of degree six, by Estrin's scheme: its chain of dependent steps is half of Horner's."""
    square = x * x
    low = multiply_add(multiply_add(x, c[3], c[2]), square, multiply_add(x, c[1], c[0]))
    high = multiply_add(square, c[6], multiply_add(x, c[5], c[4]))
    return multiply_add(high, square * square, low)


@inlined
def split_exponent(x: Floats) -> tuple[Floats, Ints]:
    """`x` as a mantissa in [1, 2) and a power of two. Zero becomes 2⁻¹²⁷."""
    bits = to_bits(x)
    mantissa = from_bits(bits & (2**_FRACTION_BITS - 1) | _BITS_OF_ONE)
    return mantissa, (bits >> _FRACTION_BITS) - 127


@inlined
def log2(x: Floats) -> Floats:
    """For x ≥ 0. Zero gives −127, so that `x * log2(x)` is 0 there."""
    exponent = (to_bits(x) - _BITS_OF_ROOT_HALF) >> _FRACTION_BITS
    rest = from_bits(to_bits(x) - (exponent << _FRACTION_BITS)) - 1
    return multiply_add(_polynomial(_LOG2_OVER_X, rest), rest, to_floats(exponent))


@inlined
def exp2(x: Floats) -> Floats:
    """For x ≤ 0. Never below 2⁻⁶⁰, since arithmetic on subnormal results is slow."""
    x = maximum(x, -60)
    rounded = x + _ROUNDER
    power = _polynomial(_EXP2, x - (rounded - _ROUNDER))
    return from_bits(to_bits(power) + (to_bits(rounded) << _FRACTION_BITS))


@inlined
def normal_cdf(z: Floats) -> Floats:
    power = _polynomial(_TAIL, minimum(magnitude(z), 8))
    for _ in range(4):
        power *= power
    tail = 0.5 / power
    return where(z < 0, tail, 1 - tail)
