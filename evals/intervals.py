"""95% intervals and tests. The unit is the case: repeats of one case are not independent."""

import random
from collections.abc import Sequence
from math import comb, sqrt
from statistics import NormalDist, quantiles

Interval = tuple[float, float]
_Z = NormalDist().inv_cdf(0.975)
_RESAMPLES = 1000


def wilson(rate: float, cases: int) -> Interval:
    middle = rate + _Z**2 / (2 * cases)
    spread = _Z * sqrt(rate * (1 - rate) / cases + _Z**2 / (4 * cases**2))
    scale = 1 + _Z**2 / cases
    return max(0, (middle - spread) / scale), min(1, (middle + spread) / scale)


def pass_power(successes: Sequence[int], repeats: int, k: int) -> float:
    """pass^k: the chance that k attempts at one case all succeed, averaged over the cases."""
    return sum(comb(count, k) for count in successes) / (comb(repeats, k) * len(successes))


def ratio_interval(tops: Sequence[float], bottoms: Sequence[float]) -> Interval | None:
    """Of sum(tops) / sum(bottoms), by resampling cases. None if the bottom is too often zero to say."""
    chance, ratios = random.Random(0), list[float]()
    for _ in range(_RESAMPLES):
        picked = chance.choices(range(len(tops)), k=len(tops))
        if bottom := sum(bottoms[index] for index in picked):
            ratios.append(sum(tops[index] for index in picked) / bottom)
    if len(tops) < 2 or len(ratios) < 0.975 * _RESAMPLES:
        return None
    cuts = quantiles(ratios, n=40)
    return cuts[0], cuts[-1]


def sign_test(better: int, worse: int) -> float:
    """The two-sided chance of a split this uneven, were the two configurations equally good."""
    changed = better + worse
    return min(1, 2 * sum(comb(changed, n) for n in range(min(better, worse) + 1)) / 2**changed)
