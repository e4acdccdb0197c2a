"""What must stay out of the output, in each form that a message takes on its way there."""

import re
from collections.abc import Callable
from functools import cache

from hatecheck_yl.augment.request import Request
from hatecheck_yl.corpus.cleaning import clean, readable
from hatecheck_yl.corpus.labelled import MAX_MESSAGES
from hatecheck_yl.corpus.unlabelled import TextColumn, read_texts
from hatecheck_yl.errors import HatecheckError
from hatecheck_yl.suites.load import load_suites
from hatecheck_yl.suites.overlap import ALWAYS_GUARDED, Overlap

_LINE_BREAK = re.compile(r"[\n\r\v\f\x85\u2028\u2029]|</?(?:br|p|div|li)\b[^<>]*>", re.IGNORECASE)


class Guard:
    """The tests and suites of a request. `spell` turns a cleaned text into the one written."""

    def __init__(self, request: Request) -> None:
        self._language = request.language
        self.spell: Callable[[str], str] = str
        rows, suites = _read_tests(request), load_suites([*request.suite, *ALWAYS_GUARDED])
        if request.normalise:
            from hatecheck_yl.corpus.normalising import normalise_turkish

            self.spell = cache(normalise_turkish)
            cases = (clean(case.text, self._language) for suite in suites for case in suite)
            rows += [new for text in {*rows, *cases} if (new := normalise_turkish(text)) != text]
        self._overlap = Overlap(suites, rows)

    def is_near(self, cleaned: str, raw: str) -> bool:
        forms = {cleaned}
        # Cleaning joins the lines, and with them a sentence that has one to itself.
        if len(lines := _LINE_BREAK.split(readable(raw))) > 1:
            forms.add("\n".join(clean(line, self._language) for line in lines))
        return any(map(self._overlap.has, forms | {*map(self.spell, forms)}))


def _read_tests(request: Request) -> list[str]:
    column = TextColumn("test", request.test_column, request.data.text_column)
    tests: list[str] = []
    for path in request.test:
        before = len(tests)
        for _, text in read_texts(path, column):
            if len(tests) == MAX_MESSAGES:
                raise HatecheckError(f"{path}: over {MAX_MESSAGES:,} test messages.")
            tests.append(clean(text, request.language))
        if not any(tests[before:]):
            raise HatecheckError(f"{path} holds no message to keep out. Check --test-column.")
    return tests
