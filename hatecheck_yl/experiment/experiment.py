"""One run of `hatecheck-yl experiment`."""

import shlex
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from hatecheck_yl.corpus.labelled import Corpus
from hatecheck_yl.corpus.unlabelled import TextColumn, find_message_files
from hatecheck_yl.errors import HatecheckError, ModelError
from hatecheck_yl.experiment import store, tables
from hatecheck_yl.experiment.outcomes import compare, gather
from hatecheck_yl.experiment.sets import prepare_sets, read_inputs
from hatecheck_yl.experiment.store import Slot
from hatecheck_yl.experiment.trials import (
    BERT_NETWORK,
    BERT_SVM,
    ENCODERS,
    HEADS,
    LARGE,
    WORD2VEC,
    LargerVectors,
    Schedule,
    Trial,
    make_trials,
)
from hatecheck_yl.files import locked, write_atomically
from hatecheck_yl.models.checkpoint import Checkpoint, DownloadError
from hatecheck_yl.models.load import encoder_checkpoint
from hatecheck_yl.models.pipeline import Array, Language
from hatecheck_yl.models.pipeline_scorer import word_scores
from hatecheck_yl.models.record import write_json
from hatecheck_yl.progress import announce
from hatecheck_yl.report.blocks import Line
from hatecheck_yl.report.markdown import markdown_lines
from hatecheck_yl.report.terminal import print_blocks

TABLES, FIGURES = "tables.md", "figures.json"
DEFAULT_SEEDS = (0, 1, 2)

_LIBRARIES = {WORD2VEC: ("gensim", "sklearn"), LARGE: ("gensim", "sklearn"), BERT_SVM: ("sklearn",)}
_ON_ENCODER = (BERT_SVM, BERT_NETWORK)


@dataclass(frozen=True)
class Request:
    """The command's options. `schedule` holds those of `Schedule` that were given."""

    baseline: Corpus
    augmented: Sequence[Path]
    tests: Sequence[Path]
    validation: Path | None
    output: Path
    pipelines: Sequence[str]
    language: Language
    normalise: bool
    seeds: Sequence[int]
    encoder: str | None
    vectors: Path | None
    vector_corpus: Sequence[Path]
    vector_column: str | None
    schedule: dict[str, Any]
    examples: int
    jobs: int | None


@dataclass(frozen=True)
class _Resources:
    """What the pipelines are made with, besides the training sets."""

    vectors: LargerVectors
    checkpoint: Checkpoint | None
    schedule: Schedule

    def settings(self, trial: Trial) -> dict[str, Any]:
        settings: dict[str, Any] = {}
        if trial.pipeline == LARGE:
            settings["vectors"] = self.vectors.key(trial.sets)
        if self.checkpoint and trial.pipeline in _ON_ENCODER:
            settings["encoder"] = self.checkpoint.revision
        if trial.pipeline == BERT_NETWORK:
            settings |= {**asdict(self.schedule), "validation": trial.sets.validation.digest}
        return settings


def experiment(request: Request) -> None:
    """Train what the output folder lacks, and test every pipeline."""
    pipelines, output = _pipelines(request), request.output
    _check_numbers(request)
    store.check_folder(output)
    inputs = read_inputs(request.baseline, request.augmented, request.tests, request.validation)
    column = TextColumn("vector", request.vector_column, request.baseline.text_column)
    needs_encoder = any(pipeline in _ON_ENCODER for pipeline in pipelines)
    resources = _Resources(
        LargerVectors(request.vectors, find_message_files(request.vector_corpus), column),
        _encoder(request) if needs_encoder else None,
        Schedule(**request.schedule),
    )
    preparations = [
        prepare_sets(inputs, request.language, normalised)
        for normalised in dict.fromkeys([False, request.normalise])
    ]
    seeds = list(dict.fromkeys(request.seeds or DEFAULT_SEEDS))
    trials = list(make_trials(pipelines, preparations, seeds))
    slots = [Slot(trial, output / trial.label, resources.settings(trial)) for trial in trials]
    print_blocks(tables.inputs_summary(inputs, preparations[0]))
    with locked(output, wait=0):
        store.mark_folder(output)
        try:
            _train([slot for slot in slots if not slot.is_filled()], len(slots), resources, request)
            outcomes = list(gather(trials, _scores(slots, resources.checkpoint)))
        except KeyboardInterrupt:
            announce("Run the same command to resume.")
            raise
        except OSError as error:  # such as a full disk under gensim's files
            raise HatecheckError(
                f"Training stopped: {error}. Once that is mended, the same command resumes."
            ) from error
        comparisons = list(compare(outcomes))
        blocks = tables.figure_tables(outcomes, comparisons)
        write_atomically(output / TABLES, "\n".join(markdown_lines(blocks)).strip() + "\n")
        write_json(output / FIGURES, tables.figures_file(outcomes, comparisons))
    if request.examples:
        blocks += tables.misclassified(outcomes, request.examples)
    else:
        blocks.append(Line("To see misclassified messages, run it again with --examples 3."))
    print_blocks(
        [
            Line(""),
            *blocks,
            Line(f"The tables are in {output / TABLES}. To test a pipeline:", "heading"),
            Line(f"pytest --model={shlex.quote(str(slots[-1].folder.absolute()))}"),
        ]
    )


def _pipelines(request: Request) -> list[str]:
    """Those asked for, or all that can be run. An option that none would use is refused."""
    has_vectors = bool(request.vectors or request.vector_corpus)
    wanted = request.pipelines or [name for name in HEADS if has_vectors or name != LARGE]
    if LARGE in wanted and not has_vectors:
        raise HatecheckError(f"{LARGE} needs a --vector-corpus or a file of --vectors.")
    for options, given, users in (
        ("--vector-corpus and --vectors are", has_vectors, [LARGE]),
        ("--vector-column is", request.vector_column is not None, [LARGE]),
        ("--encoder is", request.encoder is not None, _ON_ENCODER),
        ("--learning-rate, --epochs and --batch-size are", request.schedule, [BERT_NETWORK]),
    ):
        if given and not {*users} & {*wanted}:
            raise HatecheckError(f"{options} for {' and '.join(users)}. Add that --pipeline.")
    if request.normalise and request.language != "tr":
        raise HatecheckError("--normalise is for Turkish. Add --language tr, or leave it out.")
    if not all(find_spec(library) for name in wanted for library in _LIBRARIES.get(name, ())):
        raise HatecheckError(
            "The SVM pipelines need gensim and scikit-learn: pip install gensim scikit-learn"
        )
    return [name for name in HEADS if name in wanted]


def _check_numbers(request: Request) -> None:
    if not all(0 <= seed < 2**32 for seed in request.seeds):
        raise HatecheckError(f"A --seed must be from 0 to {2**32 - 1}.")
    if request.examples < 0:
        raise HatecheckError("--examples must be 0 or more.")
    if request.jobs is not None and request.jobs < 1:
        raise HatecheckError("--jobs must be 1 or more.")


def _encoder(request: Request) -> Checkpoint:
    spec = ENCODERS[request.language] if request.encoder is None else request.encoder
    try:
        return encoder_checkpoint(spec)
    except ModelError as error:
        cause = error.cause if isinstance(error, DownloadError) else error
        raise ModelError(
            f"{cause} Name another hub id or a folder with --encoder, "
            f"or do without one: --pipeline {WORD2VEC}"
        ) from error


def _train(slots: Sequence[Slot], total: int, resources: _Resources, request: Request) -> None:
    if len(slots) < total:
        announce(f"{total - len(slots)} of {total} pipelines are already trained.")
    # A file of vectors may prove unreadable, so it goes first.
    if larger := _of(slots, LARGE):
        from hatecheck_yl.experiment.word_pipelines import train_with_larger_vectors

        train_with_larger_vectors(larger, resources.vectors, request.output)
    if own := _of(slots, WORD2VEC):
        from hatecheck_yl.experiment.word_pipelines import train_with_own_vectors

        train_with_own_vectors(own, request.jobs)
    if resources.checkpoint and (encoded := _of(slots, *_ON_ENCODER)):
        from hatecheck_yl.experiment.encoder_pipelines import train_on_encoder

        train_on_encoder(encoded, resources.checkpoint, resources.schedule)


def _scores(slots: Sequence[Slot], checkpoint: Checkpoint | None) -> dict[str, list[Array]]:
    """From the saved pipelines, so that the figures are those of what the user is left with."""
    scores = {
        slot.trial.label: [word_scores(slot.pipeline(), t.texts) for t in slot.trial.sets.tests]
        for slot in _of(slots, WORD2VEC, LARGE)
    }
    if checkpoint:
        from hatecheck_yl.experiment.encoder_pipelines import score_on_encoder

        scores |= score_on_encoder(_of(slots, *_ON_ENCODER), checkpoint)
    return scores


def _of(slots: Sequence[Slot], *pipelines: str) -> list[Slot]:
    return [slot for slot in slots if slot.trial.pipeline in pipelines]
