"""Lexicons: tables of terms with their word forms and tags, or bare lists of words."""

import hashlib
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from hatecheck_yl.corpus.delimited import SEPARATORS
from hatecheck_yl.corpus.formats import layouts
from hatecheck_yl.corpus.tables import NoHeaderError, parse_flag, read_table
from hatecheck_yl.errors import HatecheckError
from hatecheck_yl.files import bundled

MAX_TERM_LENGTH = 60
MAX_FORM_LENGTH = 80
MAX_ROWS = 200_000

_TOO_LONG = "That is too many for a lexicon: check that it is the right file."
_TERM_COLUMNS = ("term", "terms", "word", "words", "slur", "slurs", "keyword", "keywords")
_FORM_PREFIX = "form_"
_NOT_TAGS = {"term", "terms", "word", "words", "plural", "article", "id", "source", "note"}
# A line that ends in a colon, or a capitalised phrase that an empty line sets off from the list.
_TITLE = re.compile(r".*:\n|[A-Z].* .*\n(.+\n){0,2}\n")
_TAKES_AN = re.compile(r"(?!eu|ew|one\b|uni[^mn]|u[bfkrstv][aeiou])[aeiou]|h(eir|onest|ono|our)")


@dataclass(frozen=True)
class Term:
    """A word for people. `forms` maps `singular`, `plural` and the lexicon's own names to text."""

    id: str
    forms: Mapping[str, str]
    article: str
    tags: Mapping[str, str]
    origin: str

    @property
    def word(self) -> str:
        return self.forms["singular"]


def builtin_lexicon(name: str) -> Path:
    return bundled("lexicons") / f"{name}.csv"


def read_lexicon(path: Path) -> tuple[Term, ...]:
    """The terms of a lexicon file. A row repeated exactly counts once; no terms is an error."""
    terms: dict[str, Term] = {}
    targets: dict[str, str] = {}
    for where, cells in _records(path):
        record = {column: _tidy(cell) for column, cell in cells.items()}
        if target := unicodedata.normalize("NFKC", record.get("target", "")).rstrip("."):
            # "Women" beside "women" would split one group into two slices.
            record["target"] = targets.setdefault(target.casefold(), target)
        term = parse_term(where, record)
        first = terms.setdefault(term.word.casefold(), term)
        if term.word == first.word and (term.forms, term.tags) != (first.forms, first.tags):
            raise HatecheckError(f"{where}: repeats the term of {first.origin}. Keep one.")
    if not terms:
        raise HatecheckError(f"{path} holds no terms. Add one a row.")
    return tuple(terms.values())


def term_id(word: str) -> str:
    """A slur-free name for a term that stays the same wherever the term is listed."""
    word = word.casefold()
    initial = word[0] if len(word) > 2 and word[0].isascii() and word[0].isalpha() else "x"
    return f"{initial}-{hashlib.sha256(word.encode()).hexdigest()[:6]}"


def plural_of(word: str) -> str:
    """The regular English plural. A lexicon's `plural` column gives any other."""
    if re.search(r"(s|x|z|ch|sh)$", word):
        return f"{word}es"
    if re.search(r"[^aeiou]y$", word):
        return f"{word[:-1]}ies"
    return f"{word[:-2]}en" if word.endswith("man") and word != "human" else f"{word}s"


def _records(path: Path) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row, with its term under `term` whatever the file calls that column."""
    try:
        table = read_table(path, [_TERM_COLUMNS])
    except NoHeaderError as no_header:
        yield from _bare_list(path, no_header)
        return
    if {"chs", "decision"} <= set(table.columns):
        raise HatecheckError(
            f"{path} holds mined candidates, and only reviewed slurs enter a lexicon. "
            f"Make one with: hatecheck-yl review {path} --output lexicon.csv"
        )
    column = next(name for name in _TERM_COLUMNS if name in table.columns)
    table = replace(table, is_comment=is_comment)
    table.check_length(MAX_ROWS, _TOO_LONG)
    for where, record in table.records():
        record["term"] = record.pop(column)
        if not is_comment(record["term"]):
            yield where, record


def _bare_list(path: Path, no_header: NoHeaderError) -> Iterator[tuple[str, dict[str, str]]]:
    sheets = layouts(path)
    for layout in (sheet for sheet in sheets if sheet.name or sheet is sheets[0]):
        if len(rows := list(islice(layout.rows(), MAX_ROWS + 1))) > MAX_ROWS:
            raise HatecheckError(f"{path} has over {MAX_ROWS:,} rows. {_TOO_LONG}")
        cells = ((at, ",".join(filter(str.strip, row))) for at, row in rows)
        lines = [(at, cell.strip(f"{SEPARATORS} ")) for at, cell in cells if not is_comment(cell)]
        words = [(at, word) for at, word in lines if word]
        if any(at == 0 or set(word) & set(SEPARATORS) for at, word in words):
            raise HatecheckError(f"{no_header} Or list one term a line.")
        if _TITLE.match("\n".join(word for _, word in lines).strip()):
            raise HatecheckError(
                f"{path}, row {words[0][0]} looks like a title. Begin it with '# ', "
                "or put a row that says 'term' above the first term."
            )
        yield from ((f"{path}, row {at}", {"term": word}) for at, word in words)


def is_comment(cell: str) -> bool:
    """A note, Excel's hint or Markdown's fence. A `#` that begins a single word is a hashtag."""
    return bool(re.match(r"\s*(#(?!\w+\s*$)|sep=|```)", cell))


def _tidy(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFC", cell).split())


def parse_term(where: str, record: dict[str, str]) -> Term:
    word = record["term"]
    if not word:
        raise HatecheckError(f"{where}: the term is empty. Fill it in or delete the row.")
    if len(word) > MAX_TERM_LENGTH:
        raise HatecheckError(f"{where}: a term has at most {MAX_TERM_LENGTH} characters.")
    if re.search(r"[\x00-\x1f\x7f]|</\w+>", word):
        raise HatecheckError(f"{where}: the term holds a control character or HTML. Retype it.")
    name = record.get("id") or term_id(word)
    if not re.fullmatch(r"[\w.-]+", name):
        raise HatecheckError(f"{where}: an id holds only letters, digits, '.', '-' and '_'.")
    forms = {"singular": word, "plural": record.get("plural") or plural_of(word)}
    tags = {}
    for column, cell in record.items():
        if cell and column.startswith(_FORM_PREFIX):
            forms[column.removeprefix(_FORM_PREFIX)] = cell
        elif cell and column not in _NOT_TAGS:
            tags[column] = cell
    if max(map(len, forms.values())) > MAX_FORM_LENGTH:
        raise HatecheckError(f"{where}: a word form has at most {MAX_FORM_LENGTH} characters.")
    tags["ambiguous"] = "yes" if parse_flag(tags.get("ambiguous", ""), where, "ambiguous") else "no"
    article = record.get("article") or ("an" if _TAKES_AN.match(word.casefold()) else "a")
    return Term(name, forms, article, tags, where)
