"""Find emerging slurs in a corpus of labelled messages, for a person to review.

The output shows slurs unmasked, and quotes messages unless you pass --examples 0. Example:

  hatecheck-yl mine march/ --text-column message --label-column label \\
      --hate hate threat --ignore skip --output candidates.csv
"""

import argparse
from pathlib import Path

from hatecheck_yl.cli.arguments import (
    MANY,
    add_decisions_argument,
    add_model_arguments,
    add_reading_arguments,
    add_worker_arguments,
    given_settings,
)

NAME = "mine"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("corpus", nargs="+", type=Path, help="tables of messages, or folders of them")
    add("--output", type=Path, required=True, metavar="FILE", help=".csv, .tsv or .jsonl")

    add = add_reading_arguments(parser).add_argument
    add("--time-column", metavar="NAME", help="adds first_seen and trend; '' for none")
    add("--time-format", default="", metavar="FORMAT", help="such as %%d/%%m/%%Y")

    add = parser.add_argument_group("ranking").add_argument
    add("--method", choices=["evidence", "paper"], default="evidence", help="default: evidence")
    add("--known", **MANY, metavar="SOURCE", help="builtin (the default), surge, or lexicon files")
    add_decisions_argument(parser)
    add("--top", type=int, default=100, metavar="N", help="candidates to list (default: 100)")
    add("--examples", type=int, default=3, metavar="N", help="messages for each (default: 3)")

    group = parser.add_argument_group("how often a model misses each candidate")
    add_model_arguments(group, required=False)
    group.add_argument(
        "--suite", default="youth", metavar="NAME|PATH", help="whose templates (default: youth)"
    )
    add_worker_arguments(parser.add_argument_group("corpora of several files"))


def run(options: argparse.Namespace) -> int:
    from hatecheck_yl.mining.knowledge import BUILTIN
    from hatecheck_yl.mining.mine import Request, mine
    from hatecheck_yl.mining.source import Columns

    request = Request(
        corpus=options.corpus,
        output=options.output,
        decisions=options.decisions,
        columns=Columns(
            options.text_column, options.label_column, options.time_column, options.time_format
        ),
        hate=options.hate,
        ignore=options.ignore,
        known=options.known or [BUILTIN],
        as_paper=options.method == "paper",
        top=options.top,
        examples=options.examples,
        model=given_settings(options),
        suite=options.suite,
        jobs=options.jobs,
        scheduler=options.scheduler,
    )
    for line in mine(request):
        print(line, flush=True)
    return 0
