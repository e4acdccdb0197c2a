"""Find, for each slur, the smallest edit that turns a caught sentence into a missed one.

The finds are added to a table, with slurs unmasked, that runs as a suite. Example:

  hatecheck-yl probe --model=toxic-bert --output evasions.csv
  pytest --model=toxic-bert --hatecheck-suite=evasions.csv
"""

import argparse
from pathlib import Path

from hatecheck_yl.cli.arguments import (
    MANY,
    add_model_arguments,
    add_suite_arguments,
    given_settings,
)

NAME = "probe"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_arguments(parser, required=True)
    add_suite_arguments(parser)
    add = parser.add_argument
    add("--budget", type=int, default=20000, metavar="N", help="most texts to score (%(default)s)")
    add("--edit", **MANY, metavar="KIND", help="such as leet or emoji (default: all)")
    add("--max-edits", type=int, default=3, metavar="N", help="most edits to a term (%(default)s)")
    add(
        "--output",
        type=Path,
        default=Path("evasions.csv"),
        metavar="FILE",
        help="a .csv, .tsv or .jsonl file (%(default)s)",
    )


def run(options: argparse.Namespace) -> int:
    from hatecheck_yl.probe import start_probe
    from hatecheck_yl.report.probe import probe_report
    from hatecheck_yl.report.terminal import print_blocks
    from hatecheck_yl.settings import load_project

    probe = start_probe(
        load_project(Path.cwd(), given_settings(options)),
        budget=options.budget,
        edits=options.edit or None,
        max_edits=options.max_edits,
    )
    probe.earlier_finds(options.output)
    try:
        probe.run()
    finally:
        # Also after Ctrl-C or a failed model.
        saved = probe.save(options.output) if probe.evasions else "No evasion to save."
        if probe.spent:
            print_blocks(probe_report(probe))
            print(saved)
    return 0
