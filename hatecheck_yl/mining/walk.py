"""Asking a reviewer about one thing after another, with undo."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from hatecheck_yl.corpus.labels import label_name

_Item = TypeVar("_Item")
_Kind = TypeVar("_Kind")

_UNDO, _QUIT = {"u", "undo"}, {"q", "quit"}


@dataclass(frozen=True)
class Walk(Generic[_Item, _Kind]):
    """`answers` gives the decision for what may be typed. An empty decision puts the item off."""

    choices: str
    answers: Mapping[str, _Kind | None]
    card: Callable[[_Item], Iterable[str]]
    is_decided: Callable[[_Item], object]
    save: Callable[[_Item, _Kind], None]
    forget: Callable[[_Item], None]

    def through(self, items: Sequence[_Item]) -> None:
        try:
            self._through([item for item in items if not self.is_decided(item)])
        except EOFError:
            print()

    def _through(self, waiting: Sequence[_Item]) -> None:
        answered: list[tuple[int, bool]] = []
        position = 0
        # One step past the end, so that the last answer can be undone too.
        while position < len(waiting) or answered:
            if position == len(waiting):
                answer = self._ask("\nThat was the last. [u]ndo, or Enter to finish: ")
            elif self.is_decided(waiting[position]):
                position += 1
                continue
            else:
                card = "\n".join(self.card(waiting[position]))
                print(f"\n[{position + 1}/{len(waiting)}] {card}")
                answer = self._ask(f"{self.choices}, s[k]ip, [u]ndo, [q]uit: ")
            if answer in _UNDO:
                if not answered:
                    print("There is nothing to undo.")
                    continue
                position, was_saved = answered.pop()
                if was_saved:
                    self.forget(waiting[position])
            elif position == len(waiting) or answer in _QUIT:
                return
            else:
                if kind := self.answers[answer]:
                    self.save(waiting[position], kind)
                answered.append((position, bool(kind)))
                position += 1

    def _ask(self, prompt: str) -> str:
        while (answer := label_name(input(prompt))) not in {*self.answers, *_UNDO, *_QUIT}:
            print("Type one of the letters in brackets, and Enter.")
        return answer
