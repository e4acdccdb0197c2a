"""Queries in the syntax of X's search."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from pathlib import Path

from hatecheck_yl.augment.checksums import write_checked
from hatecheck_yl.augment.queries import STRICT, Queries
from hatecheck_yl.errors import HatecheckError

# Of a recent search, below the Enterprise level.
MAX_LENGTH = 512
MAX_QUERIES = 2_000_000
QUERY_COLUMNS = ("query", "word", "target", "x_query")


def export_queries(path: Path, queries: Queries) -> None:
    _check_count(queries)
    rows = (
        (queries.name(word, target), word, target, _search(queries, _terms(queries, word, target)))
        for word, target in queries
    )
    write_checked(path, QUERY_COLUMNS, rows)


def packed_searches(queries: Queries) -> list[str]:
    """Searches that together find what the queries find. Requests are rationed, so each is full."""
    _check_count(queries)
    room = MAX_LENGTH - len(_search(queries, [""]))
    if queries.mode == STRICT or not queries.targets:
        phrases = (_terms(queries, word, target)[0] for word, target in queries)
        return [_search(queries, [group]) for group in _groups(phrases, room)]
    words = [*_groups(map(_phrase, queries.words), room // 2)]
    targets = _groups(map(_phrase, queries.targets), room - 1 - max(map(len, words)))
    return [_search(queries, pair) for pair in product(words, targets)]


def _check_count(queries: Queries) -> None:
    if len(queries) > MAX_QUERIES:
        raise HatecheckError(
            f"The lists make {len(queries):,} queries, and at most {MAX_QUERIES:,} can be exported "
            "or sent to X. Shorten --words or --entities."
        )


def _search(queries: Queries, terms: Sequence[str]) -> str:
    return " ".join([*terms, f"lang:{queries.language}", "-is:retweet"])


def _terms(queries: Queries, word: str, target: str) -> list[str]:
    parts = [f"{word} {target}"] if queries.mode == STRICT else filter(None, (word, target))
    return [*map(_phrase, parts)]


def _phrase(text: str) -> str:
    """In quotes nothing is an operator. X cuts words at a quote or backslash, as at a space."""
    return '"' + " ".join(re.sub(r'["\\“”]', " ", text).split()) + '"'


def _groups(phrases: Iterable[str], room: int) -> Iterator[str]:
    group = ""
    for phrase in phrases:
        if group and len(f"({group} OR {phrase})") > room:
            yield f"({group})"
            group = ""
        group = f"{group} OR {phrase}" if group else phrase
    yield f"({group})"
