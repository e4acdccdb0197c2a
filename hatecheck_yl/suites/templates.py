"""Sentence templates: one line of sandboxed Jinja each, with one slot for a term."""

import hashlib
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import jinja2
import jinja2.meta
from jinja2 import nodes
from jinja2.sandbox import ImmutableSandboxedEnvironment

from hatecheck_yl.corpus.lexicon import Term
from hatecheck_yl.corpus.masking import mask
from hatecheck_yl.errors import HatecheckError, suggestion
from hatecheck_yl.files import MAX_TYPED_BYTES, read_text

MAX_SENTENCE_LENGTH = 10_000
MAX_TEMPLATES = 20_000

_SLOTS = {"singular": "term", "plural": "terms"}
# Templates render with a marker in place of the term. That finds the term's place, which the
# variations need, and the marker's letter case shows what a filter did to it.
_MARKER = "qXz{}qxz"
_MARKED = re.compile(r"(qxz)(\d+)qxz", re.IGNORECASE)
_COMMENT = re.compile(r"\{#.*?(#\}|\Z)", re.DOTALL)


def _capitalize(text: str) -> str:
    return text[:1].upper() + text[1:]


_CASINGS: dict[str, Callable[[str], str]] = {"qXz": str, "qxz": str.lower, "QXZ": str.upper}

# A sentence chooses among words. With loops, calls, assignments, arithmetic or other filters, a
# few characters could fill the memory or never end.
_FILTERS = ("capitalize", "upper", "lower", "title", "trim", "default")
_SYNTAX = (
    *(nodes.Output, nodes.Literal, nodes.Pair, nodes.Name, nodes.Getitem, nodes.Slice, nodes.Neg),
    *(nodes.If, nodes.CondExpr, nodes.Compare, nodes.Operand, nodes.Test, nodes.Concat, nodes.Add),
    *(nodes.And, nodes.Or, nodes.Not),
)

_environment = ImmutableSandboxedEnvironment(undefined=jinja2.StrictUndefined)
_environment.filters["capitalize"] = _capitalize
_environment.globals.clear()


@dataclass(frozen=True, slots=True)
class Sentence:
    """A filled template, in three pieces around the term."""

    before: str
    word: str
    after: str

    @property
    def text(self) -> str:
        return self.before + self.word + self.after


@dataclass(frozen=True)
class Template:
    id: str
    source: str
    origin: str
    slots: frozenset[str]
    compiled: jinja2.Template
    has_slur: bool

    def fill(self, term: Term) -> tuple[str, Sentence]:
        """The name of the word form that the template asks for, and the sentence."""
        forms = list(term.forms)
        markers = {_SLOTS.get(form, form): _MARKER.format(at) for at, form in enumerate(forms)}
        pieces = _MARKED.split(self._render({**term.tags, "a": term.article, **markers}, term))
        if len(pieces) != 4:
            raise HatecheckError(
                f"{self.origin}: a template needs exactly one term, "
                "such as {{ term }} or {{ terms }}."
            )
        before, marker, position, after = pieces
        form = forms[int(position)]
        return form, Sentence(before, _CASINGS.get(marker, _capitalize)(term.forms[form]), after)

    def _render(self, values: Mapping[str, str], term: Term) -> str:
        if unknown := self.slots - values.keys():
            slot = min(unknown)
            raise HatecheckError(
                f"{self.origin}: unknown slot '{slot}' for the term in {term.origin}. "
                f"{suggestion(slot, values)}"
            )
        try:
            text = self.compiled.render(values)
        except Exception as error:  # a template is the user's code, and can raise anything
            raise HatecheckError(f"{self.origin}: {error}.") from error
        _check_length(text, self.origin)
        return text


def parse_template(source: str, origin: str) -> Template:
    """Compile one template. Its id is a hash of its text, so other templates never move it."""
    _check_length(source, origin)
    try:
        tree = _environment.parse(source)
        if not all(map(_is_allowed, tree.find_all(nodes.Node))):
            raise HatecheckError(
                f"{origin}: a template has no loops, calls, assignments or arithmetic. "
                f"Use slots, `if`, and the filters {', '.join(_FILTERS)}."
            )
        slots = frozenset(jinja2.meta.find_undeclared_variables(tree))
        compiled = _environment.from_string(tree)
    except (jinja2.TemplateSyntaxError, SyntaxError, RecursionError, ValueError) as error:
        raise HatecheckError(f"{origin}: {str(error).splitlines()[0]}") from error
    name = f"t{hashlib.sha256(source.encode()).hexdigest()[:7]}"
    return Template(name, source, origin, slots, compiled, mask(source) != source)


def _is_allowed(node: nodes.Node) -> bool:
    return node.name in _FILTERS if isinstance(node, nodes.Filter) else isinstance(node, _SYNTAX)


def _check_length(text: str, origin: str) -> None:
    if len(text) > MAX_SENTENCE_LENGTH:
        raise HatecheckError(
            f"{origin}: over {MAX_SENTENCE_LENGTH:,} characters long. Write one sentence a line."
        )


def read_templates(path: Path) -> tuple[Template, ...]:
    """The templates of a file, less empty lines and `{# comments #}`."""
    text = _COMMENT.sub(_line_breaks, read_text(path, MAX_TYPED_BYTES))
    lines = [(at, line.strip()) for at, line in enumerate(text.splitlines(), 1) if line.strip()]
    if not lines:
        raise HatecheckError(f"{path} holds no templates. Write one a line.")
    if len(lines) > MAX_TEMPLATES:
        raise HatecheckError(f"{path} has over {MAX_TEMPLATES:,} templates. Use a sample.")
    return tuple(parse_template(line, f"{path}, line {at}") for at, line in lines)


def _line_breaks(comment: re.Match[str]) -> str:
    """A comment that never closes stays, for Jinja to report."""
    return "\n" * comment[0].count("\n") if comment[1] else comment[0]
