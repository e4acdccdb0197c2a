"""The file of posts that were bought from X: a line of JSON for each page."""

import os
from codecs import BOM_UTF8
from collections.abc import Callable
from pathlib import Path
from typing import Literal

import msgspec

from hatecheck_yl.errors import HatecheckError
from hatecheck_yl.files import read_bytes

_OPENING = b'{"format":1,'


class Saved(msgspec.Struct, frozen=True):
    """One line of the store. `search` is a hash, and `posts` are texts by id."""

    format: Literal[1]
    search: str
    time: int
    next_token: str
    posts: dict[str, str]


class Store:
    """`pages` are those that the file held when it was opened."""

    def __init__(self, path: Path) -> None:
        if path.suffix.lower() != ".jsonl":
            raise HatecheckError(
                f"{path}: the name of --x-store must end in .jsonl, since pages are appended to it "
                "as plain text. Unpack or rename a store that you have."
            )
        self.path, self.pages = path, list[Saved]()
        content = read_bytes(path) if path.exists() else b""
        lines = content.removeprefix(BOM_UTF8).split(b"\n")
        # A kill in the middle of a write leaves part of a line. An editor leaves a whole one.
        if _is_cut_short(lines[-1]):
            content = content.removesuffix(lines.pop())
        self._size, self._separator = len(content), b"\n" * (content[-1:] not in b"\n")
        for number, line in enumerate(lines, 1):
            try:
                self.pages += [msgspec.json.decode(line, type=Saved)] if line.strip() else []
            except (msgspec.DecodeError, UnicodeDecodeError) as error:
                raise HatecheckError(
                    f"{path}, line {number}: not a page of X posts that this release can read "
                    f"({error}). Repair or delete the line, or name another file with --x-store."
                ) from error

    def append(self, buy: Callable[[], Saved]) -> Saved:
        """Nothing is bought until the file is open."""
        with self.path.open("ab") as stream:
            stream.truncate(self._size)
            page = buy()
            self._size += stream.write(self._separator + msgspec.json.encode(page) + b"\n")
            self._separator = b""
            stream.flush()
            os.fsync(stream.fileno())
        return page


def _is_cut_short(line: bytes) -> bool:
    try:
        msgspec.json.decode(line, type=msgspec.Raw)
    except msgspec.DecodeError:
        return _OPENING.startswith(line[: len(_OPENING)])
    return False
