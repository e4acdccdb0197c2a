"""Hugging Face sequence classifiers. The network loads only when a score is not in the cache."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from importlib.metadata import version
from typing import TYPE_CHECKING

from hatecheck_yl.errors import HatecheckError, ModelError, first_line
from hatecheck_yl.models.checkpoint import Checkpoint, Config
from hatecheck_yl.models.fingerprint import fingerprint
from hatecheck_yl.models.labels import hate_outputs
from hatecheck_yl.models.options import ModelOptions
from hatecheck_yl.models.presets import Preset
from hatecheck_yl.models.record import read_record
from hatecheck_yl.models.scorer import Batch, Identity, Scorer
from hatecheck_yl.progress import announce

if TYPE_CHECKING:
    from hatecheck_yl.models.network import Network


@dataclass(frozen=True)
class Head:
    """A classifier's outputs, the positions of those that mean hate, and how they combine."""

    outputs: tuple[str, ...]
    hate: tuple[int, ...]
    sigmoid: bool


class TransformerScorer(Scorer):
    def __init__(self, name: str, checkpoint: Checkpoint, preset: Preset, options: ModelOptions):
        self._name = name
        self.checkpoint = checkpoint
        self._preset = preset
        self._options = options
        self._network: Network | None = None
        config = checkpoint.config()
        record = read_record(checkpoint.folder)
        preset = replace(preset, hate=record.labels or preset.hate)
        self.head = _read_head(name, config, preset, options)
        if "AutoModelForSequenceClassification" in (config.auto_map or {}) and (
            not options.trust_remote_code
        ):
            raise HatecheckError(
                f"{name} brings its own code. If you trust it, set trust-remote-code = true "
                "under [tool.hatecheck.models.NAME]."
            )
        key = fingerprint(
            checkpoint.revision,
            asdict(self.head),
            [preset.lower_case, preset.rename, options.trust_remote_code, options.version],
            [version(library) for library in ("transformers", "tokenizers")],
        )
        # A checkpoint's own code may import more from anywhere.
        is_known = options.version or not options.trust_remote_code
        self.identity = Identity(
            "transformers",
            key if is_known else None,
            tuple(self.head.outputs[position] for position in self.head.hate),
            checkpoint.revision,
            files=tuple(checkpoint.folder.glob("*config.json")),
            threshold=record.threshold,
            taught=record.taught,
        )

    def batches(self, texts: Sequence[str]) -> Iterator[Batch]:
        self._network = self._network or self.load()
        with self._explained("score with"):
            yield from self._network.batches(texts)

    def load(self, *, for_training: bool = False) -> "Network":
        """A network of the caller's own."""
        announce(f"Loading {self._name}")
        self.checkpoint.fetch(with_code=self._options.trust_remote_code)
        with self._explained("train" if for_training else "score with"):
            from hatecheck_yl.models.network import Network

            folder = self.checkpoint.folder
            return Network(folder, self.head, self._preset, self._options, for_training)

    @contextmanager
    def _explained(self, action: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            raise ModelError(f"Cannot {action} {self._name}: {first_line(error)}") from error

    def release(self) -> None:
        self._network = None


def _read_head(name: str, config: Config, preset: Preset, options: ModelOptions) -> Head:
    named = config.id2label or {}
    count = len(named) or config.num_labels or len(preset.outputs) or 2
    outputs = tuple(str(named.get(position, f"LABEL_{position}")) for position in range(count))
    if preset.outputs:
        is_unnamed = all(re.fullmatch(r"LABEL_\d+", output) for output in outputs)
        if is_unnamed and count == len(preset.outputs):
            outputs = preset.outputs
        elif not options.labels and not set(preset.outputs) >= set(outputs):
            raise HatecheckError(
                f"{name} has the outputs {', '.join(outputs)}, but its preset expects "
                f"{', '.join(preset.outputs)}. Name those that mean hate with --hatecheck-label."
            )
    problem = config.problem_type
    if problem == "regression":
        raise HatecheckError(
            f"{name} is a regression model, so its output is no probability. "
            "Scale it to 0..1 in a function, and test that as py:module:function."
        )
    sigmoid = preset.multi_label or problem == "multi_label_classification" or count == 1
    hate = hate_outputs(outputs, options.labels or preset.hate, name)
    if not sigmoid and len(hate) == count:
        raise HatecheckError(f"All outputs of {name} together always sum to 1. Name fewer labels.")
    return Head(outputs, hate, sigmoid)
