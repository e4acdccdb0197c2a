"""What `hatecheck-yl augment` is asked to do."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from hatecheck_yl.augment.audit import MAX_ROWS
from hatecheck_yl.augment.harmless import HarmlessTables
from hatecheck_yl.augment.x_client import SMALLEST_PAGE
from hatecheck_yl.corpus.labelled import MAX_MESSAGES, Corpus
from hatecheck_yl.errors import HatecheckError

_RANGES = {
    **dict.fromkeys(["add", "per_query", "jobs"], (1, MAX_MESSAGES)),
    # A sheet also keeps the decisions on earlier draws.
    **dict.fromkeys(["audit_size", "mentions"], (0, MAX_ROWS // 10)),
    "x_posts": (SMALLEST_PAGE, MAX_MESSAGES),
}


@dataclass(frozen=True)
class Request:
    """The command's options, under their own names."""

    data: Corpus
    harmless: HarmlessTables
    output: Path | None
    export_queries: Path | None
    language: str
    mode: str | None
    words: Sequence[str]
    entities: Sequence[str]
    source: Sequence[Path]
    source_column: str | None
    x_posts: int | None
    x_store: Path
    add: int | None
    per_query: int | None
    test: Sequence[Path]
    test_column: str | None
    suite: Sequence[str]
    audit: Path | None
    audit_size: int
    mentions: int
    normalise: bool
    seed: int
    jobs: int | None
    scheduler: str

    def __post_init__(self) -> None:
        for name, (least, most) in _RANGES.items():
            if (value := getattr(self, name)) is not None and not least <= value <= most:
                option = name.replace("_", "-")
                raise HatecheckError(f"--{option} must be from {least} to {most:,}.")
        if self.normalise and self.language != "tr":
            raise HatecheckError("--normalise is for Turkish. Add --language tr, or leave it out.")
        if not self.harmless.files and (self.harmless.columns or self.harmless.labels):
            raise HatecheckError("--harmless-columns and --harmless-label need --harmless.")
        searches = self.source or self.x_posts
        if self.export_queries and not (self.output or searches or self.data.files):
            return
        if not searches:
            raise HatecheckError("Say where to search: --source CORPUS, --x-posts N, or both.")
        if not self.output:
            raise HatecheckError("Name the table to write with --output.")
        if not self.data.files and not self.add:
            raise HatecheckError("Give the --data to balance, or a number of rows to --add.")
