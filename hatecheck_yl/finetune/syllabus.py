"""What the robust recipe teaches: terms, spellings, and the harmless words that offset them."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from hatecheck_yl.corpus.labelled import Corpus, read_rows
from hatecheck_yl.corpus.labelling import is_label_column
from hatecheck_yl.corpus.labels import TEXT_COLUMNS, label_name, plain_meaning
from hatecheck_yl.corpus.lexicon import Term, builtin_lexicon, read_lexicon
from hatecheck_yl.corpus.tables import NoHeaderError, read_table
from hatecheck_yl.corpus.unlabelled import TextColumn, read_texts
from hatecheck_yl.errors import HatecheckError
from hatecheck_yl.files import bundled
from hatecheck_yl.suites.evasions import EVASIONS
from hatecheck_yl.suites.suite import Suite
from hatecheck_yl.suites.variations import PLAIN, VARIATIONS
from hatecheck_yl.suites.vocabulary import Vocabulary


@dataclass(frozen=True)
class Syllabus:
    """What is taught. `nouns`, `literal` and the `everyday` sentences are the harmless side.

    `tested` holds the suites' harmless terms, which are neither inserted nor misspelt.
    """

    terms: Sequence[Term]
    nouns: Sequence[Term]
    people: Sequence[Term]
    literal: Sequence[str]
    everyday: Sequence[str]
    variations: Sequence[str]
    vocabulary: Vocabulary
    tested: Collection[str]


def forms_of(terms: Collection[Term]) -> set[str]:
    return {form.casefold() for term in terms for form in term.forms.values()}


def make_syllabus(
    lexicons: Sequence[Path],
    literal: Sequence[Path],
    suites: Sequence[Suite],
    guarded: Sequence[Suite] = (),
) -> Syllabus:
    """No harmless term of `suites`, which are tested, or of `guarded` is among the nouns."""
    read = (term for path in lexicons for term in read_lexicon(path))
    terms = list({term.word.casefold(): term for term in read}.values())
    slurs = forms_of(terms)
    tested = {
        case.tags["term"].casefold()
        for suite in (*suites, *guarded)
        for case in suite
        if not case.hateful and "term" in case.tags and (case.span or case.tags.get("set") == "ots")
    }
    if clash := next((term for term in terms if forms_of([term]) & tested), None):
        raise HatecheckError(f"{clash.origin}: a suite has this term as harmless. Remove it.")
    folder = bundled("finetune")
    people, things = (read_lexicon(folder / f"{name}.txt") for name in ("people", "things"))
    nouns = [
        noun
        for noun in (*people, *things)
        if not forms_of([noun]) & slurs and not any(word in noun.word for word in tested)
    ]
    common = [
        t for name in ("harmless", "harmless-extended") for t in read_lexicon(builtin_lexicon(name))
    ]
    return Syllabus(
        terms,
        nouns,
        [*people, *common],
        [*_texts(folder / "literal-uses.csv"), *(t for p in literal for t in _uses(p, terms))],
        _texts(folder / "everyday.txt"),
        _variations(suites),
        Vocabulary("en", slurs=slurs, harmless=tested | forms_of([*nouns, *common])),
        tested,
    )


def _variations(suites: Sequence[Suite]) -> list[str]:
    """Those of the first suite with misspellings; if no suite has the tag, those of `youth`."""
    tags = [{case.tags.get("variation") for case in suite} & {*VARIATIONS} for suite in suites]
    default = {PLAIN} if any(tags) else {*VARIATIONS} - {*EVASIONS}
    used = next((found for found in tags if found - {PLAIN}), default)
    return [name for name in VARIATIONS if name in used or name == PLAIN]


def _texts(path: Path) -> list[str]:
    return [text.strip() for _, text in read_texts(path, TextColumn("literal"))]


def _uses(path: Path, terms: Sequence[Term]) -> list[str]:
    """A user's harmless uses. Where the table has labels, its hateful rows are left out."""
    try:
        is_labelled = any(map(is_label_column, read_table(path, [TEXT_COLUMNS]).columns))
    except NoHeaderError:
        is_labelled = False
    texts = _texts(path)
    if is_labelled:
        rows = read_rows(Corpus([path])).rows
        meanings = [plain_meaning(label_name(label)) for _, label, _ in rows]
        if None in meanings:
            raise HatecheckError(
                f"--literal {path} has labels that are not plainly hateful or harmless. "
                "Give only harmless sentences, without a label column."
            )
        texts = [row[0] for row, is_hate in zip(rows, meanings, strict=True) if not is_hate]
    forms = forms_of(list(filter(is_ambiguous, terms)))
    if not forms or not any(map(whole_word(forms).search, texts)):
        raise HatecheckError(
            f"--literal {path} has no harmless use of an ambiguous term. A taught term is "
            "ambiguous if its lexicon has 'yes' in the column 'ambiguous'."
        )
    return texts


def is_ambiguous(term: Term) -> bool:
    return term.tags["ambiguous"] == "yes"


def whole_word(forms: Collection[str]) -> re.Pattern[str]:
    return re.compile(rf"\b({'|'.join(map(re.escape, sorted(forms)))})\b", re.IGNORECASE)
