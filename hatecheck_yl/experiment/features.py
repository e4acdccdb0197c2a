"""An encoder's output on disk: computed once a text, for every training set, seed and run."""

import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from importlib.metadata import version

import numpy as np
import torch
from numpy.typing import NDArray

from hatecheck_yl.errors import HatecheckError
from hatecheck_yl.models.cache import cache_folder
from hatecheck_yl.models.checkpoint import Checkpoint
from hatecheck_yl.models.encoder import Encoder
from hatecheck_yl.models.fingerprint import fingerprint
from hatecheck_yl.progress import announce, progress_bar

_LOCK_WAIT_SECONDS = 600
# The journal still guards against a kill. States have a table of their own, so that reading
# the means does not page through them.
_SCHEMA = """
PRAGMA page_size = 16384;
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS means (key TEXT UNIQUE, tokens INTEGER, checksum INTEGER, data BLOB);
CREATE TABLE IF NOT EXISTS states (key TEXT UNIQUE, tokens INTEGER, checksum INTEGER, data BLOB);
"""


@dataclass(frozen=True)
class Encoding:
    """All that decides a text's features. `rough` ones are computed in bfloat16."""

    checkpoint: Checkpoint
    max_tokens: int
    rough: bool = False


class Features:
    """One SQLite file an encoding, keyed by hashes of the texts. Processes may share it."""

    def __init__(self, encoding: Encoding, database: sqlite3.Connection) -> None:
        self._encoding, self._database = encoding, database

    def compute(self, texts: Sequence[str], *, with_states: bool) -> None:
        """Encode the texts that the file lacks, saving batch by batch.

        Without the states of each token, only their mean is kept.
        """
        query = f"SELECT 1 FROM {'states' if with_states else 'means'} WHERE key = ?"
        distinct = dict.fromkeys(texts)
        missing = [
            text
            for text in distinct
            if not self._database.execute(query, (fingerprint(text),)).fetchone()
        ]
        if not missing:
            return
        encoding = self._encoding
        encoder = Encoder(encoding.checkpoint, encoding.max_tokens, None, rough=encoding.rough)
        announce(f"Encoding {len(missing):,} texts; {len(distinct) - len(missing):,} were cached.")
        with progress_bar("Encoding", len(missing), "texts") as bar:
            for batch, states in encoder.batches(missing):
                self._save([fingerprint(text) for text in batch], states, with_states)
                bar.update(len(batch))

    def _save(self, keys: Sequence[str], states: torch.Tensor, with_states: bool) -> None:
        tables = {"means": states.mean(dim=1)} | ({"states": states.half()} if with_states else {})
        tokens = states.shape[1]
        with self._database as database:
            for table, values in tables.items():
                rows = zip(keys, (value.tobytes() for value in values.numpy()), strict=True)
                database.executemany(
                    f"INSERT OR IGNORE INTO {table} VALUES (?, ?, ?, ?)",
                    ((key, tokens, _checksum(key, tokens, data), data) for key, data in rows),
                )

    def means(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """The mean of each text's token states, a row each."""
        return np.stack([np.frombuffer(self._row("means", text)[1], np.float32) for text in texts])

    def lengths(self, texts: Sequence[str]) -> list[int]:
        return [self._row("means", text)[0] for text in texts]

    def states(self, texts: Sequence[str]) -> tuple[torch.Tensor, Sequence[int]]:
        """One batch, texts by tokens by width and padded with zeros, and each text's length."""
        lengths, rows = zip(*(self._row("states", text) for text in texts), strict=True)
        longest = max(map(len, rows))
        padded = bytearray().join(row.ljust(longest, b"\0") for row in rows)
        states = torch.frombuffer(padded, dtype=torch.float16)
        return states.view(len(rows), max(lengths), -1).float(), lengths

    def _row(self, table: str, text: str) -> tuple[int, bytes]:
        key, query = fingerprint(text), f"SELECT tokens, checksum, data FROM {table} WHERE key = ?"
        match self._database.execute(query, (key,)).fetchone():
            case int(tokens), checksum, bytes(data) if checksum == _checksum(key, tokens, data):
                return tokens, data
        raise sqlite3.DatabaseError("a row is not as it was written")


def _checksum(key: str, tokens: int, data: bytes) -> int:
    """SQLite does not notice a changed byte within a value."""
    return zlib.crc32(data, zlib.crc32(f"{key} {tokens}".encode()))


@contextmanager
def open_features(encoding: Encoding) -> Iterator[Features]:
    key = fingerprint(
        encoding.checkpoint.revision,
        encoding.max_tokens,
        encoding.rough,
        [version(library) for library in ("transformers", "tokenizers")],
    )
    path = cache_folder() / "features" / f"{key}.sqlite"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=_LOCK_WAIT_SECONDS)) as database:
            database.executescript(_SCHEMA)
            yield Features(encoding, database)
    except (sqlite3.Error, OSError) as error:
        raise HatecheckError(
            f"Cannot use the encoder's features in {path}: {error}. Delete that file if it is "
            "damaged, or point HATECHECK_CACHE_DIR at a writable folder with room."
        ) from error
