"""How fast `augment` retrieves, against a loop of regular expressions, and in how much memory.

python benchmarks/augment_speed.py

The messages are those of the public corpora in HATECHECK_DATA_DIR, repeated with a number added so
that none is a duplicate. Times are CPU time on one core, and include reading the CSV file.
"""

import csv
import os
import re
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np
from augment import DATA, LABELLED, TURKISH, read

from hatecheck_yl.augment.lists import read_lists
from hatecheck_yl.augment.queries import STRICT, Queries, build_queries
from hatecheck_yl.augment.retrieval import Search, retrieve
from hatecheck_yl.corpus.shards import Workers
from hatecheck_yl.corpus.unlabelled import TextColumn, read_texts

MESSAGES = 200_000
LOOP_MESSAGES = 300
QUERIES = 3000
ROWS = 5000


def write(path: Path, texts: Sequence[str], count: int) -> Path:
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(["text"])
        writer.writerows([f"{text} {at}"] for at, text in enumerate(islice(cycle(texts), count)))
    return path


def cut(queries: Queries) -> Queries:
    """A random 30 words and 100 targets."""
    random = Random(0)
    words, targets = random.sample(queries.words, 30), random.sample(queries.targets, QUERIES // 30)
    return replace(queries, words=words, targets=targets)


def ours(queries: Queries, path: Path) -> tuple[float, float]:
    search = Search(queries, 0, np.zeros(0, np.uint64), ROWS, ROWS // 20)
    start = time.process_time()
    counts = retrieve(search, [path], TextColumn("source"), Workers()).counts
    return counts["read"] / (time.process_time() - start), counts["matched"] / counts["read"]


def loop(queries: Queries, texts: Sequence[str]) -> float:
    """A compiled expression for each phrase, on messages in memory, with no cleaning but case."""
    parts = ([f"{w} {t}"] if queries.mode == STRICT else [w, t] for w, t in queries)
    patterns = [[re.compile(rf"\b{re.escape(part)}\b") for part in query] for query in parts]
    start = time.process_time()
    for text in map(str.lower, texts[:LOOP_MESSAGES]):
        for query in patterns:
            if query[0].search(text) and query[-1].search(text):
                break
    return LOOP_MESSAGES / (time.process_time() - start)


def whole_command(path: Path) -> tuple[float, float]:
    options = ["--source", path, "--mode", "no-pronoun", "--add", str(ROWS)]
    script = Path(sys.executable).with_name("hatecheck-yl")
    command = [script, "augment", *options, "--output", path.with_name("out.csv")]
    # A child's peak starts at its parent's, so a small process starts it.
    measure = (
        "import resource, subprocess, sys; "
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL); "
        "used = resource.getrusage(resource.RUSAGE_CHILDREN); "
        "print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)"
    )
    output = subprocess.check_output([sys.executable, "-c", measure, *map(os.fspath, command)])
    seconds, megabytes = map(float, output.split())
    return seconds, megabytes


def main(folder: Path) -> None:
    english = [text for corpus in LABELLED.values() for text, _ in read(corpus)]
    english += (t for _, t in read_texts(DATA / "goemotions/train.tsv", TextColumn("source", "1")))
    Random(0).shuffle(english)
    corpora = {"en": english, "tr": [text for text, _ in read(TURKISH)]}
    print("| Language, mode | Queries | Matching | Messages a second | Regex loop | Ratio |")
    print("|---|--:|--:|--:|--:|--:|")
    for language, texts in corpora.items():
        path, lists = write(folder / "pool.csv", texts, MESSAGES), read_lists([], [], language)
        for mode in ["loose", "strict"] * (language == "en") + ["no-pronoun", "word-only"]:
            whole = build_queries(lists, mode)
            for queries in [cut(whole), whole] if whole.targets else [whole]:
                rate, matching = ours(queries, path)
                slow = loop(queries, texts) if len(queries) == QUERIES else 0
                versus = f"{slow:,.0f} | {rate / slow:,.0f}x" if slow else " | "
                cells = f"{len(queries):,} | {matching:.2%} | {rate:,.0f} | {versus}"
                print(f"| {language}, `{mode}` | {cells} |", flush=True)
    print("\n| Whole command, `no-pronoun` | CPU seconds | Peak memory |\n|--:|--:|--:|")
    for count in (MESSAGES, 10 * MESSAGES):
        seconds, megabytes = whole_command(write(folder / "pool.csv", english, count))
        print(f"| {count:,} messages | {seconds:.1f} | {megabytes:.0f} MB |", flush=True)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
