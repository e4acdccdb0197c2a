"""Mining against the plain script: tag every hateful message with NLTK, then count.

python benchmarks/mining.py [--messages N] [--hateful SHARE] [--no-plain]

The corpus is spliced from halves of EDOS's messages (in HATECHECK_DATA_DIR), with made-up words,
names and links, so that messages are distinct and the vocabulary keeps growing. Each row is a
process of its own, start-up included.
"""

import argparse
import csv
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

TOP, SHARDS = 100, 4


def plain_script(files: list[Path], top: int = TOP) -> list[str]:
    """The paper's section 4.2, written down directly, with the same cleaning and knowledge base."""
    from nltk.tag import PerceptronTagger

    from hatecheck_yl.mining.knowledge import BUILTIN, knowledge_files, read_knowledge
    from hatecheck_yl.mining.words import words_of

    tagger, hateful, harmless, nouns = PerceptronTagger(), Counter(), Counter(), set()
    for file in files:
        with file.open(newline="", encoding="utf-8") as stream:
            for row in csv.DictReader(stream):
                words = words_of(row["text"])
                if row["label"] == "1":
                    hateful.update(words)
                    nouns.update(word for word, tag in tagger.tag(words) if tag.startswith("NN"))
                else:
                    harmless.update(words)
    known = read_knowledge(knowledge_files([BUILTIN]))
    new = [word for word in nouns if hateful[word] > 1 and word not in known]
    # The two totals of Equation 1 are the same for every word, so they do not change the order.
    return sorted(new, key=lambda word: (harmless[word] / hateful[word], -hateful[word], word))[
        :top
    ]


def make_corpus(files: list[Path], messages: int, hateful: float) -> None:
    from hatecheck_yl.corpus.downloads import data_folder
    from hatecheck_yl.corpus.tables import read_table

    table = read_table(data_folder() / "edos/edos_labelled_aggregated.csv", [["text"]])
    halves = {True: [], False: []}
    for _, row in table.records():
        words = row["text"].split()
        middle = len(words) // 2
        halves[row["label_sexist"] == "sexist"].append(
            (" ".join(words[:middle]), " ".join(words[middle:]))
        )
    pick, letters = random.Random(0), str.maketrans("0123456789", "aebkilmorx")
    with ExitStack() as stack:
        streams = (stack.enter_context(f.open("w", newline="", encoding="utf-8")) for f in files)
        whole, *shards = map(csv.writer, streams)
        for writer in (whole, *shards):
            writer.writerow(["text", "label"])
        for number in range(messages):
            is_hateful, rare = pick.random() < hateful, int(10 ** pick.uniform(3, 7.5))
            extra = pick.choices(
                ["", str(rare).translate(letters), f"@user{rare}", f"https://t.example/{number}"],
                weights=[11, 5, 3, 1],
            )[0]
            first, second = pick.choices(halves[is_hateful], k=2)
            for writer in (whole, shards[number * SHARDS // messages]):
                writer.writerow([f"{first[0]} {extra} {second[1]}", int(is_hateful)])


def measure(command: list[object], folder: Path) -> tuple[float, float]:
    """Seconds, and the peak megabytes of the largest process."""
    start = time.perf_counter()
    process = subprocess.Popen(map(str, command), cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def terms(path: Path) -> list[str]:
    with path.open(newline="", encoding="utf-8-sig") as stream:
        return [row["term"] for row in csv.DictReader(stream)]


def compare(folder: Path, messages: int, hateful: float, with_plain: bool) -> None:
    whole, shards = folder / "all.csv", [folder / f"part{at}.csv" for at in range(SHARDS)]
    make_corpus([whole, *shards], messages, hateful)
    mine = [Path(sys.executable).with_name("hatecheck-yl"), "mine", "--hate", "1", "--output"]
    commands = {
        "plain script": [sys.executable, Path(__file__).absolute(), "--plain-on", whole],
        "`--method paper`, one file": [*mine, "paper.csv", whole, "--method", "paper"],
        f"`--method paper`, {SHARDS} files": [*mine, "papers.csv", *shards, "--method", "paper"],
        "default, one file": [*mine, "default.csv", whole],
        f"default, {SHARDS} files": [*mine, "defaults.csv", *shards],
    }
    print(f"| {messages:,} messages, {hateful:.1%} hateful | Seconds | Faster | Peak MB |")
    print("|---|--:|--:|--:|")
    baseline = None
    for name, command in list(commands.items())[not with_plain :]:
        seconds, peak = measure(command, folder)
        baseline = baseline or seconds
        faster = f"{baseline / seconds:.1f}x" if with_plain else ""
        print(f"| {name} | {seconds:.1f} | {faster} | {peak:.0f} |", flush=True)
    if with_plain:
        lists = [terms(folder / f"{name}.csv") for name in ("plain", "paper", "papers")]
        print(f"\nThe plain script's top {TOP}, in its order: {lists[0] == lists[1] == lists[2]}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--messages", type=int, default=1_000_000)
    parser.add_argument("--hateful", type=float, default=0.064, help="default: as in the paper")
    parser.add_argument("--no-plain", action="store_true")
    parser.add_argument("--plain-on", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.plain_on:
        Path("plain.csv").write_text(
            "\n".join(["term", *plain_script([options.plain_on])]), "utf-8"
        )
    else:
        with tempfile.TemporaryDirectory() as scratch:
            compare(Path(scratch), options.messages, options.hateful, not options.no_plain)
