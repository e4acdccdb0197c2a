"""A pipeline that `hatecheck-yl experiment` trained, as a folder of JSON, text and safetensors."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors import numpy as safetensors

from hatecheck_yl.corpus.cleaning import clean
from hatecheck_yl.errors import ModelError
from hatecheck_yl.files import read_bytes, read_text, write_atomically
from hatecheck_yl.models.checkpoint import Checkpoint, hub_checkpoint, local_checkpoint
from hatecheck_yl.models.fingerprint import file_digest
from hatecheck_yl.models.record import read_versioned, write_json

FILE, WEIGHTS, WORDS = "pipeline.json", "weights.safetensors", "words.txt"
FORMAT = 1

Array = NDArray[np.floating[Any]]
Language = Literal["en", "tr"]
Head = Literal["word-mean", "state-mean", "cnn-bilstm"]

_ENCODER_FILES = ("*.safetensors", "*.bin", "*config.json", "tokenizer.*", "*vocab.*", "merges.*")


@dataclass(frozen=True)
class EncoderSource:
    """A hub id at a `revision`, or a folder, relative to the pipeline's, with its files' hashes."""

    source: str
    max_tokens: Annotated[int, msgspec.Meta(ge=2)]
    revision: str | None = None
    files: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Description:
    """`training` is provenance, which no score depends on. Unknown keys are passed over."""

    format: int
    head: Head
    language: Language
    normalised: bool
    encoder: EncoderSource | None = None
    training: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Pipeline:
    """A linear head has the tensors `weights` and `bias`. Over words, there is a weight a word."""

    description: Description
    tensors: Mapping[str, Array] = field(repr=False)
    words: Sequence[str] = field(default=(), repr=False)


def prepare(text: str, language: Language, normalised: bool) -> str:
    """A message as a pipeline sees it, in training and in scoring."""
    if not normalised:
        return clean(text, language)
    from hatecheck_yl.corpus.normalising import normalise_turkish

    return normalise_turkish(clean(text, language))


def split_words(prepared: str) -> list[str]:
    return re.findall(r"\w+", prepared)


def write_pipeline(folder: Path, pipeline: Pipeline) -> None:
    """The description comes last, so a folder that has one is whole."""
    tensors = {name: np.ascontiguousarray(x, np.float32) for name, x in pipeline.tensors.items()}
    write_atomically(folder / WEIGHTS, safetensors.save(tensors))
    if pipeline.words:
        write_atomically(folder / WORDS, "".join(f"{word}\n" for word in pipeline.words))
    write_json(folder / FILE, pipeline.description)


def read_description(folder: Path) -> Description:
    return read_versioned(folder / FILE, Description, FORMAT)


def read_pipeline(folder: Path) -> Pipeline:
    description = read_description(folder)
    try:
        tensors = safetensors.load(read_bytes(folder / WEIGHTS))
    except SafetensorError as error:
        raise damaged(folder, f"{WEIGHTS}: {error}") from error
    over_words = description.head == "word-mean"
    words = read_text(folder / WORDS).split() if over_words else []
    if over_words != (description.encoder is None):
        raise damaged(folder, "its head and its encoder do not go together")
    shapes = {name: tensor.shape for name, tensor in tensors.items()}
    if over_words and shapes != {"weights": (len(words),), "bias": (1,)}:
        raise damaged(folder, f"{WEIGHTS} does not fit {WORDS}")
    return Pipeline(description, tensors, words)


def damaged(folder: Path, cause: str) -> ModelError:
    return ModelError(f"{folder} is damaged: {cause}. Restore it from a copy, or train it again.")


def describe_encoder(checkpoint: Checkpoint, max_tokens: int, folder: Path) -> EncoderSource:
    """How the pipeline in `folder` finds its encoder again."""
    if not checkpoint.is_local:
        return EncoderSource(checkpoint.source, max_tokens, revision=checkpoint.revision)
    path = Path(os.path.relpath(checkpoint.folder.resolve(), folder.resolve()))
    return EncoderSource(path.as_posix(), max_tokens, files=_hashes(checkpoint.folder))


def find_encoder(encoder: EncoderSource, folder: Path) -> Checkpoint:
    """The very encoder that the pipeline in `folder` was trained on."""
    if encoder.revision:
        return hub_checkpoint(encoder.source, encoder.revision)
    path = (folder / encoder.source).resolve()
    if not path.is_dir() or _hashes(path) != encoder.files:
        raise ModelError(
            f"The encoder that {folder} was trained on is not in {path}, or has changed. "
            f'Put it back, or give its new place as "source" in {folder / FILE}.'
        )
    return local_checkpoint(path)


def _hashes(folder: Path) -> dict[str, str]:
    # Not the checkpoint's revision, which may change from one release to the next.
    paths = sorted({path for pattern in _ENCODER_FILES for path in folder.glob(pattern)})
    try:
        return {path.name: file_digest(path) for path in paths}
    except OSError as error:
        raise ModelError(f"Cannot read {error.filename}: {error.strerror}.") from error
