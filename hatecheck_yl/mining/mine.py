"""One run of `hatecheck-yl mine`."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hatecheck_yl.corpus.export import check_table_name
from hatecheck_yl.corpus.labelling import given_labelling
from hatecheck_yl.corpus.shards import find_files, start_workers
from hatecheck_yl.corpus.tables import NoHeaderError
from hatecheck_yl.errors import HatecheckError, listing
from hatecheck_yl.files import check_outputs
from hatecheck_yl.mining.decisions import Decisions
from hatecheck_yl.mining.knowledge import BUILTIN, knowledge_files, read_knowledge
from hatecheck_yl.mining.paper import load_tagger
from hatecheck_yl.mining.search import Corpus, count_corpus, rank_as_paper, rank_by_evidence
from hatecheck_yl.mining.sheet import read_sheet, word_forms, write_sheet
from hatecheck_yl.mining.source import Columns

MAX_TOP, MAX_EXAMPLES = 5000, 10


@dataclass(frozen=True)
class Request:
    """The command's options. `model` holds those that `load_project` takes."""

    corpus: Sequence[Path]
    output: Path
    decisions: Path
    columns: Columns = field(default_factory=Columns)
    hate: Sequence[str] = ()
    ignore: Sequence[str] = ()
    known: Sequence[str] = (BUILTIN,)
    as_paper: bool = False
    top: int = 100
    examples: int = 3
    model: Mapping[str, Any] = field(default_factory=dict)
    suite: str = "youth"
    jobs: int | None = None
    scheduler: str = ""

    def __post_init__(self) -> None:
        if not 1 <= self.top <= MAX_TOP:
            raise HatecheckError(f"--top must be from 1 to {MAX_TOP}.")
        if not 0 <= self.examples <= MAX_EXAMPLES:
            raise HatecheckError(f"--examples must be from 0 to {MAX_EXAMPLES}.")
        if not self.model.get("model") and any(value is not None for value in self.model.values()):
            raise HatecheckError("--model-label, --threshold and --no-cache need a --model.")
        if self.jobs is not None and self.jobs < 1:
            raise HatecheckError("--jobs must be 1 or more.")


def mine(request: Request) -> Iterator[str]:
    """Write the table of candidates, and yield the lines of a summary that shows no term."""
    files, known_files = find_files(request.corpus), knowledge_files(request.known)
    check_table_name(request.output)
    check_outputs([request.output], [*files, *known_files, request.decisions])
    decisions, knowledge = Decisions(request.decisions), read_knowledge(known_files)
    _check_replaceable(request.output, decisions)
    labelling = given_labelling(request.hate, request.ignore)
    judges = {}
    if request.model.get("model"):
        from hatecheck_yl.mining.misses import load_judges

        judges = load_judges(request.model, request.suite)
    if request.as_paper:
        load_tagger()

    def is_new(term: str) -> bool:
        return term not in knowledge and not decisions.get(term)

    with start_workers(files, jobs=request.jobs, scheduler=request.scheduler) as workers:
        corpus = count_corpus(
            files, request.columns, labelling, workers, with_pairs=not request.as_paper
        )
        yield from _reading(corpus)
        rank = rank_as_paper if request.as_paper else rank_by_evidence
        findings = rank(corpus, is_new, request.top, request.examples)
    plurals = dict(word_forms(one.term, one.plural) for one in findings.candidates)
    misses = {column: judge(plurals) for column, judge in judges.items()}
    _check_replaceable(request.output, Decisions(request.decisions))
    write_sheet(request.output, findings, corpus.counts, examples=request.examples, misses=misses)

    reviewed = f", and {len(decisions):,} reviewed in {decisions.path}" if len(decisions) else ""
    yield f"Left out: terms known to {listing(request.known)}{reviewed}"
    yield f"Wrote {len(findings.candidates):,} candidates to {request.output}"
    for column, rates in misses.items():
        dangerous = sum(rate > 0.5 for rate in rates.values())
        yield f"{dangerous:,} of them get past the model in most sentences (column '{column}')"
    if findings.candidates:
        yield f"Next: {_review_command(request.output, decisions)}"


def _reading(corpus: Corpus) -> Iterator[str]:
    first, *others = (source for shard in corpus.shards for source in shard.sources)
    seen = corpus.counts.labels
    time = f", time in '{first.time}'" if first.time else ""
    files = f"{len(others) + 1:,} files" if others else first.table.path.name
    columns = f"text in '{first.text}', label in '{first.label}'{time}"
    yield f"Read {seen.total():,} messages from {files}: {columns}"
    for side, name in ((True, "hateful"), (False, "harmless"), (None, "ignored")):
        yield f"  {name}: {corpus.labelling.describe(seen, side)}"


def _check_replaceable(output: Path, decisions: Decisions) -> None:
    """Only an earlier table of candidates may be replaced, and not with a reviewer's work in it."""
    if not output.is_file() or not output.stat().st_size:
        return
    taken = HatecheckError(f"{output} exists and is no table of candidates. Choose another file.")
    try:
        entries = read_sheet(output)
    except NoHeaderError:
        raise taken from None
    if entries and "chs" not in entries[0].cells:
        raise taken
    if any(entry.is_news_to(decisions) for entry in entries):
        raise HatecheckError(
            f"{output} has decisions filled in that are not saved yet. Run "
            f"`{_review_command(output, decisions)}` first, or choose another file."
        )
    if any(entry.has_notes(decisions) for entry in entries):
        raise HatecheckError(f"{output} has notes that were typed into it. Choose another file.")


def _review_command(sheet: Path, decisions: Decisions) -> str:
    return shlex.join(["hatecheck-yl", "review", str(sheet), "--decisions", str(decisions.path)])
