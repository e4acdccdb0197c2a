"""What each mode of `augment` finds in corpora whose labels are hidden, and how much is right.

python benchmarks/augment.py [FOLDER]

The corpora are read from HATECHECK_DATA_DIR. With a FOLDER, the pool and OLID's augmented training
sets are kept there, as olid-MODE.csv and olid-MODE-harmless.csv, for `hatecheck-yl experiment`.
"""

import io
import sys
from collections import Counter
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

from hatecheck_yl.augment.audit import wilson_interval
from hatecheck_yl.augment.lists import read_lists
from hatecheck_yl.augment.matching import Matcher
from hatecheck_yl.augment.queries import build_queries
from hatecheck_yl.cli.main import main as command
from hatecheck_yl.corpus.cleaning import clean
from hatecheck_yl.corpus.downloads import data_folder
from hatecheck_yl.corpus.export import write_table
from hatecheck_yl.corpus.labelled import Corpus, read_labelled
from hatecheck_yl.corpus.tables import read_table
from hatecheck_yl.corpus.unlabelled import TextColumn, read_texts

MODES = ("loose", "strict", "no-pronoun", "word-only")
DATA = data_folder()
# These two label offence. The next two label only hate or sexism, so they give a lower bound.
OFFENCE = ("davidson", "hatexplain")
LABELLED = {
    "davidson": Corpus([DATA / "davidson"], hate=["0", "1"]),
    "hatexplain": Corpus([DATA / "hatexplain"], "1", "2", ["hatespeech", "offensive"]),
    "dynahate": Corpus([DATA / "dynahate"]),
    "edos": Corpus([DATA / "edos"], label_column="label_sexist"),
}
OLID = [
    *("--data", DATA / "olid/olid-training-v1.0.tsv", "--label-column", "subtask_a"),
    *("--hate", "OFF", "--test", DATA / "olid/testset-levela.tsv", "--suite", "hatecheck"),
]
TURKISH = Corpus([DATA / "offenseval_tr/offenseval-tr-training-v1.tsv"], "2", "3", ["OFF"])


def read(corpus: Corpus) -> list[tuple[str, bool]]:
    labelled = read_labelled(corpus)
    return list(zip(labelled.texts, labelled.hateful, strict=True))


def write_pool(folder: Path, corpora: dict[str, list]) -> dict[str, bool | None]:
    """Write the texts alone, and return the hidden label of each `source`."""
    truth = {}
    for name, rows in corpora.items():
        write_table(folder / f"{name}.jsonl", ["text"], ([text] for text, _ in rows))
        truth |= {f"{name}.jsonl:{at}": label for at, (_, label) in enumerate(rows, 1)}
    return truth


def write_harmless(path: Path, corpora: dict[str, list]) -> None:
    """Only rows without a listed word, so that these labels tell nothing about a pool's matches."""
    matcher = Matcher(build_queries(read_lists([], [], "en"), None))
    texts = (
        text for name in (*OFFENCE, "dynahate") for text, hateful in corpora[name] if not hateful
    )
    rows = ([text, "harmless"] for text in texts if not matcher.has_word(clean(text)))
    write_table(path, ["text", "label"], rows)


def augment(output: Path, *options: object) -> list[dict[str, str]]:
    with redirect_stdout(io.StringIO()):
        assert command(["augment", *map(str, options), "--output", str(output)]) == 0
    return [row for _, row in read_table(output, [["origin"]]).records()]


def hidden_labels(rows: list[dict[str, str]], truth: dict, *names: str) -> list[bool]:
    sources = (Path(row["source"]).name for row in rows if row["origin"] == "pattern")
    return [truth[source] for source in sources if source.startswith(names)]


def share(labels: list[bool]) -> str:
    if not labels:
        return "none"
    low, high = wilson_interval(sum(labels), len(labels))
    return f"{sum(labels) / len(labels):.0%} ({low:.0%} to {high:.0%}) of {len(labels):,}"


def english(folder: Path) -> None:
    corpora = {name: read(corpus) for name, corpus in LABELLED.items()}
    everyday = read_texts(DATA / "goemotions/train.tsv", TextColumn("source", "1"))
    truth = write_pool(folder / "pool", corpora | {"goemotions": [(t, None) for _, t in everyday]})
    write_harmless(folder / "harmless.jsonl", corpora)
    print(f"| Mode | Added, of {len(truth):,} | Shortfall | Harmless rows | ", end="")
    print(f"{' | '.join(LABELLED)} | goemotions |\n|---|{'--:|' * (len(LABELLED) + 4)}")
    rates = (f"{sum(h for _, h in rows) / len(rows):.0%}" for rows in corpora.values())
    print(f"| all rows | | | | {' | '.join(rates)} | no labels |")
    for mode in MODES:
        options = [*OLID, "--source", folder / "pool", "--mode", mode]
        rows = augment(folder / f"olid-{mode}.csv", *options)
        options += ["--harmless", folder / "harmless.jsonl"]
        more = augment(folder / f"olid-{mode}-harmless.csv", *options)
        labels, origins = Counter(r["label"] for r in rows), Counter(r["origin"] for r in rows)
        cells = [
            f"{origins['pattern']:,}",
            f"{labels['harmless'] - labels['offensive']:,}",
            f"{sum(row['origin'] == 'labelled' for row in more):,}",
            *(share(hidden_labels(rows, truth, name)) for name in LABELLED),
            f"{len(hidden_labels(rows, truth, 'goemotions')):,} rows",
        ]
        print(f"| `{mode}` | {' | '.join(cells)} |", flush=True)


def turkish(folder: Path) -> None:
    rows = read(TURKISH)
    truth = write_pool(folder / "pool-tr", {"offenseval": rows})
    print("\n| Turkish queries | Offensive |\n|---|--:|")
    print(f"| all rows | {share([label for _, label in rows])} |")
    for mode, name in (("no-pronoun", "word and suffixed entity"), ("word-only", "word alone")):
        options = ["--language", "tr", "--source", folder / "pool-tr", "--mode", mode]
        added = augment(folder / f"turkish-{mode}.csv", *options, "--add", len(rows))
        print(f"| {name} | {share(hidden_labels(added, truth, 'offenseval'))} |")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        kept = Path(sys.argv[1] if sys.argv[1:] else scratch)
        english(kept)
        turkish(kept)
