"""The second paper's Tables 1 and 2, through `hatecheck-yl experiment`.

python benchmarks/experiment.py [PART...] [--seed N...] [--folder DIR] [--augmented FILE...]

  turkish       Word2Vec-SVM on Table 1's Tests A and B (the default, with one seed)
  turkish-all   also with larger vectors, and with normalisation
  turkish-bert  the BERT pipelines, with a multilingual BERT, on a quarter of the rows
  olid          Table 2's pipelines, on OLID and on each --augmented file
  identities    what `olid` left in --folder for those files, on HateCheck's identity cases

The corpora are read from HATECHECK_DATA_DIR. With a --folder, a second run resumes the first.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from hatecheck_yl import load_model, load_suite
from hatecheck_yl.corpus.downloads import data_folder
from hatecheck_yl.corpus.export import write_table
from hatecheck_yl.corpus.shards import find_files
from hatecheck_yl.corpus.tables import read_headerless, read_table
from hatecheck_yl.report.blocks import Table
from hatecheck_yl.report.terminal import print_blocks

STAND_IN = "google-bert/bert-base-multilingual-cased"
ENGLISH_CORPORA = ("davidson", "dynahate", "edos")
ENGLISH_HEADERLESS = ("goemotions", "hatexplain")
IDENTITY_CASES = ("ident_neutral_nh", "ident_pos_nh", "derog_neg_attrib_h")

Rows = list[tuple[str, int]]


def records(name: str) -> list[dict[str, str]]:
    return [record for _, record in read_table(data_folder() / name, [["id"]]).records()]


def cells(path: Path) -> list[list[str]]:
    return [list(row) for _, row in read_headerless(path).rows()]


def saved(folder: Path, name: str, rows: Iterable[tuple[str, int]]) -> Path:
    """As JSON Lines, which keeps every text exactly."""
    write_table(path := folder / f"{name}.jsonl", ["text", "label"], rows)
    return path


def with_labels(texts: Iterable[tuple[str, str]], labels: str) -> Rows:
    by_id = dict(cells(data_folder() / labels))
    return [(text, int(by_id[key] == "OFF")) for key, text in texts]


def experiment(folder: Path, *arguments: object) -> None:
    command = [*map(str, ("experiment", *arguments, "--output", folder / "pipelines"))]
    print(f"\n$ hatecheck-yl {shlex.join(command)}", flush=True)
    before = os.times()
    subprocess.run([Path(sys.executable).with_name("hatecheck-yl"), *command], check=True)
    print(f"CPU seconds: {sum(os.times()[2:4]) - sum(before[2:4]):.0f}")


def turkish_files(folder: Path, every: int = 1) -> list[object]:
    """Çöltekin's rows are those with an id. Test A is always whole."""

    def rows(part: list[dict[str, str]]) -> Rows:
        return [(record["text"], int(record["label"])) for record in part]

    train = records("lingda/train.csv")[::every]
    test_a = with_labels(
        cells(data_folder() / "offenseval_tr/offenseval-tr-testset-v1.tsv"),
        "offenseval_tr/offenseval-tr-labela-v1.tsv",
    )
    return [
        *("--language", "tr"),
        *("--data", saved(folder, "coltekin", rows([row for row in train if row["id"]]))),
        *("--augmented", saved(folder, "authors", rows(train))),
        *("--validation", data_folder() / "lingda/valid.csv"),
        *("--test", saved(folder, "test-a", test_a)),
        saved(folder, "test-b", rows(records("lingda/test.csv")[::every])),
    ]


def turkish(folder: Path, options: argparse.Namespace) -> None:
    experiment(folder, *turkish_files(folder), "--pipeline", "word2vec-svm", *options.seed)


def turkish_all(folder: Path, options: argparse.Namespace) -> None:
    """The authors' larger corpus is not public, so their whole training set stands in."""
    experiment(
        folder,
        *turkish_files(folder),
        *("--pipeline", "word2vec-svm", "word2vec-large-svm", "--normalise"),
        *("--vector-corpus", folder / "authors.jsonl", *options.seed),
    )


def turkish_bert(folder: Path, options: argparse.Namespace) -> None:
    experiment(
        folder,
        *turkish_files(folder, every=4),
        *("--pipeline", "bert-svm", "bert-cnn-bilstm", "--normalise"),
        *("--encoder", STAND_IN, *options.seed),
    )


def english_corpus(folder: Path, olid: Path) -> list[Path]:
    texts = (
        (row[0], 0)
        for name in ENGLISH_HEADERLESS
        for path in find_files([data_folder() / name])
        for row in cells(path)
    )
    return [olid, saved(folder, "others", texts), *(data_folder() / n for n in ENGLISH_CORPORA)]


def olid(folder: Path, options: argparse.Namespace) -> None:
    train = records("olid/olid-training-v1.0.tsv")
    baseline = saved(folder, "olid", ((r["tweet"], int(r["subtask_a"] == "OFF")) for r in train))
    texts = ((record["id"], record["tweet"]) for record in records("olid/testset-levela.tsv"))
    test = saved(folder, "olid-test", with_labels(texts, "olid/labels-levela.csv"))
    experiment(
        folder,
        *("--data", baseline, "--test", test, *options.seed),
        *(["--augmented", *options.augmented] if options.augmented else []),
        *("--vector-corpus", *english_corpus(folder, baseline)),
        *(["--pipeline", *options.pipeline] if options.pipeline else []),
    )


def identities(folder: Path, options: argparse.Namespace) -> None:
    suite, output = load_suite("hatecheck"), folder.with_name("olid") / "pipelines"
    groups = [[c.text for c in suite if c.tags["functionality"] == f] for f in IDENTITY_CASES]
    sets = {"baseline", "baseline+weights", *(path.stem for path in options.augmented or ())}
    rows = []
    for entry in json.loads((output / "figures.json").read_text())["figures"]:
        is_wanted = entry["pipeline"] in (options.pipeline or [entry["pipeline"]])
        if is_wanted and entry["training"] in sets:
            shares = []
            for model in (load_model(output / name) for name in entry["folders"]):
                model.score(text for texts in groups for text in texts)
                shares.append([100 * np.mean([*map(model.flags, texts)]) for texts in groups])
            figures = (
                f"{np.mean(one):.1f}" + f" ± {np.std(one, ddof=len(one) > 1):.1f}" * (len(one) > 1)
                for one in zip(*shares, strict=True)
            )
            rows.append([entry["pipeline"], entry["training"], *figures])
    names = (f"{name} ({len(texts)})" for name, texts in zip(IDENTITY_CASES, groups, strict=True))
    print_blocks([Table("Flagged, in percent", ["Pipeline", "Trained on", *names], rows, labels=2)])


PARTS = {
    part.__name__.replace("_", "-"): part
    for part in (turkish, turkish_all, turkish_bert, olid, identities)
}


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("parts", nargs="*", choices=[*PARTS, []], metavar="PART")
    parser.add_argument("--seed", nargs="+", default=["0"])
    parser.add_argument("--folder", type=Path)
    parser.add_argument("--augmented", nargs="+", type=Path)
    parser.add_argument("--pipeline", nargs="+", help="for olid and identities")
    options = parser.parse_args()
    options.seed = ["--seed", *options.seed]
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.parts or ["turkish"]:
            PARTS[name]((options.folder or Path(scratch)) / name, options)


if __name__ == "__main__":
    main()
