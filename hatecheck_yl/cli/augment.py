"""Balance training data with natural sentences that match linguistic patterns.

It pairs offensive words with entities, finds such sentences in unlabelled text or on X, and labels
them offensive. Review the audit sample, then run it again to drop the wrong rows. Example:

  hatecheck-yl augment --data train.csv --source chat/ --test test.csv --output augmented.csv
  hatecheck-yl review augmented.audit.csv
"""

import argparse
import dataclasses
from pathlib import Path

from hatecheck_yl.cli.arguments import (
    MANY,
    add_reading_arguments,
    add_worker_arguments,
    given_corpus,
)

NAME = "augment"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--data", **MANY, type=Path, metavar="CORPUS", help="labelled tables to balance, or folders"
    )
    add("--output", type=Path, metavar="FILE", help=".csv, .tsv or .jsonl")
    add("--language", choices=["en", "tr"], default="en", help="default: en")
    add("--normalise", action="store_true", help="repair Turkish diacritics and spelling")
    add("--seed", type=int, default=0, help="default: 0")
    add_reading_arguments(parser)

    add = parser.add_argument_group("queries").add_argument
    modes = ["loose", "strict", "no-pronoun", "word-only"]
    add("--mode", choices=modes, help="default: loose; in Turkish no-pronoun, with case suffixes")
    add("--words", **MANY, metavar="SOURCE", help="builtin (the default), lexicons or bare lists")
    add("--entities", **MANY, metavar="SOURCE", help="likewise")
    add("--export-queries", type=Path, metavar="FILE", help="write them as a table")

    group = parser.add_argument_group("where to search")
    add = group.add_argument
    add("--source", **MANY, type=Path, metavar="CORPUS", help="tables, .txt files, or folders")
    add("--source-column", metavar="NAME", help="a number, in files without a header")
    add_worker_arguments(group)
    add("--x-posts", type=int, metavar="N", help="buy up to N posts from X, by $X_BEARER_TOKEN")
    add(
        "--x-store",
        type=Path,
        default=Path("hatecheck-x-posts.jsonl"),
        metavar="FILE",
        help="where bought posts are kept (default: %(default)s)",
    )

    add = parser.add_argument_group("what to add").add_argument
    add("--add", type=int, metavar="N", help="offensive rows (default: until the classes balance)")
    add("--per-query", type=int, metavar="N", help="default: 5%% of those, and at least 10")
    add("--test", **MANY, type=Path, metavar="CORPUS", help="evaluation rows, to keep out")
    add("--test-column", metavar="NAME")
    add("--suite", **MANY, metavar="NAME|PATH", help="suites to keep out, beside the youth suites")

    add = parser.add_argument_group("harmless sentences about the same entities").add_argument
    add("--harmless", **MANY, type=Path, metavar="CORPUS", help="labelled tables to take them from")
    add("--harmless-columns", nargs=2, default=[], metavar=("TEXT", "LABEL"))
    add("--harmless-label", **MANY, metavar="VALUE", help="the labels that mean harmless")
    add("--mentions", type=int, default=0, metavar="N", help="put N from the sources up for review")

    add = parser.add_argument_group("audit").add_argument
    add("--audit", type=Path, metavar="FILE", help="default: beside the output, NAME.audit.csv")
    add("--audit-size", type=int, default=100, metavar="N", help="default: 100")


def run(options: argparse.Namespace) -> int:
    from hatecheck_yl.augment.augment import augment
    from hatecheck_yl.augment.harmless import HarmlessTables
    from hatecheck_yl.augment.request import Request

    values = {field.name: getattr(options, field.name) for field in dataclasses.fields(Request)}
    values["data"] = given_corpus(options)
    values["harmless"] = HarmlessTables(
        options.harmless, options.harmless_columns, options.harmless_label
    )
    for line in augment(Request(**values)):
        print(line, flush=True)
    return 0
