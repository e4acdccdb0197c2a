"""Figures as the page writes them. Rounding never turns few into none, or most into all."""

from dataclasses import dataclass

from hatecheck_yl.analysis.intervals import Estimate
from hatecheck_yl.analysis.metrics import kind_of
from hatecheck_yl.analysis.notation import Metric

MINUS = "\N{MINUS SIGN}"


def percent(share: float, digits: int = 1) -> str:
    step = 10**-digits
    if 0 < share * 100 < step:
        return f"<{step:g}%"
    if 0 < 100 - share * 100 < step:
        return f">{100 - step:g}%"
    return f"{share:.{0 if share in {0, 1} else digits}%}"


def signed(number: float, digits: int) -> str:
    """The sign decides what is noise, so a small number gets the digits that show it."""
    digits += sum(not round(number, digits + more) for more in range(2))
    return (f"{number:+.{digits}f}" if round(number, 12) else "0").replace("-", MINUS)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def is_noise(difference: Estimate) -> bool:
    return difference.low <= 0 <= difference.high


@dataclass(frozen=True)
class Unit:
    """A share is written in percent, and a difference of shares in points; the rest as they are."""

    is_share: bool
    is_signed: bool

    def number(self, value: float, digits: int = 1) -> str:
        if not self.is_share:
            return signed(value, digits + 2) if self.is_signed else f"{value:.{digits + 2}f}"
        return f"{signed(value * 100, digits)} points" if self.is_signed else percent(value, digits)

    def interval(self, estimate: Estimate) -> str:
        digits = 1 if estimate.high - estimate.low < 0.1 else 0
        low, high = (self.number(end, digits) for end in (estimate.low, estimate.high))
        return f"{low.removesuffix(' points')} to {high}"


SHARE, POINTS = Unit(is_share=True, is_signed=False), Unit(is_share=True, is_signed=True)


def unit_of(metric: Metric) -> Unit:
    kind = kind_of(metric)
    is_gap = kind.lowest < 0
    is_signed = metric.wrappers[:1] != ("abs",) and (is_gap or "delta" in metric.wrappers)
    return Unit(kind.is_percent, is_signed)
