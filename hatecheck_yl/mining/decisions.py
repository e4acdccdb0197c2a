"""Reviewers' decisions, in a file that is kept for years."""

from collections.abc import Iterable
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any, Literal

import msgspec

from hatecheck_yl.errors import HatecheckError
from hatecheck_yl.files import MAX_RECORD_BYTES, locked, read_text, to_json, write_atomically
from hatecheck_yl.mining.english import singular_of, spelling_key

FORMAT = 1

Kind = Literal["slur", "identity", "harmless"]


class Decision(msgspec.Struct, frozen=True, omit_defaults=True):
    """`term` is the singular, and `date` the day of the decision."""

    term: str
    decision: Kind
    target: str = ""
    plural: str = ""
    date: str = ""


class _Stored(msgspec.Struct):
    decisions: list[Decision]


class Decisions:
    """Each change is written at once, over what the file then holds: reviewers can share it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._load()

    def __len__(self) -> int:
        return len(self._by_key)

    def get(self, term: str) -> Decision | None:
        """The decision on a term in any number or spelling."""
        return self._by_key.get(_key(term)) or self._by_plural.get(term)

    def slurs(self) -> list[Decision]:
        return [one for one in self._by_key.values() if one.decision == "slur"]

    def save(self, decisions: Iterable[Decision]) -> None:
        today = date.today().isoformat()
        dated = (msgspec.structs.replace(one, date=today) for one in decisions)
        self._rewrite({_key(one.term): msgspec.to_builtins(one) for one in dated})

    def forget(self, term: str) -> None:
        self._rewrite({_key(term): None})

    def _load(self) -> dict[str, Any]:
        document: Any = {"format": FORMAT, "decisions": []}
        try:
            if self.path.exists():
                document = msgspec.json.decode(read_text(self.path, MAX_RECORD_BYTES), type=dict)
            version = document.get("format")
            if isinstance(version, int) and version > FORMAT:
                raise HatecheckError(
                    f"{self.path} has format {version}, from a later release. Upgrade hatecheck-yl."
                )
            if version != FORMAT:
                raise msgspec.ValidationError("it has no `format`")
            decisions = msgspec.convert(document, _Stored).decisions
        except (msgspec.DecodeError, RecursionError) as error:
            raise HatecheckError(
                f"{self.path} is not a file of review decisions ({error}). "
                "Repair it, or name another with --decisions."
            ) from error
        self._by_key = {_key(one.term): one for one in decisions}
        self._by_plural = {one.plural: one for one in decisions if one.plural}
        return dict(document)

    def _rewrite(self, changes: dict[str, Any]) -> None:
        # From the raw document, so that fields which people or later releases add are kept.
        with locked(self.path):
            document = self._load()
            entries = [one for one in document["decisions"] if _key(one["term"]) not in changes]
            entries += filter(None, changes.values())
            document["decisions"] = sorted(entries, key=lambda entry: entry["term"])
            write_atomically(self.path, msgspec.json.format(to_json(document)) + b"\n")
        self._load()


@cache
def _key(term: str) -> str:
    return spelling_key(singular_of(term.casefold()))
