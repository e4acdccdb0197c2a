"""Turkish normalisation against plain SymSpell, and the suffix rules against real text.

python benchmarks/turkish.py [--development]

Needs `offenseval_tr` and `lingda` in HATECHECK_DATA_DIR, and Debian's hunspell and hunspell-tr:
that dictionary, which the product does not use, judges which words are spelt right.
"""

import csv
import os
import re
import subprocess
import sys
import time
from collections import Counter
from functools import cache
from random import Random

from symspellpy import SymSpell, Verbosity
from wordfreq import get_frequency_dict

from hatecheck_yl.augment.suffixes import inflections
from hatecheck_yl.corpus.cleaning import clean
from hatecheck_yl.corpus.downloads import data_folder
from hatecheck_yl.corpus.normalising import normalise_turkish
from hatecheck_yl.corpus.turkish import VOWELS
from hatecheck_yl.corpus.turkish_words import plain
from hatecheck_yl.files import bundled

WORD = re.compile(r"[\w#@*]+(?:['’][\w#@*]+)*")
SOFT = dict(zip("pçtk", "bcdğ", strict=True))
LISTED = get_frequency_dict("tr")
OTHER_NOUNS = """asker avukat bakan başkan doktor hakem hırsız ingiliz italyan japon kral
    memur öğrenci öğretmen polis profesyonel psikolog sanatçı seçmen sporcu şoför terörist
    turist ukraynalı vatandaş yazar aday aile bebek köpek amiral kaymakam mühendis ortak
    rakip yiğit şehit evlat konuk sanık tanık esnaf bürokrat gazeteci katil"""


def lingda(name):
    with (data_folder() / "lingda" / name).open(encoding="utf-8", newline="") as file:
        return [clean(row["text"], "tr") for row in csv.DictReader(file)]


def development_rows():
    path = data_folder() / "offenseval_tr/offenseval-tr-training-v1.tsv"
    rows = (line.split("\t") for line in path.read_text("utf-8").split("\n") if line)
    return [(clean(text, "tr"), label == "OFF") for _, text, label in rows]


def well_spelt(words):
    words = {word for word in words if word.isalpha()}
    wrong = subprocess.run(
        ["hunspell", "-d", "tr_TR", "-l"],
        input="\n".join(words),
        env=os.environ | {"LC_ALL": "C.UTF-8"},
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    return words - set(wrong.stdout.split())


def with_symspell():
    speller = SymSpell()
    for word, frequency in LISTED.items():
        speller.create_dictionary_entry(word, round(frequency * 1e9))

    @cache
    def correct(word):
        found = speller.lookup(word, Verbosity.TOP) if word.isalpha() else []
        return found[0].term if found and WORD.fullmatch(found[0].term) else word

    return lambda text: WORD.sub(lambda word: correct(word[0]), text)


def stripped(word, random):
    return plain(word)


def stretched(word, random):
    if not word.isalpha():
        return word
    at = random.choice([at for at, letter in enumerate(word) if letter in VOWELS] + [len(word) - 1])
    return word[:at] + word[at] * random.randint(2, 5) + word[at:]


def slipped(word, random):
    if len(word) < 6 or not word.isalpha():
        return word
    at = random.randrange(1, len(word) - 2)
    return word[:at] + random.choice([word[at + 1], word[at + 1] + word[at]]) + word[at + 2 :]


def as_typed(word, random):
    return word


def outcomes(normalise, texts, damage):
    """Each word as written, as damaged and as normalised."""
    random = Random(0)
    for text in texts:
        damaged = WORD.sub(lambda w: damage(w[0], random), text)
        yield from zip(*map(WORD.findall, (text, damaged, normalise(damaged))), strict=True)


def share(hits):
    hits = list(hits)
    return f"{sum(hits) / len(hits):.2%} ({sum(hits):,} of {len(hits):,})"


def by_label(rows):
    """Words that nearly always come in offensive tweets, and words that seldom do."""
    seen = Counter(word for text, _ in rows for word in set(WORD.findall(text)))
    hits = Counter(word for text, label in rows if label for word in set(WORD.findall(text)))
    offensive = {word for word, n in seen.items() if n >= 4 and hits[word] >= 0.8 * n}
    return offensive, {word for word, n in seen.items() if n >= 4 and hits[word] <= 0.3 * n}


def accuracy(normalise, texts, right, offensive, harmless):
    with_letters = [text for text in texts if re.search("[çğöşü]", text)]
    runs = {as_typed: list(outcomes(normalise, texts, as_typed))}
    for damage in (stripped, stretched, slipped):
        runs[damage] = list(outcomes(normalise, with_letters, damage))
    kept = [(word, new) for word, _, new in runs[as_typed] if word in right]
    yield "right words changed", share(word != new for word, new in kept)
    yield "... of those not in wordfreq", share(w != new for w, new in kept if w not in LISTED)
    yield (
        "right after stripping all diacritics",
        share(word == new for word, _, new in runs[stripped] if word in right),
    )
    for damage in (stripped, stretched, slipped):
        hurt = [(word, new) for word, typed, new in runs[damage] if word in right and typed != word]
        yield f"{damage.__name__} words restored", share(word == new for word, new in hurt)
    every = [outcome for run in runs.values() for outcome in run]
    for name, before, after in (
        ("offensive words made harmless", offensive, harmless),
        ("harmless words made offensive", harmless, offensive),
    ):
        yield name, share(new != typed and new in after for w, typed, new in every if w in before)


def capitalised(word):
    return word[0].replace("i", "İ").upper() + word[1:]


def attestation(texts):
    """How often the corpus spells a case of an entity as the rules do, by any spelling of it."""
    lines = (bundled("augment") / "entities-tr.txt").read_text("utf-8").split("\n")
    starter = [line for line in lines if line and not line.startswith("#")]
    counts = Counter(word for text in texts for word in WORD.findall(text.replace("’", "'")))
    for name, entities in (("starter list", starter), ("other nouns", OTHER_NOUNS.split())):
        forms = {entity: set(inflections(entity)) for entity in entities}
        bare = [form for made in forms.values() for form in made if form.isalpha()]
        right = well_spelt(map(capitalised, bare))
        covered = []
        for entity, made in forms.items():
            # Every case ending with any vowels, on the stem softened or not.
            near = re.compile(
                f"{entity[:-1]}[{entity[-1]}{SOFT.get(entity[-1], '')}]'?(l[ae]r)?'?"
                "(y?[aeıiuü]|[dt][ae]n?|n?[ıiuü]n|y?l[ae])?"
            )
            found = {word for word in counts if word != entity and near.fullmatch(word)}
            covered += [word in made for word in found for _ in range(counts[word])]
        yield (
            f"{name}: forms without apostrophe that hunspell accepts",
            share(capitalised(form) in right for form in bare),
        )
        yield f"{name}: uses in the corpus that the forms cover", share(covered)


def main():
    development = development_rows()
    seen = {text for text, _ in development}
    held_out = [text for text in lingda("test.csv") if text not in seen]
    texts = [text for text, _ in development[:8000]] if "--development" in sys.argv else held_out
    right = well_spelt(word for text in texts for word in WORD.findall(text))
    many = (lingda("train.csv") + held_out)[:50_000]
    columns = []
    for build in (lambda: normalise_turkish, with_symspell):
        start = time.process_time()
        normalise = build()
        for text in many:
            normalise(text)
        seconds = f"{time.process_time() - start:.1f}"
        columns.append(dict(accuracy(normalise, texts, right, *by_label(development))))
        columns[-1][f"CPU seconds for {len(many):,} tweets, with start-up"] = seconds
    print(f"| {len(texts):,} tweets | normalise_turkish | SymSpell alone |\n|---|--:|--:|")
    for name in columns[0]:
        print(f"| {name} | {columns[0][name]} | {columns[1][name]} |")
    print("\n| Suffix rules | Share |\n|---|--:|")
    for name, value in attestation(many):
        print(f"| {name} | {value} |")


if __name__ == "__main__":
    main()
