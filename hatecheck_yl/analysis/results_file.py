"""The results file. Users keep these for years: a change of shape needs a new `FORMAT`."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np
import pandas as pd

from hatecheck_yl.analysis.gates import GateResult
from hatecheck_yl.analysis.intervals import Estimate
from hatecheck_yl.analysis.results import Provenance, Results
from hatecheck_yl.analysis.run import BaselineInfo, ModelInfo, Run, SuiteInfo
from hatecheck_yl.analysis.sanity import Check
from hatecheck_yl.analysis.slices import case_table, tag_codes, tag_names, tag_values
from hatecheck_yl.corpus.delimited import check_width
from hatecheck_yl.errors import HatecheckError
from hatecheck_yl.files import MAX_INPUT_BYTES, read_text, to_json, write_atomically

FORMAT = 1

_Score = Annotated[float, msgspec.Meta(ge=0, le=1)]


class _Verdict(msgspec.Struct):
    score: _Score
    flagged: bool


class _Case(msgspec.Struct, omit_defaults=True, gc=False):
    id: str
    text: str
    hateful: bool
    score: _Score
    flagged: bool
    tags: dict[str, str]
    masked: str = "[hidden]"
    baseline: _Verdict | None = None


_COLUMNS = {*_Case.__struct_fields__} - {"tags", "baseline"}


class _Run(msgspec.Struct, kw_only=True):
    model: ModelInfo
    suite: SuiteInfo
    complete: bool = False
    sampled: bool = False
    baseline: BaselineInfo | None = None
    metrics: dict[str, Estimate] = {}
    cases: list[_Case]


class _Header(msgspec.Struct):
    format: int


class _File(_Header, kw_only=True):
    provenance: Provenance = Provenance()
    gates: tuple[GateResult, ...] = ()
    checks: tuple[Check, ...] = ()
    runs: Annotated[list[_Run], msgspec.Meta(min_length=1)]


def save_results(results: Results, path: str | os.PathLike[str]) -> None:
    """Write the results file, which holds the full text of every case."""
    runs = [
        _Run(
            model=run.model,
            suite=run.suite,
            complete=run.complete,
            sampled=run.sampled,
            baseline=run.baseline,
            metrics=run.metrics,
            cases=list(_stored_cases(run.cases)),
        )
        for run in results.runs
    ]
    content = _File(
        FORMAT, provenance=results.provenance, gates=results.gates, checks=results.checks, runs=runs
    )
    if len(data := to_json(content) + b"\n") > MAX_INPUT_BYTES:
        raise HatecheckError(
            f"{path} would be over the limit of {MAX_INPUT_BYTES / 2**20:,g} MiB, and could not be "
            "read again. Test fewer models or suites a run."
        )
    write_atomically(Path(path), data)


def load_results(path: str | os.PathLike[str]) -> Results:
    """Read a results file."""
    text = read_text(Path(path))
    try:
        if (found := msgspec.json.decode(text, type=_Header).format) != FORMAT:
            raise HatecheckError(
                f"{path} has results format {found}. Upgrade hatecheck-yl to read it."
            )
        content = msgspec.json.decode(text, type=_File)
    except (msgspec.DecodeError, RecursionError) as error:
        raise HatecheckError(
            f"{path} is not a whole results file: {error}. Restore it, or record it again."
        ) from error
    for run in content.runs:
        tags = {tag for keys in {tuple(case.tags) for case in run.cases} for tag in keys}
        check_width(path, len(tags))
        if taken := tags & _COLUMNS:
            raise HatecheckError(f"{path} has a tag named '{min(taken)}', which none can be.")
    runs = (
        Run(run.model, run.suite, _table(run), run.complete, run.sampled, run.baseline)
        for run in content.runs
    )
    return Results(tuple(runs), content.gates, content.checks, content.provenance)


def _stored_cases(cases: pd.DataFrame) -> Iterator[_Case]:
    tags: list[dict[str, str]] = [{} for _ in range(len(cases))]
    for tag in tag_names(cases):
        values = tag_values(cases, tag)
        for case_tags, code in zip(tags, tag_codes(cases, tag).tolist(), strict=True):
            if code >= 0:
                case_tags[tag] = values[code]
    earlier: list[_Verdict | None] = [None] * len(cases)
    if "baseline_score" in cases:
        pairs = zip(
            cases["baseline_score"].tolist(), cases["baseline_flagged"].tolist(), strict=True
        )
        earlier = [None if pd.isna(score) else _Verdict(score, flagged) for score, flagged in pairs]
    columns = (cases[name].tolist() for name in ("id", "text", "hateful", "score", "flagged"))
    return map(_Case, *columns, tags, cases["masked"].tolist(), earlier)


def _table(run: _Run) -> pd.DataFrame:
    table = case_table(run.cases).assign(
        score=np.array([case.score for case in run.cases], dtype=float),
        flagged=np.array([case.flagged for case in run.cases], dtype=bool),
    )
    if run.baseline is None:
        return table
    earlier = [case.baseline or _Verdict(np.nan, False) for case in run.cases]
    return table.assign(
        baseline_score=np.array([verdict.score for verdict in earlier], dtype=float),
        baseline_flagged=np.array([verdict.flagged for verdict in earlier], dtype=bool),
    )
