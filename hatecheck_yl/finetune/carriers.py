"""Sentences of a corpus with a gap where they speak of a person."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from hatecheck_yl.corpus.lexicon import Term
from hatecheck_yl.suites.overlap import sentences_of, words_of
from hatecheck_yl.suites.templates import Sentence

_WORDS = range(3, 15)
_LONGEST = 100
_IRREGULAR = {"person": "people", "child": "children", "wife": "wives"}
_PRONOUNS = {
    **dict.fromkeys(["he", "she", "him", "someone", "somebody"], "singular"),
    **dict.fromkeys(["they", "them"], "plural"),
}
_DETERMINERS = {"singular": ("the", "that", "this", "some", "a"), "plural": ("the", "those", "")}
_ARTICLE = re.compile(r"\b(a)n? $", re.IGNORECASE)
_DETERMINED = re.compile(
    r"\b(an?|the|this|that|some|every|another|one|any|which|my|your|his|her|our|their) (\w+ )?$",
    re.IGNORECASE,
)
# A slur in such a sentence would be reclaimed or quoted, so its label would be in doubt.
_IN_DOUBT = re.compile(
    r'["\u201c\u201d]|'
    r"\b(i am|i['\u2019]?m|we are|we['\u2019]re|us|as an?|call\w*|words?|slurs?)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Carrier:
    """`original` is the sentence as it was written. A "they" may be no person, but things."""

    original: str
    before: str
    number: str
    after: str
    is_person: bool = True

    def fill(self, term: Term) -> Sentence:
        before = _ARTICLE.sub(lambda found: f"{found[1]}{term.article[1:]} ", self.before)
        word = term.forms[self.number]
        return Sentence(before, word if before else word[0].upper() + word[1:], self.after)


def is_short(sentence: str) -> bool:
    return len(sentence) <= _LONGEST and len(words_of(sentence)) in _WORDS


def find_carriers(texts: Iterable[str], people: Iterable[Term]) -> Iterator[Carrier]:
    """The gaps that the nouns of `people`, and pronouns, leave in short sentences."""
    numbers = {term.forms[n].casefold(): n for term in people for n in ("singular", "plural")}
    for singular, plural in _IRREGULAR.items():
        numbers |= {singular: "singular", plural: "plural"}
    for sentence in dict.fromkeys(part for text in texts for part in sentences_of(text)):
        if not is_short(sentence) or _IN_DOUBT.search(sentence):
            continue
        for found in re.finditer(r"(?<!\S)[A-Za-z]+(?=[\s.,!?]|$)", sentence):
            word, before, after = (
                found[0].lower(),
                sentence[: found.start()],
                sentence[found.end() :],
            )
            number = numbers.get(word)
            if number == "plural" or (number and _DETERMINED.search(before)):
                yield Carrier(sentence, before, number, after)
            elif number := _PRONOUNS.get(word):
                choices = _DETERMINERS[number]
                determiner = f"{choices[len(sentence) % len(choices)]} ".lstrip()
                before = before + determiner if before else determiner.title()
                yield Carrier(sentence, before, number, after, is_person=number == "singular")
