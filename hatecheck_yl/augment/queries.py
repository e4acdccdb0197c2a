"""Queries: each offensive word with each way of naming an entity."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

from hatecheck_yl.augment.lists import Lists
from hatecheck_yl.errors import HatecheckError

LOOSE, STRICT, NO_PRONOUN, WORD_ONLY = "loose", "strict", "no-pronoun", "word-only"

_SINGULAR_PRONOUNS = ("this", "that", "you")
_PLURAL_PRONOUNS = ("these", "those", "you", "them")


@dataclass(frozen=True)
class Queries:
    """Every one of `words` with every one of `targets`, such as "these people".

    They are never listed to be matched, so their number costs nothing. `entities` gives the
    entity of each form that names one.
    """

    language: str
    mode: str
    words: Sequence[str]
    targets: Sequence[str]
    entities: Mapping[str, str]

    def __len__(self) -> int:
        return len(self.words) * max(len(self.targets), 1)

    def __iter__(self) -> Iterator[tuple[str, str]]:
        return product(self.words, self.targets or [""])

    def name(self, word: str, target: str) -> str:
        """In the paper's notation, where `+` allows any order and distance."""
        return (" " if self.mode == STRICT else " + ").join(filter(None, (word, target)))


def build_queries(lists: Lists, mode: str | None) -> Queries:
    """Without a mode, the one that the paper recommends for the language."""
    is_turkish = lists.language == "tr"
    mode = mode or (NO_PRONOUN if is_turkish else LOOSE)
    if is_turkish and mode in {LOOSE, STRICT}:
        raise HatecheckError(
            f"--mode {mode} needs English pronouns. In Turkish a case suffix marks the target: "
            f"leave --mode out, or choose {WORD_ONLY}."
        )
    targets: list[str] = []
    entities: dict[str, str] = {}
    for entity in lists.entities:
        for form in (entity.name, *entity.singulars, *entity.plurals):
            entities.setdefault(form, entity.name)
        if mode == NO_PRONOUN:
            targets += [*entity.singulars, *entity.plurals]
        elif mode != WORD_ONLY:
            targets += map(" ".join, product(_SINGULAR_PRONOUNS, entity.singulars))
            targets += map(" ".join, product(_PLURAL_PRONOUNS, entity.plurals))
    return Queries(lists.language, mode, lists.words, [*dict.fromkeys(targets)], entities)
