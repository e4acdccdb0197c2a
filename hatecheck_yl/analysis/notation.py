"""The notation of metrics and gates, such as `abs(yls(variation=plain)) <= 0.1`. Only parsed."""

import re
from dataclasses import dataclass, replace

from hatecheck_yl.corpus.masking import mask
from hatecheck_yl.errors import HatecheckError
from hatecheck_yl.files import to_utf8

EACH = "*"
WRAPPERS = ("abs", "delta")
MAX_LENGTH = 2000
_BARE_VALUE = r"""[^\s,()=<>!'"](?:[^,()=<>!"]*[^\s,()=<>!"])?"""
_CONDITION = rf"""(\w+)\s*(!=|==?)\s*(?:"([^"]*)"|'([^']*)'|({_BARE_VALUE}))"""
_LIMIT = r"([-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?)\s*(%?)"


@dataclass(frozen=True)
class Condition:
    tag: str
    value: str
    negated: bool = False

    def __str__(self) -> str:
        quote = "" if re.fullmatch(_BARE_VALUE, self.value) else "'" if '"' in self.value else '"'
        return f"{self.tag}{'!=' if self.negated else '='}{quote}{self.value}{quote}"


@dataclass(frozen=True)
class Metric:
    """A named function of the cases that meet `conditions`. `wrappers` go from the outside in."""

    name: str
    conditions: tuple[Condition, ...] = ()
    wrappers: tuple[str, ...] = ()

    def __str__(self) -> str:
        text = (
            f"{self.name}({', '.join(map(str, self.conditions))})" if self.conditions else self.name
        )
        return "".join(f"{wrapper}(" for wrapper in self.wrappers) + text + ")" * len(self.wrappers)

    def where(self, *conditions: Condition) -> "Metric":
        return replace(self, conditions=(*self.conditions, *conditions))


@dataclass(frozen=True)
class Gate:
    metric: Metric
    comparison: str
    limit: float

    def __str__(self) -> str:
        return f"{self.metric} {self.comparison} {self.limit:.15g}"

    def excess(self, value: float) -> float:
        """How far a value is past the limit; zero or less passes."""
        return round(value - self.limit if self.comparison == "<=" else self.limit - value, 12)


def parse_metric(text: str) -> Metric:
    parser = _Parser(text)
    metric = parser.metric()
    parser.expect(r"\Z", "nothing more")
    return metric


def parse_slice(text: str) -> Metric:
    """Conditions alone, such as `set=ets, variation!=plain`."""
    return parse_metric(f"slice({text})")


def parse_gate(text: str) -> Gate:
    parser = _Parser(text)
    metric = parser.metric()
    comparison = parser.expect("<=|>=", "<= or >=")[0]
    number, percent = parser.expect(_LIMIT, "a number such as 0.1").groups()
    parser.expect(r"\Z", "nothing more (a decimal takes a point; one gate has one limit)")
    return Gate(metric, comparison, round(float(number) / (100 if percent else 1), 12) + 0.0)


class _Parser:
    def __init__(self, text: str) -> None:
        if len(text) > MAX_LENGTH:
            raise HatecheckError(f"A metric or gate has at most {MAX_LENGTH:,} characters.")
        self._text = to_utf8(text).decode()
        self._position = 0

    def accept(self, pattern: str) -> re.Match[str] | None:
        self._position = len(self._text) - len(self._text[self._position :].lstrip())
        found = re.compile(pattern).match(self._text, self._position)
        self._position = found.end() if found else self._position
        return found

    def expect(self, pattern: str, what: str) -> re.Match[str]:
        if found := self.accept(pattern):
            return found
        shown = mask(self._text)
        raise HatecheckError(
            f"Cannot read '{shown}': expected {what} at character {self._position + 1}."
        )

    def metric(self, outer: tuple[str, ...] = ()) -> Metric:
        name = self.expect(r"[A-Za-z_]\w*", "a metric such as fnr(set=ets)")[0].lower()
        if name in WRAPPERS:
            if name in outer:
                raise HatecheckError(f"Cannot read '{mask(self._text)}': {name} is used twice.")
            self.expect(r"\(", f"( after {name}")
            metric = self.metric((*outer, name))
            self.expect(r"\)", ")")
            return metric
        conditions = []
        if self.accept(r"\("):
            while not self.accept(r"\)"):
                conditions.append(self._condition())
                self.expect(r",|(?=\))", ", or )")
        return Metric(name, tuple(conditions), outer)

    def _condition(self) -> Condition:
        tag, operator, *values = self.expect(_CONDITION, "tag=value or tag!=value").groups()
        value = next(value for value in values if value is not None)
        if value == EACH and operator == "!=":
            raise HatecheckError(
                f"Cannot read '{mask(self._text)}': !=* would leave out everything."
            )
        return Condition(tag.lower(), value, negated=operator == "!=")
