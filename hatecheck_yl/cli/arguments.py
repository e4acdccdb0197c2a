"""Options that several commands have, so that each is spelt and explained once."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hatecheck_yl.corpus.labelled import Corpus

# Several values after one option, or the option repeated.
MANY: dict[str, Any] = {"nargs": "+", "action": "extend", "default": []}

_SETTINGS = (
    *("model", "labels", "threshold", "no_cache"),
    *("suites", "lexicons", "seed", "show_messages"),
)


def add_model_arguments(parser: argparse._ActionsContainer, *, required: bool) -> None:
    add = parser.add_argument
    add("--model", action="append", required=required, metavar="SPEC", help="as for pytest")
    add(
        "--model-label",
        dest="labels",
        action="append",
        metavar="NAME",
        help="an output of it that means hate; repeatable",
    )
    add("--threshold", type=float, metavar="SCORE", help="default: the model's, or 0.5")
    add("--no-cache", action="store_true", default=None, help="score every text afresh")


def add_suite_arguments(parser: argparse._ActionsContainer) -> None:
    add = parser.add_argument
    add("--suite", **MANY, dest="suites", metavar="NAME|PATH", help="default: as configured")
    add_lexicon_argument(parser)
    add("--seed", type=int, metavar="N", help="default: as configured, or 0")


def add_lexicon_argument(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--lexicon",
        dest="lexicons",
        action="append",
        metavar="FILE",
        help="your emerging terms, in place of the suite's; repeatable",
    )


def given_settings(options: argparse.Namespace) -> dict[str, Any]:
    """The options that stand for keys of `[tool.hatecheck]`, as `load_project` takes them."""
    return {key: value for key in _SETTINGS if (value := getattr(options, key, None)) != []}


def add_reading_arguments(parser: argparse.ArgumentParser) -> argparse._ArgumentGroup:
    group = parser.add_argument_group("reading (obvious columns and labels need no option)")
    add = group.add_argument
    add("--text-column", metavar="NAME", help="a number, in files without a header")
    add("--label-column", metavar="NAME", help="likewise")
    add("--hate", **MANY, metavar="VALUE", help="the labels that mean hate")
    add("--ignore", **MANY, metavar="VALUE", help="labels whose messages are left out")
    return group


def given_corpus(options: argparse.Namespace) -> "Corpus":
    """`--data`, with the reading options."""
    from hatecheck_yl.corpus.labelled import Corpus

    columns = options.text_column, options.label_column
    return Corpus(options.data, *columns, options.hate, options.ignore)


def add_worker_arguments(parser: argparse._ActionsContainer) -> None:
    add = parser.add_argument
    add("--jobs", type=int, metavar="N", help="processes (default: one a core)")
    add("--scheduler", default="", metavar="ADDRESS", help="run on this Dask cluster")


def add_decisions_argument(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--decisions",
        type=Path,
        default=Path("hatecheck-decisions.json"),
        metavar="FILE",
        help="where reviews are kept (default: %(default)s)",
    )
