"""One run of `hatecheck-yl finetune`."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import asdict, astuple, dataclass, field, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from hatecheck_yl.analysis.comparison import Baseline
from hatecheck_yl.corpus.labelled import Corpus
from hatecheck_yl.corpus.lexicon import builtin_lexicon
from hatecheck_yl.corpus.shards import find_files
from hatecheck_yl.errors import HatecheckError, first_line
from hatecheck_yl.evaluation import make_plan, run_plan
from hatecheck_yl.files import read_text, user_path, write_atomically
from hatecheck_yl.finetune import folder, proof
from hatecheck_yl.finetune.card import model_card
from hatecheck_yl.finetune.messages import read_messages
from hatecheck_yl.finetune.recipes import Recipe
from hatecheck_yl.finetune.splits import Splits, make_splits
from hatecheck_yl.finetune.syllabus import forms_of, make_syllabus
from hatecheck_yl.models.fingerprint import digest, file_digest
from hatecheck_yl.models.load import open_model
from hatecheck_yl.models.model import Model
from hatecheck_yl.models.options import ModelOptions
from hatecheck_yl.models.record import FORMAT, Record, read_record, write_record
from hatecheck_yl.models.transformer import TransformerScorer
from hatecheck_yl.progress import announce
from hatecheck_yl.report.blocks import Block, Line
from hatecheck_yl.report.html.page import html_report
from hatecheck_yl.report.summary import verdict
from hatecheck_yl.report.terminal import print_blocks
from hatecheck_yl.settings import load_project
from hatecheck_yl.suites.load import load_suites
from hatecheck_yl.suites.overlap import ALWAYS_GUARDED, Overlap
from hatecheck_yl.suites.suite import Suite

REPORT, VALIDATION_REPORT, CARD = "report.html", "validation.html", "README.md"


@dataclass(frozen=True)
class Request:
    """The command's options. `project` holds those that `load_project` takes."""

    project: Mapping[str, Any]
    corpus: Corpus
    output: Path
    recipe: Recipe
    mapping: Sequence[str] = ()
    teach: Sequence[str] = ()
    literal: Sequence[Path] = ()
    gates: Sequence[str] = ()
    save_every: int = 200
    validation_only: bool = False
    command: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if self.save_every < 1:
            raise HatecheckError("--save-every must be 1 or more.")
        if not self.recipe.teaches and (self.teach or self.literal or self.validation_only):
            raise HatecheckError(
                f"The {self.recipe.name} recipe teaches no terms and has no validation split. "
                "Leave out --teach, --literal and --validation-only."
            )


@dataclass(frozen=True)
class Course:
    """A request with its inputs read and checked, ready to train on."""

    model: Model
    options: ModelOptions
    cache: bool
    suites: Sequence[Suite]
    splits: Splits
    record: Record
    summary: Sequence[str]


def finetune(request: Request) -> bool:
    """Train, unless this very model is already in the output folder; then report on it.

    The answer is whether the gates and checks passed. Under torchrun, the first process reports.
    """
    is_first = os.environ.get("RANK", "0") == "0"
    finished = folder.finished_plan(request.output)
    folder.check_room(request.output, 1)
    if is_first:
        announce("Reading the corpus and making the examples")
    course = prepare(request)
    if finished not in (None, course.record.training["plan"]):
        raise HatecheckError(
            f"{request.output} holds a model from other settings, data or suites, and is never "
            f"overwritten. Choose another --output, or test it: pytest --model={request.output}"
        )
    if is_first:
        print_blocks(map(Line, course.summary))
    if finished is None:
        _train(request, course, is_first)
    elif is_first:
        announce(f"{request.output} already holds this model, so it is only tested.")
    return not is_first or _report(request, course)


def prepare(request: Request) -> Course:
    """Everything that can be refused is refused here, before any training."""
    project = load_project(Path.cwd(), request.project)
    model, *others = project.load_models()
    if others:
        raise HatecheckError("finetune trains one model, and --model names several.")
    scorer, seed = _trainable(model), project.settings.seed
    suites = project.load_suites()
    guarded = load_suites(ALWAYS_GUARDED)
    corpus = replace(request.corpus, files=find_files(request.corpus.files))
    messages, summary = read_messages(corpus, scorer.head, request.mapping)
    lexicons, syllabus = _lexicons(request.teach, project.lexicons), None
    if request.recipe.teaches:
        syllabus = make_syllabus(lexicons, request.literal, suites, guarded)
    overlap = Overlap([*suites, *guarded])
    splits = make_splits(messages, request.recipe, syllabus, overlap, model, seed)
    model.release()
    if request.validation_only:
        suites = [proof.as_suite(proof.VALIDATION, splits.validation)]
    else:
        suites.append(proof.as_suite(proof.HELD_OUT, splits.held_out))
    make_plan(
        [_name(request, model)], suites, gates=request.gates, baseline=Baseline("", ()), seed=seed
    )

    identity, kinds = model.identity, Counter(example.kind for example in splits.train)
    settings = [identity.revision, identity.labels, model.threshold, asdict(request.recipe), seed]
    checkpoint = scorer.checkpoint
    facts = {
        "base_model": checkpoint.folder.resolve().name
        if checkpoint.is_local
        else checkpoint.source,
        "base_is_public": not checkpoint.is_local,
        "base_revision": identity.revision,
        "corpus_fingerprint": digest([file_digest(path) for path in corpus.files]),
        "examples": dict(kinds),
        "recipe": asdict(request.recipe),
        "seed": seed,
        "versions": {name: version(name) for name in ("hatecheck-yl", "torch", "transformers")},
        "plan": digest(settings, [astuple(example) for example in splits.train]),
    }
    taught = {*identity.taught, *forms_of(syllabus.terms if syllabus else ())}
    record = Record(FORMAT, identity.labels, model.threshold, tuple(sorted(taught)), facts)
    summary += [
        f"Left out: {splits.repeats:,} repeats, and {splits.overlaps:,} messages that are, or "
        "nearly are, a suite's sentences or held out",
        f"Examples: {len(splits.train):,} to train on "
        f"({', '.join(f'{count:,} {kind}' for kind, count in kinds.items())}), "
        f"{len(splits.validation):,} for validation, {len(splits.held_out):,} held out",
    ]
    if syllabus:
        spellings = ", ".join(syllabus.variations)
        summary.append(f"Teaching {len(syllabus.terms):,} terms, in these spellings: {spellings}")
    options, cache = project.model_options(model.name), not project.settings.no_cache
    return Course(model, options, cache, suites, splits, record, summary)


def _trainable(model: Model) -> TransformerScorer:
    if not isinstance(model.scorer, TransformerScorer):
        raise HatecheckError(
            f"{model.name} has no weights to train. Give a preset, a hub id or a model's folder."
        )
    return model.scorer


def _lexicons(names: Sequence[str], own: Sequence[Path]) -> list[Path]:
    """Those named, or else the slurs of `youth` as it is tested."""
    return [
        builtin_lexicon(name)
        if builtin_lexicon(name).is_file() and name == Path(name).stem
        else user_path(name)
        for name in names
    ] or [*(own or [builtin_lexicon("emerging")]), builtin_lexicon("established")]


def _name(request: Request, base: Model) -> str:
    name = request.output.resolve().name
    return f"{name} (fine-tuned)" if name == base.name else name


def _train(request: Request, course: Course, is_first: bool) -> None:
    from hatecheck_yl.finetune.training import Job, room_needed, save, train

    scorer, facts = _trainable(course.model), course.record.training
    job = Job(
        course.splits.train,
        scorer.head,
        request.recipe,
        facts["seed"],
        folder.workspace(request.output),
        request.save_every,
        on_cpu=course.options.device == "cpu",
    )
    plan = f"{facts['plan']} {os.environ.get('WORLD_SIZE', '1')}"
    with folder.claimed(request.output, plan) if is_first else nullcontext():
        network = scorer.load(for_training=True)
        if is_first:
            folder.check_room(request.output, room_needed(network, job))
        try:
            if (outcome := train(network, job)) is None:
                return
            record = replace(course.record, training=facts | outcome)
            with folder.published(request.output) as draft:
                save(network, scorer.head, draft)
                write_record(draft, record)
                write_atomically(draft / CARD, model_card(record))
        except KeyboardInterrupt:
            announce("Run the same command to resume from the last checkpoint.")
            raise
        except HatecheckError:
            raise
        except Exception as error:
            raise HatecheckError(
                f"Training stopped: {first_line(error)}. Mend that, and the same command resumes."
            ) from error


def _report(request: Request, course: Course) -> bool:
    base, output, seed = course.model, request.output, course.record.training["seed"]
    options = replace(course.options, labels=(), threshold=None, preset=None, spec=None)
    tuned = open_model(_name(request, base), str(output.absolute()), options, cache=course.cache)
    before = run_plan(make_plan([base.name], course.suites, seed=seed), [base])
    base.release()
    baseline = Baseline("this run", before.runs)
    plan = make_plan([tuned.name], course.suites, gates=request.gates, baseline=baseline, seed=seed)
    after = run_plan(plan, [tuned])
    tuned.release()
    drifting = {suite.name: suite for suite in (course.suites[-1], course.suites[0])}
    figures: list[Block] = [
        *proof.before_and_after(after.runs),
        proof.drift(_trainable(base), _trainable(tuned), list(drifting.values())),
    ]
    after = replace(after, provenance=replace(after.provenance, command=request.command))
    report = output / (VALIDATION_REPORT if request.validation_only else REPORT)
    write_atomically(report, html_report(after, [*figures, *map(Line, course.summary)]))
    # A card that has figures already, or that someone has edited, stays as it is.
    record, card = read_record(output), output / CARD
    if not request.validation_only and card.is_file() and read_text(card) == model_card(record):
        write_atomically(card, model_card(record, figures))
    judged = verdict(after) if request.gates or not after.passed else ()
    ending = Line(f"The model is in {output}, and its report in {report}", "heading")
    print_blocks([Line(""), *figures, *judged, ending])
    return after.passed
