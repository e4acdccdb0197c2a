"""List the suites, models and metrics, or one suite's tags.

Example:

  hatecheck-yl list
  hatecheck-yl list youth
"""

import argparse
from pathlib import Path

from hatecheck_yl.cli.arguments import add_lexicon_argument

NAME = "list"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("suite", nargs="?", help="show this suite's tags and their values")
    add_lexicon_argument(parser)


def run(options: argparse.Namespace) -> int:
    from hatecheck_yl.report.catalogue import overview, tags
    from hatecheck_yl.report.terminal import print_blocks
    from hatecheck_yl.settings import load_project

    given = {"suites": [options.suite] if options.suite else None, "lexicons": options.lexicons}
    project = load_project(Path.cwd(), given)
    if options.suite or options.lexicons:
        print_blocks(block for suite in project.load_suites() for block in tags(suite))
    else:
        print_blocks(overview(project))
    return 0
