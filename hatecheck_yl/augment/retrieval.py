"""One pass over unlabelled messages, keeping a sample of those that match."""

from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import partial, reduce
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hatecheck_yl.augment.matching import Matcher
from hatecheck_yl.augment.queries import Queries
from hatecheck_yl.augment.shortlist import Hit, Shortlist, key_of
from hatecheck_yl.corpus.cleaning import clean
from hatecheck_yl.corpus.shards import Workers, into_shards
from hatecheck_yl.corpus.unlabelled import TextColumn, batches, read_texts, short_names
from hatecheck_yl.progress import progress_bar

_LEAST_SPARE = 50


@dataclass
class Found:
    """`matches` fit a query. `mentions` name an entity, and hold no offensive word."""

    matches: Shortlist
    mentions: Shortlist
    counts: Counter[str] = field(default_factory=Counter)

    def merge(self, other: "Found") -> "Found":
        self.matches.add(other.matches.hits())
        self.mentions.add(other.mentions.hits())
        self.counts.update(other.counts)
        return self


@dataclass(frozen=True)
class Search:
    """A search for up to `size` matches, `cap` of each query, and for `mentions`.

    `known` holds, in order, the keys of messages that have a label already. Up to `rejected`
    matches may turn out to be wrong.
    """

    queries: Queries
    seed: int
    known: NDArray[np.uint64]
    size: int
    cap: int
    rejected: int = 0
    mentions: int = 0

    def nothing_found(self) -> Found:
        """Twice the room that is needed: comparing each match with the tests would be slow."""
        extra = self.rejected + _LEAST_SPARE
        size, mentions = 2 * self.size + extra, 2 * self.mentions + extra
        return Found(Shortlist(size, self.cap, self.cap + extra), Shortlist(mentions, mentions))

    def is_known(self, key: int) -> bool:
        at = int(self.known.searchsorted(np.uint64(key)))
        return at < len(self.known) and int(self.known[at]) == key


class Collector:
    def __init__(self, search: Search, found: Found) -> None:
        self.found = found
        self._search, self._matcher = search, Matcher(search.queries)

    def add(self, name: str, rows: Sequence[object], texts: Sequence[str]) -> None:
        """Take in a batch of raw messages from the source of this name."""
        search, matcher, counts = self._search, self._matcher, self.found.counts
        may_match, may_mention = matcher.sieve(texts)
        matches, mentions = list[Hit](), list[Hit]()
        for at in np.flatnonzero(may_match | (may_mention & bool(search.mentions))).tolist():
            text = clean(texts[at], search.queries.language)
            if query := matcher.query(text):
                hits = matches
                counts["matched"] += 1
            elif search.mentions and not matcher.has_word(text):
                hits, query = mentions, next(iter(matcher.entities(text)), None)
            if not query:
                continue
            if not search.is_known(key := key_of(text, search.seed)):
                hits.append(Hit(key, text, query, f"{name}:{rows[at]}", texts[at]))
            elif hits is matches:
                counts["known"] += 1
        counts["read"] += sum(map(bool, texts))
        self.found.matches.add(matches)
        self.found.mentions.add(mentions)


def retrieve(search: Search, files: Sequence[Path], column: TextColumn, workers: Workers) -> Found:
    names = short_names(files)
    shards = [[(path, names[path]) for path in shard] for shard in into_shards(files)]
    if workers.in_process:
        shards = [[file for shard in shards for file in shard]]
    scan = partial(_scan, search=search, column=column, shows_progress=workers.in_process)
    return reduce(Found.merge, workers.map(scan, shards, "Searching"))


def _scan(
    files: Sequence[tuple[Path, str]], search: Search, column: TextColumn, shows_progress: bool
) -> Found:
    collector = Collector(search, search.nothing_found())
    # Not even a hidden bar in a worker: its lock would leak when Ctrl-C ends the process.
    with progress_bar("Searching", None, "messages") if shows_progress else nullcontext() as bar:
        for path, name in files:
            for rows, texts in batches(read_texts(path, column)):
                collector.add(name, rows, texts)
                if bar is not None:
                    bar.update(len(texts))
    return collector.found
