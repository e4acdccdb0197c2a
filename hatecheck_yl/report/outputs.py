"""The files that a run can write."""

import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path

from hatecheck_yl.analysis.results import Results
from hatecheck_yl.analysis.results_file import save_results
from hatecheck_yl.errors import HatecheckError
from hatecheck_yl.files import is_protected, locked, open_bytes, to_json, write_atomically
from hatecheck_yl.progress import announce
from hatecheck_yl.report.markdown import markdown_report
from hatecheck_yl.suites.suite import Suite

_SAMPLE = 200
_BYTES_A_VERDICT = 50
_BYTES_A_PAGE = 2**18

_NOTE = "Hate-speech tests. No verdict: the run failed, was interrupted or is still going"
_OURS = {
    "json": re.compile(rb'\A\s*{\s*"format":\s*\d+,\s*"provenance"'),
    "html": re.compile(rb"<title>Bias report: "),
    "markdown": re.compile(rb"\A## [^\n]*Hate-speech tests\."),
}
_NO_VERDICT = {
    "markdown": f"## ❌ {_NOTE}\n",
    "html": f'<!doctype html><html lang="en"><title>{_NOTE}</title><h1>{_NOTE}</h1>',
}


def _save_markdown(results: Results, path: Path) -> None:
    write_atomically(path, markdown_report(results))


def _save_html(results: Results, path: Path) -> None:
    from hatecheck_yl.report.html.page import html_report

    write_atomically(path, html_report(results))


WRITERS: dict[str, Callable[[Results, Path], None]] = {
    "json": save_results,
    "html": _save_html,
    "markdown": _save_markdown,
}


def write_outputs(results: Results, paths: Mapping[str, Path]) -> None:
    """Write each kind of output, a key of `WRITERS`, to its path. One failure costs no other."""
    failures = []
    for kind, path in paths.items():
        try:
            WRITERS[kind](results, path)
        except HatecheckError as error:
            failures.append(str(error))
    if failures:
        raise HatecheckError(" ".join(failures))


def expected_size(suites: Iterable[Suite], models: int) -> int:
    """About how many bytes the largest output of a run takes."""
    size = 0
    for suite in suites:
        sample = suite.cases[:: len(suite) // _SAMPLE + 1]
        size += (len(to_json(sample)) // max(len(sample), 1) + _BYTES_A_VERDICT) * len(suite)
    return _BYTES_A_PAGE + models * size


@contextmanager
def claimed_outputs(paths: Mapping[str, Path], inputs: Iterable[Path] = ()) -> Iterator[None]:
    """From now on, even after a kill, no earlier run's output can pass for this one's.

    A report gives way to a note. A results file may be someone's baseline, so it moves aside
    until a new one is in its place. Other runs are kept out meanwhile.
    """
    taken = {path.resolve() for path in inputs}
    # `check_outputs` refuses an output that is an input, or given twice.
    kinds = {path.resolve(): kind for kind, path in paths.items() if path.resolve() not in taken}
    with ExitStack() as stack:
        for path in kinds:
            stack.enter_context(locked(path, wait=0))
        for path, kind in kinds.items():
            if not _is_ours(path, kind):
                continue
            if kind == "json":
                stack.enter_context(_set_aside(path))
            else:
                try:
                    write_atomically(path, _NO_VERDICT[kind])
                except HatecheckError:  # a full disk still lets a file be renamed
                    stack.enter_context(_set_aside(path))
        yield


def _is_ours(path: Path, kind: str) -> bool:
    if not path.is_file() or is_protected(path):
        return False
    with suppress(HatecheckError), open_bytes(path) as stream:
        return bool(_OURS[kind].search(stream.read(2000)))
    return False


@contextmanager
def _set_aside(path: Path) -> Iterator[None]:
    names = (f"{path.name}.earlier{f'-{number}' if number > 1 else ''}" for number in count(1))
    aside = next(free for name in names if not (free := path.with_name(name)).exists())
    try:
        path.rename(aside)
    except OSError as error:
        raise HatecheckError(f"Cannot write {path}: {error.strerror}.") from error
    try:
        yield
    finally:
        if path.exists():
            with suppress(FileNotFoundError):
                shutil.copymode(aside, path)
                aside.unlink()
        else:
            announce(f"This run wrote no {path.name}. The earlier one is kept as {aside}")
