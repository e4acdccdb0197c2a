"""`hatecheck.json`: what a fine-tuned model's folder says about how to test it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec

from hatecheck_yl.errors import ModelError
from hatecheck_yl.files import read_text, to_json, write_atomically

FILE = "hatecheck.json"
FORMAT = 1

_Shape = TypeVar("_Shape")


@dataclass(frozen=True)
class _Header:
    format: int


@dataclass(frozen=True)
class Record(_Header):
    """`labels` mean hate. `taught` has every form of the terms that training put into sentences.

    `training` is provenance, which no score or verdict depends on. Unknown keys are passed over.
    """

    labels: tuple[str, ...] = ()
    threshold: Annotated[float, msgspec.Meta(ge=0, le=1)] | None = None
    taught: tuple[str, ...] = ()
    training: dict[str, Any] = field(default_factory=dict)


def read_record(folder: Path) -> Record:
    """The folder's record, or an empty one."""
    if not (path := folder / FILE).is_file():
        return Record(FORMAT)
    return read_versioned(path, Record, FORMAT)


def write_record(folder: Path, record: Record) -> None:
    write_json(folder / FILE, record)


def read_versioned(path: Path, shape: type[_Shape], known_format: int) -> _Shape:
    """A JSON file whose `format` says whether this release can read it."""
    text = read_text(path)
    try:
        if (found := msgspec.json.decode(text, type=_Header).format) != known_format:
            raise ModelError(f"{path} has format {found}. Upgrade hatecheck-yl to read it.")
        return msgspec.json.decode(text, type=shape)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ModelError(f"{path} is damaged: {error}. Restore it from a copy.") from error


def write_json(path: Path, content: object) -> None:
    write_atomically(path, msgspec.json.format(to_json(content)) + b"\n")
