"""One run of `hatecheck-yl augment`."""

import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from hatecheck_yl.augment import audit
from hatecheck_yl.augment.audit import HARMLESS, OFFENSIVE
from hatecheck_yl.augment.harmless import read_harmless
from hatecheck_yl.augment.lists import read_lists
from hatecheck_yl.augment.matching import Matcher
from hatecheck_yl.augment.queries import Queries, build_queries
from hatecheck_yl.augment.request import Request
from hatecheck_yl.augment.retrieval import Collector, Found, Search, retrieve
from hatecheck_yl.augment.selection import Selection, Selector
from hatecheck_yl.augment.shortlist import key_of
from hatecheck_yl.augment.x_queries import QUERY_COLUMNS, export_queries
from hatecheck_yl.augment.x_search import XSearch
from hatecheck_yl.corpus.cleaning import clean
from hatecheck_yl.corpus.export import check_table_name, write_table
from hatecheck_yl.corpus.labelled import MAX_MESSAGES, Labelled, read_labelled
from hatecheck_yl.corpus.shards import find_files, start_workers
from hatecheck_yl.corpus.tables import NoHeaderError, read_table
from hatecheck_yl.corpus.unlabelled import TextColumn, find_message_files, read_texts
from hatecheck_yl.errors import HatecheckError
from hatecheck_yl.files import check_outputs, locked
from hatecheck_yl.progress import progress_bar
from hatecheck_yl.suites.load import load_suites
from hatecheck_yl.suites.overlap import ALWAYS_GUARDED, Overlap

COLUMNS = ("text", "label", "origin", "query", "source")

# By default one query gives at most this share of the rows, or this many.
_QUERY_SHARE, _LEAST_CAP = 0.05, 10


@dataclass(frozen=True)
class _Data:
    """The cleaned rows that stay, with their labels, and the keys of all that had a label."""

    rows: Sequence[tuple[str, str]]
    keys: set[int]
    summary: Sequence[str]


def augment(request: Request) -> Iterator[str]:
    """Write the augmented table, and yield the lines of a summary that shows no word or message."""
    request = _with_files(request)
    lists = read_lists(request.words, request.entities, request.language)
    queries = build_queries(lists, request.mode)
    _check_outputs(request, lists.files)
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
    tests = _read_tests(request)
    overlap = Overlap(load_suites([*request.suite, *ALWAYS_GUARDED]), tests)
    data = _read_data(request, overlap)
    yield from data.summary
    search, selector = _plan(request, queries, data, overlap, sheet)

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

    rows = _table(request, data, chosen)
    write_table(output, COLUMNS, rows)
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


def _with_files(request: Request) -> Request:
    output = request.output
    return replace(
        request,
        data=replace(request.data, files=find_files(request.data.files)),
        harmless=replace(request.harmless, files=find_files(request.harmless.files)),
        source=find_message_files(request.source),
        test=find_message_files(request.test),
        audit=request.audit or (output and output.parent / f"{output.stem}.audit.csv"),
    )


def _check_outputs(request: Request, lists: Sequence[Path]) -> None:
    tables = [*filter(None, (request.output, request.output and request.audit))]
    tables += filter(None, [request.export_queries])
    for path in tables:
        check_table_name(path)
    inputs = [*request.data.files, *request.harmless.files, *request.source, *request.test, *lists]
    stores = [request.x_store] if request.x_posts else []
    check_outputs([*tables, *stores], [*inputs, *map(Path, request.suite)])
    for earlier, columns in ((request.output, COLUMNS), (request.export_queries, QUERY_COLUMNS)):
        if earlier and earlier.is_file() and earlier.stat().st_size:
            try:
                is_ours = read_table(earlier, [columns]).columns == columns
            except NoHeaderError:
                is_ours = False
            if not is_ours:
                raise HatecheckError(
                    f"{earlier} exists and is not as augment wrote it. Choose another file."
                )


def _read_tests(request: Request) -> list[str]:
    column = TextColumn("test", request.test_column, request.data.text_column)
    tests: list[str] = []
    for path in request.test:
        before = len(tests)
        for _, text in read_texts(path, column):
            if len(tests) == MAX_MESSAGES:
                raise HatecheckError(f"{path}: over {MAX_MESSAGES:,} test messages.")
            tests.append(clean(text, request.language))
        if not any(tests[before:]):
            raise HatecheckError(f"{path} holds no message to keep out. Check --test-column.")
    return tests


def _read_data(request: Request, overlap: Overlap) -> _Data:
    read = read_labelled(request.data) if request.data.files else Labelled([], [], [], [])
    texts = [clean(text, request.language) for text in read.texts]
    labelled = zip(texts, read.hateful, overlap.find(texts), strict=True)
    rows = [
        (text, OFFENSIVE if hateful else HARMLESS)
        for text, hateful, is_near in labelled
        if text and not is_near
    ]
    if texts and not rows:
        raise HatecheckError(
            "No row of --data is left: each is near a test, or is empty after cleaning. "
            "Check --test and --text-column."
        )
    summary = list(read.summary)
    if len(rows) < len(texts):
        empty = texts.count("")
        summary.append(
            f"  left out: {len(texts) - len(rows) - empty:,} near a test or a suite's sentence, "
            f"{empty:,} empty after cleaning"
        )
    return _Data(rows, {key_of(text, request.seed) for text in texts}, summary)


def _plan(
    request: Request, queries: Queries, data: _Data, overlap: Overlap, sheet: Sequence[audit.Row]
) -> tuple[Search, Selector]:
    labels = Counter(label for _, label in data.rows)
    count = request.add or labels[HARMLESS] - labels[OFFENSIVE]
    if count <= 0:
        raise HatecheckError(
            "The data has no fewer offensive rows than harmless ones. To add some anyway, "
            "say how many with --add."
        )
    harmless = read_harmless(
        request.harmless, request.data, Matcher(queries), request.language, request.seed
    )
    decided = sum(bool(row["decision"]) for row in sheet)
    search = Search(
        queries,
        request.seed,
        known=np.array(sorted(data.keys | {hit.key for hit in harmless}), np.uint64),
        size=count + min(count, len(harmless)) + decided,
        cap=request.per_query or max(round(count * _QUERY_SHARE), _LEAST_CAP),
        rejected=decided,
        mentions=request.mentions,
    )
    new = [hit for hit in harmless if hit.key not in data.keys]
    return search, Selector(search, overlap, new, sheet, count, balances=not request.add)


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


def _table(request: Request, data: _Data, chosen: Selection) -> list[Sequence[str]]:
    rows: list[Sequence[str]] = [(text, label, "data", "", "") for text, label in data.rows]
    for hits, label, origin in (
        (chosen.offensive, OFFENSIVE, "pattern"),
        (chosen.labelled, HARMLESS, "labelled"),
        (chosen.reviewed, HARMLESS, "review"),
    ):
        rows += ((hit.text, label, origin, hit.query, hit.source) for hit in hits)
    return [*_normalised(rows)] if request.normalise else rows


def _normalised(rows: Sequence[Sequence[str]]) -> Iterable[Sequence[str]]:
    from hatecheck_yl.corpus.normalising import normalise_turkish

    with progress_bar("Normalising", len(rows), "messages") as bar:
        for text, *cells in rows:
            yield (normalise_turkish(text), *cells)
            bar.update()
