"""Made-up corpora, and the commands run in this process."""

import csv
import io
import json
import random
from itertools import islice, product
from pathlib import Path

from hatecheck_yl.cli.main import main

EXAMPLE = Path(__file__).parents[2] / "examples" / "mining" / "messages.csv"
EXAMPLE_OPTIONS = ("--hate", "hate", "--ignore", "skip")
_FILLERS = "about after again before could every first never other still there where while would"


def varied(sentence, count):
    """The sentence in as many distinct messages, with common words added."""
    words = _FILLERS.split()
    endings = islice(product(words[:7], words[7:], ["", "then", "with", "from"]), count)
    return [f"{sentence}, {' '.join(ending)}" for ending in endings]


def write(path, rows, header=("text", "label"), separator=","):
    with Path(path).open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream, delimiter=separator).writerows([header, *rows])
    return path


def labelled(hateful, harmless=()):
    harmless = [*harmless, *varied("good game everyone", 60)]
    return [(text, 1) for text in hateful] + [(text, 0) for text in harmless]


def read(path):
    with Path(path).open(newline="", encoding="utf-8-sig") as stream:
        return {row["term"]: row for row in csv.DictReader(stream)}


def run(*arguments):
    return main(list(map(str, arguments)))


def mine(*arguments, output="candidates.csv"):
    assert run("mine", *arguments, "--output", output) == 0
    return read(output)


def review(monkeypatch, answers, *arguments):
    monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{one}\n" for one in answers)))
    return run("review", "candidates.csv", *arguments)


def save_small_tagger(folder):
    """Train NLTK's tagger on a toy grammar in which some words are nouns only in some places."""
    from nltk.tag import PerceptronTagger

    random.seed(0)
    both = ["play", "match", "team", "snorb", "server", "boss", "vexling"]
    shapes = [
        "these/DT _/NNS are/VBP banned/VBN",
        "you/PRP _/VBP a/DT _/NN",
        "a/DT useless/JJ _/NN should/MD _/VB",
        "to/TO _/VB the/DT _/NN again/RB",
        "i/PRP _/VBP _/NNS so/RB _/RB",
    ]
    sentences = [
        [tuple(item.replace("_", random.choice(both)).split("/")) for item in shape.split()]
        for shape in shapes * 30
    ]
    tagger = PerceptronTagger(load=False)
    tagger.train(sentences, nr_iter=2)
    place = folder / "taggers" / "averaged_perceptron_tagger_eng"
    place.mkdir(parents=True)
    for name, content in zip(tagger.param_files("eng"), tagger.encode_json_obj(), strict=True):
        (place / name).write_text(json.dumps(content))
