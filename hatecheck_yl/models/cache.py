"""Scores on disk: one SQLite file a model, keyed by hashes of the texts."""

import hashlib
import os
import sqlite3
import struct
import time
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

import platformdirs

from hatecheck_yl.errors import HatecheckError
from hatecheck_yl.files import room_in, user_path

_Result = TypeVar("_Result")

_KEYS_A_QUERY = 900
_LOCK_WAIT_SECONDS = 60
# With the journal, which can be as large as the file.
_BYTES_A_SCORE = 100
# The queries are fixed, so a plain SQL error means that the file's own schema is damaged.
_DAMAGED = {sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR}
# Another run has just replaced the file, having found it damaged.
_REPLACED = {sqlite3.SQLITE_READONLY_DBMOVED, sqlite3.SQLITE_IOERR_DELETE_NOENT}


def cache_folder() -> Path:
    folder = os.environ.get("HATECHECK_CACHE_DIR") or platformdirs.user_cache_dir("hatecheck_yl")
    return user_path(folder).absolute()


class _DamageError(Exception):
    pass


class ScoreCache:
    """The scores of the model with one fingerprint. Processes may share it."""

    def __init__(self, fingerprint: str, folder: str = "scores") -> None:
        self.path = cache_folder() / folder / f"{fingerprint}.sqlite"

    def get(self, texts: Sequence[str]) -> dict[str, float]:
        by_key = {_key(text): text for text in texts}
        keys = list(by_key)

        def read(database: sqlite3.Connection) -> dict[str, float]:
            found = {}
            for start in range(0, len(keys), _KEYS_A_QUERY):
                part = keys[start : start + _KEYS_A_QUERY]
                marks = ",".join("?" * len(part))
                query = f"SELECT key, score, seal FROM sealed WHERE key IN ({marks})"
                for key, score, seal in database.execute(query, part):
                    if key not in by_key or type(score) is not float or seal != _seal(key, score):
                        raise _DamageError("a score does not match its checksum")
                    found[by_key[key]] = score
            return found

        return self._transact(read)

    def check_room(self, count: int) -> None:
        """Fail now, and not once the model has loaded and been paid, if scores cannot be saved."""

        def try_writing(database: sqlite3.Connection) -> None:
            with room_in(self.path.parent, count * _BYTES_A_SCORE):
                database.execute("PRAGMA user_version = 0")

        self._transact(try_writing)

    def put(self, scores: Mapping[str, float]) -> None:
        rows = [(key := _key(text), score, _seal(key, score)) for text, score in scores.items()]
        self._transact(
            lambda db: db.executemany("INSERT OR IGNORE INTO sealed VALUES (?, ?, ?)", rows)
        )

    def drop(self, texts: Iterable[str]) -> None:
        keys = [(_key(text),) for text in texts]
        self._transact(lambda db: db.executemany("DELETE FROM sealed WHERE key = ?", keys))

    def expire(self, seconds: float) -> None:
        """Forget everything if nothing was saved for so long."""
        with suppress(OSError):
            if time.time() - self.path.stat().st_mtime > seconds:
                self.clear()

    def clear(self) -> None:
        self._transact(lambda db: db.execute("DELETE FROM sealed"))

    def _transact(
        self, work: Callable[[sqlite3.Connection], _Result], retry: bool = True
    ) -> _Result:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=_LOCK_WAIT_SECONDS)) as database:
                database.text_factory = bytes  # only damage puts text into the file
                # The journal still guards against a kill; only a power cut can damage the file.
                database.execute("PRAGMA synchronous = OFF")
                database.execute(
                    "CREATE TABLE IF NOT EXISTS sealed "
                    "(key BLOB PRIMARY KEY, score REAL NOT NULL, seal INTEGER) WITHOUT ROWID"
                )
                with database:
                    return work(database)
        except (sqlite3.Error, OSError, UnicodeError, _DamageError) as error:
            code = getattr(error, "sqlite_errorcode", None)
            is_damaged = code in _DAMAGED or isinstance(error, UnicodeError | _DamageError)
            if retry and is_damaged:
                with suppress(OSError):  # the second try then reports it
                    self.path.unlink()
            if retry and (is_damaged or code in _REPLACED):
                return self._transact(work, retry=False)
            raise HatecheckError(
                f"Cannot use the score cache in {self.path.parent}: "
                f"{getattr(error, 'strerror', None) or error}. Point HATECHECK_CACHE_DIR at a "
                "writable folder with room, or turn the cache off (pytest: --hatecheck-no-cache)."
            ) from error


def _seal(key: bytes, score: float) -> int:
    """SQLite notices damage to its own structure, but not to a value."""
    return zlib.crc32(key + struct.pack("<d", score + 0.0))  # it stores -0.0 as 0


def _key(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="surrogatepass")).digest()[:16]
