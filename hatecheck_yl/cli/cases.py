"""Preview a suite's cases, or export them to be scored elsewhere.

An export holds slurs unmasked. Add a `score` column to it, and test that. Example:

  hatecheck-yl cases youth --slice 'set=ets, variation=leet'
  hatecheck-yl cases youth --output cases.csv
  pytest --model=file:cases-with-scores.csv
"""

import argparse
from pathlib import Path

from hatecheck_yl.cli.arguments import add_lexicon_argument, given_settings

NAME = "cases"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("suites", nargs="*", metavar="SUITE", help="default: the configured suites")
    add_lexicon_argument(parser)
    parser.add_argument("--slice", default="", metavar="TAGS", help="such as 'set=ets'")
    parser.add_argument("--output", type=Path, metavar="FILE", help="a .csv, .tsv or .jsonl file")
    parser.add_argument("--limit", type=int, default=20, metavar="N", help="cases to preview")
    parser.add_argument(
        "--show-messages", action="store_true", default=None, help="quote your own tables"
    )


def run(options: argparse.Namespace) -> int:
    from hatecheck_yl.catalogue import export_cases, matching_cases
    from hatecheck_yl.report.catalogue import preview
    from hatecheck_yl.report.terminal import print_blocks
    from hatecheck_yl.settings import load_project

    suites = load_project(Path.cwd(), given_settings(options)).load_suites()
    cases = matching_cases(suites, options.slice)
    if options.output:
        print(export_cases(cases, options.output, suites))
    else:
        print_blocks(preview(cases, options.limit))
    return 0
