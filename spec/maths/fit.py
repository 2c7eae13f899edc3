"""Fits the coefficient tables of kernels/formulas, and prints them as C. Needs mpmath and NumPy.

    python spec/maths/fit.py [TABLE...]

Each fit minimises the largest relative error of the finished function, by Lawson's reweighted
least squares. Coefficients are rounded one at a time, so that the rest can make up for each.
"""

import decimal
import sys

import mpmath as mp
import numpy as np

mp.mp.dps = decimal.getcontext().prec = 90
POINTS = 160


def exponential(r):
    return r, (mp.expm1(r) - r) / r**2, r**2 / mp.expm1(r)


def sine(r):
    return r * r, (mp.sin(r) - r) / r**3, r**3 / mp.sin(r)


def logarithm(s):
    return s * s, 2 * (mp.atanh(s) - s) / s**3, s**3 / (2 * mp.atanh(s))


def long_logarithm(s):
    return s * s, 2 * (mp.atanh(s) - s - s**3 / 3) / s**5, s**5 / (2 * mp.atanh(s))


def error_function(x):
    exponent = -mp.log(mp.erfc(x))
    return x, (exponent - 2 / mp.sqrt(mp.pi) * x) / x**2, x**2 * mp.erfc(x) / mp.erf(x)


def normal_tail(x):
    ratio = mp.ncdf(-x) * mp.exp(x * x / 2)
    return x, ratio, 1 / ratio


# A target maps a point to the variable, the value wanted, and the weight of an error in it. For
# float32 and then float64 come the range, and the terms above and below the fraction bar.
TABLES = {
    "EXP": (exponential, (-0.347, 0.347, 5, 1), (-0.347, 0.347, 10, 1)),
    "LOG": (logarithm, (0, 0.2, 3, 1), (0, 0.2, 7, 1)),
    "LONG_LOG": (long_logarithm, (0, 0.2, 3, 1), (0, 0.2, 8, 1)),
    "SINE": (sine, (0, 1.59, 4, 1), (0, 1.571, 8, 1)),
    "ERF": (error_function, (0, 4, 3, 4), (0, 6, 8, 8)),
    "TAIL": (normal_tail, (0, 15, 5, 6), (0, 39, 10, 11)),
}


def solve(matrix, right):
    rows = np.column_stack([matrix, right])
    for i in range(len(rows)):
        pivot = rows[i] / rows[i, i]
        rows -= np.outer(rows[:, i], pivot)
        rows[i] = pivot
    return rows[:, -1]


def fit(target, dtype, low, high, above, below):
    """Returns the numerator, the denominator (which starts with 1) and the largest error."""
    nodes = [(1 - mp.cospi(mp.mpf(2 * i + 1) / (2 * POINTS))) / 2 for i in range(POINTS)]
    samples = [target(low + (high - low) * node) for node in nodes]
    x, wanted, weight = np.array([[decimal.Decimal(str(v)) for v in row] for row in samples]).T
    powers = np.array([x**k for k in range(max(above, below))]).T
    columns = np.column_stack([powers[:, :above], -wanted[:, None] * powers[:, 1:below]])
    degrees = [*range(above), *range(1, below)]
    free = sorted(range(len(degrees)), key=degrees.__getitem__)
    terms = np.full(len(free), decimal.Decimal(0))
    emphasis = denominator = x**0
    rounds = 40
    while free:
        for _ in range(rounds):
            terms[free] = 0
            weighted = columns[:, free].T * (emphasis * (weight / denominator) ** 2)
            terms[free] = solve(weighted @ columns[:, free], weighted @ (wanted - columns @ terms))
            denominator = 1 + powers[:, 1:below].dot(terms[above:]) if below > 1 else x**0
            errors = abs((columns @ terms - wanted) * weight / denominator)
            emphasis = emphasis * errors / (emphasis @ errors) + decimal.Decimal("1e-7")
        settled = free.pop(0)
        terms[settled] = decimal.Decimal(float(dtype(terms[settled])))
        rounds = 4
    return terms[:above], [1, *terms[above:]], max(errors)


for name in sys.argv[1:] or TABLES:
    target, *shapes = TABLES[name]
    for dtype, shape in zip((np.float32, np.float64), shapes, strict=True):
        *tables, error = fit(target, dtype, *shape)
        print(f"/* {name}, {dtype.__name__}: within 2^{np.log2(float(error)):.1f} */")
        for table in tables[: 1 + (shape[-1] > 1)]:
            print("{" + ", ".join(str(dtype(term)) for term in table) + "}")
