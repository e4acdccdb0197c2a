"""Measure whether augmented training sets help, with the second paper's pipelines.

Each pipeline is trained on the baseline, on the baseline with class weights, and on each augmented
set. After Ctrl-C, the same command resumes. Example:

  hatecheck-yl experiment --data train.csv --augmented loose.csv strict.csv \\
      --test test.csv --output trial
"""

import argparse
from pathlib import Path

from hatecheck_yl.cli.arguments import MANY, add_reading_arguments, given_corpus

NAME = "experiment"

_PIPELINES = ["word2vec-svm", "word2vec-large-svm", "bert-svm", "bert-cnn-bilstm"]
_SCHEDULE = ("learning_rate", "epochs", "batch_size")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--data", **MANY, required=True, type=Path, metavar="CORPUS", help="the baseline")
    add("--augmented", **MANY, type=Path, metavar="FILE", help="each a whole training set")
    add("--test", **MANY, required=True, type=Path, metavar="FILE", help="each a test set")
    add("--output", required=True, type=Path, metavar="DIR", help="for pipelines and tables")
    add("--pipeline", **MANY, choices=_PIPELINES, metavar="NAME", help=", ".join(_PIPELINES))
    add("--language", choices=["en", "tr"], default="en", help="default: en")
    add("--normalise", action="store_true", help="compare with and without (Turkish)")
    add("--seed", **MANY, type=int, metavar="N", help="default: 0 1 2")
    add("--examples", type=int, default=0, metavar="N", help="quote N mistakes of each kind")
    add_reading_arguments(parser)

    group = parser.add_argument_group("Word2Vec")
    group.add_argument("--jobs", type=int, metavar="N", help="processes (default: one a core)")
    add = group.add_mutually_exclusive_group().add_argument
    add("--vector-corpus", **MANY, type=Path, metavar="CORPUS", help="for the larger vectors")
    add("--vectors", type=Path, metavar="FILE", help="or ready ones, in word2vec's format")
    group.add_argument("--vector-column", metavar="NAME", help="of the corpus's text")

    add = parser.add_argument_group("BERT").add_argument
    add("--encoder", metavar="HUB_ID|DIR", help="default: bert-base-uncased, or BERTurk")
    add("--validation", type=Path, metavar="FILE", help="default: a tenth of the baseline")
    add("--learning-rate", type=float, metavar="RATE", help="default: 0.0005")
    add("--epochs", type=int, metavar="N", help="the best on validation is kept (default: 5)")
    add("--batch-size", type=int, metavar="N", help="default: 32")


def run(options: argparse.Namespace) -> int:
    from hatecheck_yl.experiment.experiment import Request, experiment

    given = {name: getattr(options, name) for name in _SCHEDULE}
    request = Request(
        baseline=given_corpus(options),
        augmented=options.augmented,
        tests=options.test,
        validation=options.validation,
        output=options.output,
        pipelines=options.pipeline,
        language=options.language,
        normalise=options.normalise,
        seeds=options.seed,
        encoder=options.encoder,
        vectors=options.vectors,
        vector_corpus=options.vector_corpus,
        vector_column=options.vector_column,
        schedule={name: value for name, value in given.items() if value is not None},
        examples=options.examples,
        jobs=options.jobs,
    )
    experiment(request)
    return 0
