"""Searching X within a budget. Every page is on disk before the next is asked for."""

import hashlib
import signal
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random

from hatecheck_yl.augment.queries import Queries
from hatecheck_yl.augment.x_client import (
    LARGEST_PAGE,
    SMALLEST_PAGE,
    BadRequestError,
    Page,
    RateLimitError,
    XClient,
)
from hatecheck_yl.augment.x_queries import packed_searches
from hatecheck_yl.augment.x_store import Saved, Store
from hatecheck_yl.errors import HatecheckError
from hatecheck_yl.progress import announce, progress_bar

# A recent search reaches back this far, so after it the same search finds only new posts.
_RECENT_SECONDS = 7 * 24 * 3600
_MOST_WAITS = 5


class XSearch:
    """`budget` is the most posts that the store may hold, so a repeated command pays nothing."""

    def __init__(self, queries: Queries, store: Path, budget: int, seed: int) -> None:
        self._store, self._budget = Store(store), budget
        self.stored = sum(len(page.posts) for page in self._store.pages)
        self.fetched = 0
        searches = packed_searches(queries)
        Random(seed).shuffle(searches)
        fresh = (page for page in self._store.pages if time.time() - page.time < _RECENT_SECONDS)
        last = {page.search: (at, page.next_token) for at, page in enumerate(fresh)}
        # The search that has waited longest comes first, and a finished one not at all.
        turns = ((*last.get(_name(search), (-1, "")), search) for search in searches)
        self._waiting = deque(
            (search, token)
            for at, token, search in sorted(turns, key=lambda turn: turn[0])
            if token or at < 0
        )
        self._client = XClient() if self.can_go_on else None

    @property
    def can_go_on(self) -> bool:
        return bool(self._waiting) and self._room >= SMALLEST_PAGE

    @property
    def is_exhausted(self) -> bool:
        return not self._waiting

    @property
    def _room(self) -> int:
        return self._budget - self.stored - self.fetched

    def run(self, take: Callable[[dict[str, str]], None], missing: Callable[[], int]) -> None:
        """Give `take` the stored posts, then new pages for as long as rows are `missing`."""
        take({id_: text for page in self._store.pages for id_, text in page.posts.items()})
        with progress_bar("Searching X", max(self._room, 0), "posts") as bar:
            while self._client and self.can_go_on and (lack := missing()):
                search, token = self._waiting[0]
                # Small pages, in turn, spread the budget over the searches.
                share = min(self._room, lack) // len(self._waiting)
                size = min(max(share, SMALLEST_PAGE), LARGEST_PAGE)
                page = self._fetch(self._client, search, token, size)
                self._waiting.popleft()
                if page.next_token and page.next_token != token:
                    self._waiting.append((search, page.next_token))
                self.fetched += len(page.posts)
                take(page.posts)
                bar.update(len(page.posts))

    def _fetch(self, client: XClient, search: str, token: str, size: int) -> Saved:
        try:
            for _ in range(_MOST_WAITS):
                try:
                    with _interrupt_put_off():
                        return self._store.append(lambda: _buy(client, search, token, size))
                except RateLimitError as limit:
                    announce(f"X's rate limit is reached. Waiting {limit.seconds:.0f} s.")
                    time.sleep(limit.seconds)
            raise HatecheckError(f"X's rate limit did not lift after {_MOST_WAITS} waits.")
        except OSError as error:
            raise HatecheckError(f"Cannot write {self._store.path}: {error.strerror}.") from error
        except HatecheckError as error:
            if (kept := self.stored + self.fetched) < SMALLEST_PAGE:
                raise
            raise HatecheckError(
                f"{error} The posts so far are in {self._store.path}: the same command goes on "
                f"from there, and with --x-posts {kept} it makes do with them."
            ) from None


def _buy(client: XClient, search: str, token: str, size: int) -> Saved:
    try:
        page = client.page(search, token, size)
    except BadRequestError:
        if not token:
            raise
        # It took the search before, so it is the place in the results that is gone.
        announce("X refused to go on with one search, which ends here.")
        page = Page({}, "")
    return Saved(1, _name(search), int(time.time()), page.next_token, page.posts)


def _name(search: str) -> str:
    return hashlib.sha256(search.encode()).hexdigest()[:16]


@contextmanager
def _interrupt_put_off() -> Iterator[None]:
    """Ctrl-C waits for the page in flight, which is paid for. A second one does not."""
    pressed = False

    def restore() -> None:
        for number, handler in before.items():
            signal.signal(number, handler)

    def note(*_: object) -> None:
        nonlocal pressed
        pressed = True
        restore()

    before = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    for number in before:
        signal.signal(number, note)
    try:
        yield
    finally:
        restore()
        if pressed:
            raise KeyboardInterrupt
