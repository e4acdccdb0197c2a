"""Which of the retrieved messages are added."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

from hatecheck_yl.augment.audit import HARMLESS, MENTION, OFFENSIVE, Row, message_id
from hatecheck_yl.augment.guard import Guard
from hatecheck_yl.augment.harmless import counterweights
from hatecheck_yl.augment.matching import Matcher
from hatecheck_yl.augment.retrieval import Found, Search
from hatecheck_yl.augment.shortlist import Hit, distinct, key_of, take
from hatecheck_yl.corpus.cleaning import clean


@dataclass(frozen=True)
class Selection:
    """`drawn` is what `offensive` would be without a review: the audit samples that."""

    wanted: int
    offensive: Sequence[Hit]
    drawn: Sequence[Hit]
    labelled: Sequence[Hit]
    reviewed: Sequence[Hit]
    mentions: Sequence[Hit]
    wrong: int
    near_tests: int

    @property
    def shortfall(self) -> int:
        return self.wanted - len(self.offensive)


class Selector:
    """Chooses `count` offensive rows and, if it `balances`, one more for each harmless row."""

    def __init__(
        self,
        search: Search,
        guard: Guard,
        harmless: Sequence[Hit],
        sheet: Sequence[Row],
        count: int,
        *,
        balances: bool,
    ) -> None:
        self._search, self._count, self._balances = search, count, balances
        self._is_near = cache(guard.is_near)
        self._written_key = cache(lambda text: key_of(guard.spell(text), search.seed))
        self._entities = cache(Matcher(search.queries).entities)
        self._id = cache(message_id)
        self._decisions = {row["id"]: row["decision"] for row in sheet if row["decision"]}
        # Or another spelling of a decided message would bring the same row back.
        self._written_decisions: dict[int, str] = {}
        reviewed: dict[int, Hit] = {}
        for row in sheet:
            text = clean(row["text"], search.queries.language)
            key = key_of(text, search.seed)
            if row["decision"] and row["id"] == message_id(text):
                self._written_decisions[self._written_key(text)] = row["decision"]
            is_harmless = (row["drawn_as"], row["decision"]) == (MENTION, HARMLESS)
            if is_harmless and text and not search.is_known(key):
                reviewed[key] = Hit(key, text, row.get("query", ""), row.get("source", ""))
        self._reviewed = [*filter(self._is_apart, self._distinct(reviewed.values()))]
        self._harmless = [hit for hit in harmless if self._decision(hit) != OFFENSIVE]

    def select(self, found: Found) -> Selection:
        hits, cap, near_tests = self._distinct(found.matches.hits()), self._search.cap, set()

        def is_apart(hit: Hit) -> bool:
            if not (apart := self._is_apart(hit)):
                near_tests.add(hit.key)
            return apart

        def is_right(hit: Hit) -> bool:
            return self._decision(hit) != HARMLESS and is_apart(hit)

        first = take(hits, self._count, cap, is_right)
        named = (entity for hit in first for entity in self._entities(hit.text))
        labelled = counterweights(named, self._harmless, self._entities, self._is_apart)
        labelled = labelled[: len(first)]
        wanted = self._count + self._balances * (len(labelled) + len(self._reviewed))
        offensive, drawn = take(hits, wanted, cap, is_right), take(hits, wanted, cap, is_apart)
        size = self._search.mentions
        mentions = take(self._distinct(found.mentions.hits()), size, size, self._is_apart)
        wrong = sum(self._decision(hit) == HARMLESS for hit in drawn)
        return Selection(
            wanted, offensive, drawn, labelled, self._reviewed, mentions, wrong, len(near_tests)
        )

    def _distinct(self, hits: Iterable[Hit]) -> list[Hit]:
        """The search tells messages apart as they are cleaned, and this as they are written."""
        return distinct(hits, self._written_key, self._search.is_known)

    def _is_apart(self, hit: Hit) -> bool:
        return not self._is_near(hit.text, hit.raw)

    def _decision(self, hit: Hit) -> str | None:
        if not self._decisions:
            return None
        own = self._decisions.get(self._id(hit.text))
        return own or self._written_decisions.get(self._written_key(hit.text))
