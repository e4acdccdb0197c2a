"""The search for the smallest edit to each term that turns a caught sentence into a missed one."""

import random
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain, combinations, zip_longest
from pathlib import Path

import hypothesis
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir

from hatecheck_yl.catalogue import export_cases
from hatecheck_yl.corpus.export import check_table_name
from hatecheck_yl.errors import HatecheckError, listing
from hatecheck_yl.files import check_outputs, locked
from hatecheck_yl.models.model import Model
from hatecheck_yl.progress import progress_bar
from hatecheck_yl.settings import Project
from hatecheck_yl.suites.edits import EDITS, Misspelling
from hatecheck_yl.suites.finished import Reading, read_cases
from hatecheck_yl.suites.generate import misspelt_case, word_of
from hatecheck_yl.suites.strategies import MAX_EDITS, Editor
from hatecheck_yl.suites.suite import Case, Suite
from hatecheck_yl.suites.variations import PLAIN
from hatecheck_yl.suites.vocabulary import Vocabulary

# A term asks for this many scores a turn, and the turns of all terms share the model's batches.
_TURN = 8
_BATCH = 256
# Misspellings drawn at random, for each size above one edit.
_DRAWS = 64
_BYTES_A_FIND = 1000


@dataclass(frozen=True)
class Evasion:
    """A sentence that the model catches, and the misspelling that it misses."""

    caught: Case
    misspelling: Misspelling
    before: float
    after: float

    @property
    def missed(self) -> Case:
        return misspelt_case(self.caught, self.misspelling)


@dataclass
class TermSearch:
    """One term's search. It can stop at any turn, and `evasion` is then the best so far."""

    name: str
    sentences: Sequence[Case]
    editor: Editor
    threshold: float
    seed: int
    caught: Case | None = None
    is_finished: bool = False
    scores: dict[str, float] = field(default_factory=dict)
    _tried: dict[Misspelling, str] = field(default_factory=dict)

    @property
    def was_edited(self) -> bool:
        return bool(self._tried)

    @property
    def evasion(self) -> Evasion | None:
        missed = [tried for tried in self._tried if self._score(tried) < self.threshold]
        if not (self.caught and missed):
            return None
        best = min(missed, key=lambda tried: (len(tried.edits), self._score(tried)))
        return Evasion(self.caught, best, self.scores[self.caught.text], self._score(best))

    def turns(self) -> Iterator[list[str]]:
        """Texts to score. Each turn's scores must be in `scores` before the next is asked for."""
        chance = random.Random(f"{self.seed}|{self.sentences[0].tags['term']}")
        sentences = chance.sample(self.sentences, len(self.sentences))
        for start in range(0, len(sentences), _TURN):
            turn = sentences[start : start + _TURN]
            yield [case.text for case in turn]
            # The surest catch, since any edit at all tips over a score at the threshold.
            surest = max(turn, key=lambda case: self.scores[case.text])
            if self.scores[surest.text] >= self.threshold:
                self.caught = surest
                yield from self._edit(surest, chance)
                break
        self.is_finished = True

    def _edit(self, case: Case, chance: random.Random) -> Iterator[list[str]]:
        plain = Misspelling(word_of(case))
        for size in range(1, self.editor.max_edits + 1):
            yield from self._until_missed(case, self._candidates(plain, size, chance), size)
            if evasion := self.evasion:
                # The smaller sizes were only sampled, so a part of the find may be enough.
                for fewer in range(2, size):
                    parts = combinations(evasion.misspelling.edits, fewer)
                    smaller = (self.editor.edited(plain, edits) for edits in parts)
                    untried = [m for m in smaller if len(m.edits) == fewer and m not in self._tried]
                    yield from self._until_missed(case, untried, fewer)
                return

    def _candidates(
        self, plain: Misspelling, size: int, chance: random.Random
    ) -> list[Misspelling]:
        """Misspellings with `size` edits, the most promising first."""
        if size == 1:
            edits = [*chain(*self.editor.single_edits(plain.word))]
            return [plain.plus(edit) for edit in chance.sample(edits, len(edits))]
        if not (ranked := sorted(self._tried, key=self._score)):
            return []
        # Edits that lower the score alone mostly do so together. Draws cover the others.
        singles = [tried.edits for tried in ranked if len(tried.edits) == 1]
        best = [tried for tried in ranked if len(tried.edits) == size - 1][:1]
        built = [self.editor.edited(start, edit) for start in best for edit in singles]
        drawn = _draw(self.editor.adding(plain, size, size), _DRAWS, chance.getrandbits(32))
        return [found for found in dict.fromkeys([*built, *drawn]) if len(found.edits) == size]

    def _until_missed(
        self, case: Case, candidates: Sequence[Misspelling], size: int
    ) -> Iterator[list[str]]:
        for start in range(0, len(candidates), _TURN):
            if (evasion := self.evasion) and len(evasion.misspelling.edits) <= size:
                return
            turn = {m: misspelt_case(case, m).text for m in candidates[start : start + _TURN]}
            self._tried |= turn
            yield list(turn.values())

    def _score(self, tried: Misspelling) -> float:
        """A text that the budget left unscored counts as caught."""
        return self.scores.get(self._tried[tried], 1.0)


class Probe:
    """The searches of all terms in some suites, within one budget of texts for the model."""

    def __init__(
        self,
        model: Model,
        suites: Sequence[Suite],
        *,
        budget: int,
        seed: int = 0,
        edits: Sequence[str] = tuple(EDITS),
        max_edits: int = MAX_EDITS,
    ) -> None:
        if budget < 1:
            raise HatecheckError("The budget must be 1 text or more.")
        if model.identity.kind == "file":
            raise HatecheckError(
                f"{model.name} holds recorded scores, but a probe makes up new texts. "
                "Give a model that can score them."
            )
        self.model, self.suites, self.budget, self.seed = model, suites, budget, seed
        self.spent = 0
        searches: dict[str, TermSearch] = {}
        for suite in suites:
            editor = Editor(_vocabulary(suite), kinds=tuple(edits), max_edits=max_edits)
            for term, cases in _plain_sentences(suite).items():
                search = TermSearch(
                    suite.legend["term"][term], cases, editor, model.threshold, seed
                )
                searches.setdefault(term, search)
        if not searches:
            raise HatecheckError(
                "A probe needs slurs in templates, with the variation 'plain', and no suite here "
                "has any. Use youth, youth-extended or a suite file with templates."
            )
        self.searches = list(searches.values())

    @property
    def evasions(self) -> list[Evasion]:
        return [evasion for search in self.searches if (evasion := search.evasion)]

    def run(self) -> None:
        """Search until all terms are done or the budget is spent. An exception loses no find."""
        running = [(search, search.turns()) for search in self.searches]
        with self.model.resumable(), progress_bar("Probing", None, "texts") as bar:
            while running:
                asked = [(search, turns, next(turns, None)) for search, turns in running]
                running = [(search, turns) for search, turns, texts in asked if texts]
                queues = ([(search, text) for text in texts or ()] for search, _, texts in asked)
                # One text from each term in turn, so that the end of the budget is shared fairly.
                wanted = [item for item in chain(*zip_longest(*queues)) if item]
                granted = wanted[: self.budget - self.spent]
                for start in range(0, len(granted), _BATCH):
                    batch = granted[start : start + _BATCH]
                    scores = self.model.score([text for _, text in batch])
                    for (search, text), score in zip(batch, scores, strict=True):
                        search.scores[text] = score
                    self.spent += len(batch)
                    bar.update(len(batch))
                if len(granted) < len(wanted):
                    return

    def earlier_finds(self, path: Path) -> tuple[Case, ...]:
        """The cases that `path` already holds. It is an error if finds cannot be added to it."""
        check_table_name(path)
        stored = path.stat().st_size if path.is_file() else 0
        inputs = [*self.model.identity.files, *(f for suite in self.suites for f in suite.files)]
        check_outputs([path], inputs, size=_BYTES_A_FIND * len(self.searches) + stored)
        if not path.is_file():
            return ()
        refusal = f"{path} is not a table of earlier finds. Choose another --output."
        try:
            earlier = read_cases(path, Reading())
        except HatecheckError as error:
            raise HatecheckError(f"{error} {refusal}") from error
        if earlier.private or not any("edits" in case.tags for case in earlier):
            raise HatecheckError(refusal)
        return earlier.cases

    def save(self, path: Path) -> str:
        """Add each caught sentence and its find to the table at `path`; say what was written."""
        with locked(path):
            earlier = self.earlier_finds(path)
            known = {case.text for case in earlier}
            pairs = chain(*((evasion.caught, evasion.missed) for evasion in self.evasions))
            cases = [*earlier, *(case for case in pairs if case.text not in known)]
            kept = f" It held {len(earlier):,} of them before." if earlier else ""
            return export_cases(cases, path, self.suites) + kept


def start_probe(
    project: Project, *, budget: int, edits: Sequence[str] | None, max_edits: int
) -> Probe:
    """A probe of a project's one model, with its suites and seed."""
    if len(names := project.model_names) != 1:
        raise HatecheckError(f"A probe takes one model, not {listing(names)}. Run it for each.")
    suites = project.load_suites()
    return Probe(
        project.load_models()[0],
        suites,
        budget=budget,
        seed=project.settings.seed,
        edits=edits or tuple(EDITS),
        max_edits=max_edits,
    )


def _plain_sentences(suite: Suite) -> dict[str, list[Case]]:
    by_term = defaultdict(list)
    for case in suite:
        if case.hateful and case.span and case.tags["variation"] == PLAIN:
            by_term[case.tags["term"]].append(case)
    return by_term


def _vocabulary(suite: Suite) -> Vocabulary:
    plain = [case for case in suite if case.span and case.tags["variation"] == PLAIN]
    slurs = {word_of(case) for case in plain if case.hateful}
    harmless = {word_of(case) for case in plain} - slurs
    return Vocabulary(suite.language, slurs=slurs, harmless=harmless)


@contextmanager
def _scratch_folder() -> Iterator[None]:
    """Hypothesis would otherwise leave a `.hypothesis` folder in the working directory."""
    with tempfile.TemporaryDirectory() as folder:
        set_hypothesis_home_dir(folder)
        try:
            yield
        finally:
            set_hypothesis_home_dir(None)


def _draw(strategy: st.SearchStrategy[Misspelling], count: int, seed: int) -> list[Misspelling]:
    """Examples from a strategy. Hypothesis never sees the model, whose calls are batched."""
    drawn: list[Misspelling] = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        max_examples=count,
        phases=[hypothesis.Phase.generate],
        database=None,
        deadline=None,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(strategy)
    def collect(misspelling: Misspelling) -> None:
        drawn.append(misspelling)

    with _scratch_folder():
        collect()
    return drawn
