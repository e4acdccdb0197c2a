"""The files that a run reads and writes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from hatecheck_yl.augment.audit import sheet_beside
from hatecheck_yl.augment.checksums import check_unedited
from hatecheck_yl.augment.request import Request
from hatecheck_yl.augment.x_queries import QUERY_COLUMNS
from hatecheck_yl.corpus.export import check_table_name
from hatecheck_yl.corpus.labelled import AUGMENTED_COLUMNS
from hatecheck_yl.corpus.shards import find_files
from hatecheck_yl.corpus.unlabelled import find_message_files
from hatecheck_yl.errors import HatecheckError
from hatecheck_yl.files import check_outputs


def with_files(request: Request) -> Request:
    """With the audit sheet named, and each folder as its files, less those that the run writes."""
    sheet = request.audit or (request.output and sheet_beside(request.output))
    written = (request.output, sheet, request.export_queries, request.x_store)
    own = {path.resolve() for path in written if path}

    def inputs(paths: Sequence[Path], find: Callable[[Sequence[Path]], list[Path]]) -> list[Path]:
        left_out = own - {path.resolve() for path in paths}
        files = [file for file in find(paths) if file.resolve() not in left_out]
        if paths and not files:
            raise HatecheckError(
                f"{paths[0]} holds only what this run writes. To read such a file, choose another "
                "--output."
            )
        return files

    return replace(
        request,
        data=replace(request.data, files=inputs(request.data.files, find_files)),
        harmless=replace(request.harmless, files=inputs(request.harmless.files, find_files)),
        source=inputs(request.source, find_message_files),
        test=inputs(request.test, find_message_files),
        audit=sheet,
    )


def check_written(request: Request, lists: Sequence[Path]) -> None:
    tables = [*filter(None, (request.output, request.output and request.audit))]
    tables += filter(None, [request.export_queries])
    for path in tables:
        check_table_name(path)
    inputs = [*request.data.files, *request.harmless.files, *request.source, *request.test, *lists]
    stores = [request.x_store] if request.x_posts else []
    check_outputs([*tables, *stores], [*inputs, *map(Path, request.suite)])
    if request.output:
        check_unedited(request.output, AUGMENTED_COLUMNS)
    if request.export_queries:
        check_unedited(request.export_queries, QUERY_COLUMNS)
