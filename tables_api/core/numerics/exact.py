"""A difference that would cancel in plain doubles."""

from tables_api.core.numerics.numbers import Numbers

_SPLITTER = 2.0**27 + 1


def less_scaled_square(total: Numbers, scale: Numbers, x: Numbers) -> Numbers:
    """Return total − scale·x², to the last bit even where the two nearly cancel."""
    square, square_error = _exact_product(x, x)
    product, product_error = _exact_product(scale, square)
    return (total - product) - product_error - scale * square_error


def _exact_product(a: Numbers, b: Numbers) -> tuple[Numbers, Numbers]:
    """Return a·b and its rounding error, by Dekker's method: products of halves are exact."""
    (a_high, a_low), (b_high, b_low), product = _halves(a), _halves(b), a * b
    return product, ((a_high * b_high - product) + a_high * b_low + a_low * b_high) + a_low * b_low


def _halves(x: Numbers) -> tuple[Numbers, Numbers]:
    high = _SPLITTER * x - (_SPLITTER * x - x)
    return high, x - high
