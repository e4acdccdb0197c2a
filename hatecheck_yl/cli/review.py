"""Decide which mined candidates are slurs, or which augmented rows are offensive.

Of candidates, it saves what is filled in under `decision` (slur, identity or harmless) and
`target`, asks about the rest, showing each unmasked, and writes the slurs as a lexicon. Of an audit
sheet, it shows each message and fills in the sheet. Every answer is saved at once. Examples:

  hatecheck-yl review candidates.csv --output lexicon.csv
  pytest --model=toxic-bert --hatecheck-lexicon=lexicon.csv
  hatecheck-yl review augmented.audit.csv
"""

import argparse
from pathlib import Path

from hatecheck_yl.cli.arguments import add_decisions_argument

NAME = "review"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "sheet", type=Path, help="the candidates of `mine`, or the audit of `augment`"
    )
    parser.add_argument(
        "--output",
        type=Path,
        default=Path("lexicon.csv"),
        metavar="FILE",
        help="the lexicon to write or add to (default: %(default)s)",
    )
    add_decisions_argument(parser)
    parser.add_argument("--no-prompt", action="store_true", help="only take what is filled in")


def run(options: argparse.Namespace) -> int:
    from hatecheck_yl.augment.audit import is_audit_sheet
    from hatecheck_yl.augment.review import check_is_no_output, review_audit
    from hatecheck_yl.mining.review import review

    if is_audit_sheet(options.sheet):
        review_audit(options.sheet, prompt=not options.no_prompt)
    else:
        check_is_no_output(options.sheet)
        review(options.sheet, options.output, options.decisions, prompt=not options.no_prompt)
    return 0
