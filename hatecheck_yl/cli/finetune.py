"""Fine-tune a model on a labelled corpus, and report what it gained and lost.

After a kill, the same command resumes. The output folder is never overwritten. Example:

  hatecheck-yl finetune --model toxic-bert --data messages.csv --output tuned \\
      --suite youth youth-extended
"""

import argparse
import shlex
import sys
from pathlib import Path

from hatecheck_yl.cli.arguments import (
    MANY,
    add_model_arguments,
    add_reading_arguments,
    add_suite_arguments,
    given_corpus,
    given_settings,
)

NAME = "finetune"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_arguments(parser, required=True)
    add = parser.add_argument
    add("--data", **MANY, required=True, type=Path, metavar="CORPUS", help="tables, or folders")
    add("--output", required=True, type=Path, metavar="DIR", help="a new folder for the model")
    add("--recipe", choices=["robust", "paper"], default="robust", help="default: robust")

    add = add_reading_arguments(parser).add_argument
    add("--map", **MANY, metavar="LABEL=OUTPUT", help="each label's output, or 'paper'")

    add = parser.add_argument_group("teaching terms (robust)").add_argument
    add(
        "--teach", **MANY, metavar="LEXICON", help="default: established, and --lexicon or emerging"
    )
    add("--literal", **MANY, type=Path, metavar="FILE", help="harmless uses of ambiguous terms")
    add(
        "--sentences-per-term",
        type=int,
        metavar="N",
        help="each with a harmless twin (default: 400)",
    )
    add("--real-messages", type=int, metavar="N", help="of the corpus, in the mix (default: 3500)")

    add = parser.add_argument_group("training (defaults: the recipe's)").add_argument
    add("--learning-rate", type=float, metavar="RATE")
    add("--epochs", type=int, metavar="N")
    add("--batch-size", type=int, metavar="N", help="over all processes")
    add("--label-weight", type=float, metavar="SHARE", help="of labels, against the model's scores")
    add("--save-every", type=int, default=200, metavar="STEPS", help="default: 200")

    group = parser.add_argument_group("testing")
    add_suite_arguments(group)
    add = group.add_argument
    add("--gate", action="append", default=[], metavar="EXPR", help="exit with 1 if it fails")
    add("--validation-only", action="store_true", help="test no suite: for choosing settings")


def run(options: argparse.Namespace) -> int:
    from hatecheck_yl.corpus.masking import mask
    from hatecheck_yl.finetune.finetune import Request, finetune
    from hatecheck_yl.finetune.recipes import choose_recipe

    request = Request(
        project=given_settings(options),
        corpus=given_corpus(options),
        mapping=options.map,
        output=options.output,
        recipe=choose_recipe(options.recipe, vars(options)),
        teach=options.teach,
        literal=options.literal,
        gates=options.gate,
        save_every=options.save_every,
        validation_only=options.validation_only,
        command=mask(shlex.join(["hatecheck-yl", *sys.argv[1:]])),
    )
    return 0 if finetune(request) else 1
