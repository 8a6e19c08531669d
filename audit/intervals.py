"""How sure a measured share is."""

import math

_Z_95 = 1.959964


def wilson(hits: int, n: int) -> tuple[float, float]:
    """Wilson's 95% interval, which stays honest for shares near 0 and 1.

    >>> [round(bound, 3) for bound in wilson(0, 100)]
    [0.0, 0.037]
    """
    if n == 0:
        return 0.0, 1.0
    centre = (hits + _Z_95**2 / 2) / (n + _Z_95**2)
    margin = _Z_95 * math.sqrt(hits * (n - hits) / n + _Z_95**2 / 4) / (n + _Z_95**2)
    return (0.0 if hits == 0 else centre - margin), (1.0 if hits == n else centre + margin)
