"""Derives the constants and polynomials of the maths functions: python3 generate_tables.py > tables.hpp

Each polynomial is a weighted fit at Chebyshev nodes, which Lawson's iteration brings close to the minimax one. It has
the fewest terms that meet its tolerance, and each coefficient is rounded before the later ones are fitted again.
"""

import textwrap

from mpmath import asin, atan, cos, cosh, erf, erfc, exp, floor, fsum, log, lu_solve, matrix, mp, mpf, pi, polyval
from mpmath import sin, sinh, sqrt, tan, tanh, workprec

mp.prec = 320
DIGITS = (24, 53)
NODES = 120
# An argument that was reduced with a rounded constant can lie just outside its interval.
MARGIN = mpf("1.01")


def rounded(number, digits):
    with workprec(digits):
        return +number


def parts(number, *widths):
    """A sum of numbers with so many bits each."""
    found = []
    for width in widths:
        found.append(rounded(number - fsum(found), width))
    return found


def least_squares(points, emphasis, terms, digits=None):
    """The best coefficients; with `digits`, rounded one after another."""
    moments, right = [0] * (2 * terms), [0] * terms
    for (x, y, weight), share in zip(points, emphasis):
        power = share * weight**2
        for degree in range(2 * terms):
            moments[degree] += power
            if degree < terms:
                right[degree] += power * y
            power *= x
    fixed = []
    while len(fixed) < terms:
        free = range(len(fixed), terms)
        solution = lu_solve(
            matrix([[moments[i + j] for j in free] for i in free]),
            matrix([right[i] - fsum(c * moments[i + j] for j, c in enumerate(fixed)) for i in free]),
        )
        if digits is None:
            return list(solution)
        fixed.append(rounded(solution[0], digits))
    return fixed


def errors(points, coefficients):
    return [abs((polyval(coefficients[::-1], x) - y) * weight) for x, y, weight in points]


def fit(function, weight, low, high, digits, tolerance):
    """`weight` turns the polynomial's error into the result's relative error, to be about tolerance / 2^digits."""
    nodes = [(low + high + (high - low) * cos(pi * (i + 0.5) / NODES)) / 2 for i in range(NODES)]
    points = [(x, function(x), weight(x)) for x in nodes]
    emphasis, terms = [1] * NODES, 2
    while (excess := max(errors(points, least_squares(points, emphasis, terms))) * 2**digits / tolerance) > 1.5:
        terms += 1 + int(log(excess, 2) / 14)
    for _ in range(6):
        misses = errors(points, least_squares(points, emphasis, terms))
        emphasis = [share * miss / max(misses) for share, miss in zip(emphasis, misses)]
    return least_squares(points, emphasis, terms, digits)


def literal(number):
    mantissa, exponent = float(number).hex().split("p")
    return f"{mantissa.rstrip('0').rstrip('.')}p{exponent}"


def braced(items):
    return textwrap.fill("{" + ", ".join(items) + "}", 117, initial_indent=" " * 4, subsequent_indent=" " * 5)


def table(name, comment, numbers):
    rows = ",\n".join(braced(map(literal, numbers(digits))) for digits in DIGITS)
    print(f"// {comment}\nconstexpr Table {name}{{\n{rows}}};")


def series(name, comment, function, weight, low, high, tolerance=0.25):
    """`high` may be a pair, for the two precisions."""
    ends = dict(zip(DIGITS, high if isinstance(high, tuple) else (high, high)))
    table(f"{name}_series", comment, lambda p: fit(function, weight, mpf(low), mpf(ends[p]), p, tolerance))


def odd_series(name, function, end, tolerance=0.25):
    series(name, f"{name}(x) = x + x^3 P(x^2)", lambda z: (function(sqrt(z)) / sqrt(z) - 1) / z,
           lambda z: z * sqrt(z) / function(sqrt(z)), 0, end**2, tolerance)


def even_series(name, function, end):
    series(name, f"{name}(x) = 1 + x^2 P(x^2)", lambda z: (function(sqrt(z)) - 1) / z,
           lambda z: z / function(sqrt(z)), 0, end**2)


def exponentials_and_logarithms():
    for suffix, base in (("", mp.e), ("2", mpf(2)), ("10", mpf(10))):
        step, slope, name = log(2, base), 1 / log(base) if suffix else mpf(1), suffix or "e"
        table(f"log{suffix}_of_two", f"log{suffix}(2) in two parts", lambda p: parts(step, p, p))
        series(f"exp{suffix}", f"{name}^x = 1 + x P(x)", lambda x: (base**x - 1) / x, lambda x: abs(x) / base**x,
               -MARGIN * step / 2, MARGIN * step / 2)
        table(f"log{suffix}_of_e", f"log{suffix}(e) in two parts", lambda p: parts(slope, p, p))
        series(f"log{suffix}", f"log{suffix}(1 + x) = x log{suffix}(e) + x^2 P(x)",
               lambda x: slope * (log(1 + x) - x) / x**2, lambda x: x**2 / abs(log(1 + x, base)), -0.25, 0.5)
    end = MARGIN * log(2) / 2
    series("expm1", "e^x = 1 + x + x^2 P(x)", lambda x: (exp(x) - 1 - x) / x**2, lambda x: x**2 / abs(exp(x) - 1),
           -end, end, 0.15)
    odd_series("sinh", sinh, end)
    even_series("cosh", cosh, end)
    odd_series("tanh", tanh, mpf(0.625))

    table("short_log_of_two", "log(2), whose first part times any exponent is exact", lambda p: parts(log(2), p - 11, p))
    table("two_thirds", "2/3 in two parts", lambda p: parts(mpf(2) / 3, p, p))
    series("pow", "log((1 + x) / (1 - x)) = 2 x + 2/3 x^3 + x^5 P(x^2)",
           lambda z: (log((1 + sqrt(z)) / (1 - sqrt(z))) / sqrt(z) - 2 - 2 * z / 3) / z**2, lambda z: z**2 / 2,
           0, MARGIN * (3 - sqrt(8))**2, 2.0**-11)


def angles():
    table("half_pi", "pi/2 in three parts", lambda p: parts(pi / 2, p, p, p))
    odd_series("sin", sin, MARGIN * pi / 4)
    even_series("cos", cos, MARGIN * pi / 4)
    odd_series("tan", tan, MARGIN * pi / 4, 0.4)
    odd_series("asin", asin, mpf(0.5), 0.15)
    odd_series("atan", atan, mpf(1), 0.15)
    for width, count in ((32, 8), (64, 20)):
        with workprec(width * (count + 1)):
            words = [int(floor(2 / pi * 2**(width * index))) % 2**width for index in range(count)]
        print(f"// The bits of 2/pi, after one word for its whole part\nconstexpr std::array<u{width}, {count}> "
              f"two_over_pi_{width}{{\n{braced(f'{word:#0{width // 4 + 2}x}' for word in words)}}};")


def error_functions():
    series("erf", "erf(x) = x + x P(x^2)", lambda z: erf(sqrt(z)) / sqrt(z) - 1, lambda z: sqrt(z) / erf(sqrt(z)), 0, 1)
    series("erf_tail", "erf(1 + x) = 1 - e^P(x)", lambda x: log(erfc(1 + x)), lambda x: erfc(1 + x), 0, (3, 5))

    def scaled_erfc(q):
        x = 3 * (1 + q) / (1 - q)
        return erfc(x) * exp(x**2) * (x + 0.5625) - 0.625

    series("erfc", "erfc(x) = e^(-x^2) (5/8 + P((x - 3) / (x + 3))) / (x + 9/16)", scaled_erfc, lambda q: mpf(1.7),
           -2.5 / 3.5, (7.5 / 13.5, 24.5 / 30.5))


print("""// Written by generate_tables.py. Polynomials start with their constant term.
#pragma once

#include "maths/real.hpp"

namespace ptxx::detail::maths {

// clang-format off
// NOLINTBEGIN(modernize-use-std-numbers)""")
exponentials_and_logarithms()
angles()
error_functions()
print("// NOLINTEND(modernize-use-std-numbers)\n// clang-format on\n\n}  // namespace ptxx::detail::maths")
