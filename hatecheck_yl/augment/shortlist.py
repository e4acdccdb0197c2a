"""A random sample of messages with a cap on each query, in memory that does not grow."""

import hashlib
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from hatecheck_yl.suites import overlap


class Hit(NamedTuple):
    """A cleaned message, and the `raw` one. In the order of their keys, hits are shuffled."""

    key: int
    text: str
    query: str
    source: str
    raw: str = ""


def key_of(cleaned: str, seed: int) -> int:
    """The same for messages with the same words, whatever their accents and punctuation."""
    content = f"{seed} {overlap.key_of(cleaned)}".encode()
    return int.from_bytes(hashlib.blake2b(content, digest_size=8).digest())


def distinct(
    hits: Iterable[Hit], key: Callable[[str], int], is_known: Callable[[int], bool]
) -> list[Hit]:
    """The first hit for each `key` of a text, unless that key is known."""
    firsts: dict[int, Hit] = {}
    for hit in hits:
        firsts.setdefault(key(hit.text), hit)
    return [hit for its, hit in firsts.items() if not is_known(its)]


def take(
    hits: Iterable[Hit], size: int, cap: int, is_fit: Callable[[Hit], bool] = lambda _: True
) -> list[Hit]:
    """The first `size` hits that are fit, passing over those whose query has `cap` already."""
    taken: list[Hit] = []
    counts: Counter[str] = Counter()
    for hit in hits:
        if len(taken) >= size:
            break
        if counts[hit.query] < cap and is_fit(hit):
            counts[hit.query] += 1
            taken.append(hit)
    return taken


class Shortlist:
    """What `take` would choose from all the distinct hits that were added, and a reserve.

    The reserve holds the next `spare` hits of each query, to stand in for those that prove unfit.

    A hit that is passed over among some is passed over among more, so it can be forgotten at once,
    and shortlists of shards merge into that of the whole. Of equal messages the first stays.
    """

    def __init__(self, size: int, cap: int, spare: int = 0) -> None:
        self._size, self._cap, self._spare = size, cap, spare
        self._hits: dict[int, Hit] = {}
        self._settled = 0

    def add(self, hits: Iterable[Hit]) -> None:
        for hit in hits:
            self._hits.setdefault(hit.key, hit)
        if len(self._hits) > 2 * self._settled:
            self.hits()

    def hits(self) -> list[Hit]:
        hits = sorted(self._hits.values())
        if len(enough := take(hits, self._size, self._cap)) == self._size:
            hits = hits[: bisect_right(hits, enough[-1])]
        taken = take(hits, len(hits), self._cap + self._spare)
        self._hits, self._settled = {hit.key: hit for hit in taken}, len(taken)
        return taken
