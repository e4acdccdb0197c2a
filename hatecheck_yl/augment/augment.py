"""One run of `hatecheck-yl augment`."""

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path

import numpy as np

from hatecheck_yl.augment import audit
from hatecheck_yl.augment.audit import HARMLESS, OFFENSIVE
from hatecheck_yl.augment.checksums import write_checked
from hatecheck_yl.augment.data import Data, read_data
from hatecheck_yl.augment.guard import Guard
from hatecheck_yl.augment.harmless import read_harmless
from hatecheck_yl.augment.lists import read_lists
from hatecheck_yl.augment.matching import Matcher
from hatecheck_yl.augment.paths import check_written, with_files
from hatecheck_yl.augment.queries import Queries, build_queries
from hatecheck_yl.augment.request import Request
from hatecheck_yl.augment.retrieval import Collector, Found, Search, retrieve
from hatecheck_yl.augment.selection import Selection, Selector
from hatecheck_yl.augment.shortlist import key_of
from hatecheck_yl.augment.x_queries import export_queries
from hatecheck_yl.augment.x_search import XSearch
from hatecheck_yl.corpus.labelled import AUGMENTED_COLUMNS
from hatecheck_yl.corpus.shards import start_workers
from hatecheck_yl.corpus.unlabelled import TextColumn
from hatecheck_yl.errors import HatecheckError
from hatecheck_yl.files import locked

# By default one query gives at most this share of the rows, or this many.
_QUERY_SHARE, _LEAST_CAP = 0.05, 10


def augment(request: Request) -> Iterator[str]:
    """Write the augmented table, and yield the lines of a summary that shows no word or message."""
    request = with_files(request)
    lists = read_lists(request.words, request.entities, request.language)
    queries = build_queries(lists, request.mode)
    check_written(request, lists.files)
    yield (
        f"{len(queries):,} queries ({queries.mode}) from {len(lists.words):,} forms of offensive "
        f"words and {len(lists.entities):,} entities"
    )
    if lists.left_out:
        yield (
            f"  left out: {len(lists.left_out):,} entries that begin or end with a symbol, "
            f"the first in {lists.left_out[0]}"
        )
    if request.export_queries:
        export_queries(request.export_queries, queries)
        yield f"Wrote the queries to {request.export_queries}"
    if request.output and request.audit:
        with locked(request.x_store, wait=0) if request.x_posts else nullcontext():
            yield from _add_rows(request, queries, request.output, request.audit)


def _add_rows(request: Request, queries: Queries, output: Path, sheet_path: Path) -> Iterator[str]:
    sheet = audit.read_audit(sheet_path)
    x = (
        XSearch(queries, request.x_store, request.x_posts, request.seed)
        if request.x_posts
        else None
    )
    guard = Guard(request)
    data = read_data(request, guard)
    yield from data.summary
    search, selector = _plan(request, queries, data, guard, sheet)

    found = search.nothing_found()
    if request.source:
        column = TextColumn("source", request.source_column, request.data.text_column)
        with start_workers(request.source, jobs=request.jobs, scheduler=request.scheduler) as team:
            found = retrieve(search, request.source, column, team)
        if not found.counts["read"]:
            raise HatecheckError("The files under --source hold no message. Check --source-column.")
    if x:
        collector = Collector(search, found)
        x.run(
            lambda posts: collector.add("x", [*posts], [*posts.values()]),
            lambda: selector.select(found).shortfall,
        )
        yield f"X: fetched {x.fetched:,} posts, and reused {x.stored:,} from {request.x_store}"
    chosen = selector.select(found)
    yield from _describe(request, found, chosen, search.cap, x)

    rows = _table(data, chosen, guard)
    write_checked(output, AUGMENTED_COLUMNS, rows)
    offensive = sum(row[1] == OFFENSIVE for row in rows)
    yield f"Wrote {len(rows):,} rows, {offensive:,} of them offensive, to {output}"
    sample = audit.draw_sample(chosen.drawn, request.audit_size)
    with locked(sheet_path):
        # Read again: someone may have been reviewing during a long search.
        sheet = audit.updated(audit.read_audit(sheet_path), sample, chosen.mentions)
        if sheet or sheet_path.exists():
            audit.write_audit(sheet_path, sheet)
    if sample:
        yield audit.describe_precision(sheet)
    if waiting := sum(not row["decision"] for row in sheet):
        command = shlex.join(["hatecheck-yl", "review", str(sheet_path)])
        yield f"Next: {command} ({waiting:,} rows), then this command again"


def _plan(
    request: Request, queries: Queries, data: Data, guard: Guard, sheet: Sequence[audit.Row]
) -> tuple[Search, Selector]:
    labels = Counter(row[1] for row in data.rows)
    count = request.add or labels[HARMLESS] - labels[OFFENSIVE]
    if count <= 0:
        raise HatecheckError(
            "The data has no fewer offensive rows than harmless ones. To add some anyway, "
            "say how many with --add."
        )
    harmless = read_harmless(
        request.harmless,
        request.data,
        Matcher(queries),
        request.language,
        request.seed,
        guard.spell,
    )
    keys = [{hit.key, key_of(guard.spell(hit.text), request.seed)} for hit in harmless]
    decided = sum(bool(row["decision"]) for row in sheet)
    search = Search(
        queries,
        request.seed,
        known=np.array(sorted(data.keys.union(*keys)), np.uint64),
        size=count + min(count, len(harmless)) + decided,
        cap=request.per_query or max(round(count * _QUERY_SHARE), _LEAST_CAP),
        rejected=decided,
        mentions=request.mentions,
    )
    new = [hit for hit, its in zip(harmless, keys, strict=True) if its.isdisjoint(data.keys)]
    return search, Selector(search, guard, new, sheet, count, balances=not request.add)


def _describe(
    request: Request, found: Found, chosen: Selection, cap: int, x: XSearch | None
) -> Iterator[str]:
    counts, by_query = found.counts, Counter(hit.query for hit in chosen.offensive)
    yield f"Searched {counts['read']:,} messages: {counts['matched']:,} match a query"
    yield (
        f"  passed over: {counts['known']:,} that have a label already, {chosen.near_tests:,} near "
        f"a test or a suite's sentence, {chosen.wrong:,} that review found harmless"
    )
    capped = sum(count == cap for count in by_query.values())
    yield (
        f"Added {len(chosen.offensive):,} offensive rows from {len(by_query):,} queries; "
        f"{capped:,} of those reached the cap of {cap:,}"
    )
    if request.harmless.files or chosen.reviewed:
        yield (
            f"Added {len(chosen.labelled):,} rows that are labelled harmless, and "
            f"{len(chosen.reviewed):,} that review found harmless"
        )
    if chosen.shortfall:
        ways = ["more sources", "longer lists", *["a higher --per-query"] * bool(capped)]
        ways += ["more --x-posts"] if x and not x.is_exhausted else []
        yield (
            f"Shortfall: {chosen.shortfall:,} of the {chosen.wanted:,} offensive rows wanted "
            f"were not found. Try {', '.join(ways)} or another --mode."
        )


def _table(data: Data, chosen: Selection, guard: Guard) -> list[Sequence[str]]:
    rows = list(data.rows)
    for hits, label, origin in (
        (chosen.offensive, OFFENSIVE, "pattern"),
        (chosen.labelled, HARMLESS, "labelled"),
        (chosen.reviewed, HARMLESS, "review"),
    ):
        rows += ((guard.spell(hit.text), label, origin, hit.query, hit.source) for hit in hits)
    return rows
