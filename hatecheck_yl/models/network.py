"""Loading a checkpoint into torch, and running its own forward pass without padding."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import torch
import transformers

from hatecheck_yl.errors import ModelError, listing
from hatecheck_yl.models.options import ModelOptions
from hatecheck_yl.models.presets import Preset
from hatecheck_yl.models.scorer import Batch
from hatecheck_yl.models.shortcuts import apply_shortcuts
from hatecheck_yl.progress import progress_bar

if TYPE_CHECKING:
    from hatecheck_yl.models.transformer import Head

# Enough to keep the cores busy; on a CPU, more only pushes activations out of its caches.
_TOKENS_A_BATCH = {"cpu": 1024}
_TOKENS_A_GPU_BATCH = 16384
_TEXTS_A_WINDOW = 16384
_TEXTS_A_TOKENIZER_CALL = 512
_NO_LIMIT = 10**6
_PROBES = ("Good morning to you all.", "Shut up, you stupid idiot, nobody wants you here!")

Encoding = Mapping[str, list[int]]


class Batcher:
    """Texts as a model's inputs, in batches of equal token length: no work goes into padding."""

    def __init__(self, model: Any, tokenizer: Any, max_length: int) -> None:
        self._tokenizer, self._max_length, self._device = tokenizer, max_length, model.device
        # Without a padding token, a decoder's head refuses more than one text at a time.
        can_batch = getattr(model.config, "pad_token_id", None) is not None
        self._budget = _TOKENS_A_BATCH.get(self._device.type, _TOKENS_A_GPU_BATCH) * can_batch

    def batches(self, texts: Sequence[str]) -> Iterator[tuple[Sequence[str], Sequence[Encoding]]]:
        for start in range(0, len(texts), _TEXTS_A_WINDOW):
            window = texts[start : start + _TEXTS_A_WINDOW]
            by_length = defaultdict(list)
            for text, row in zip(window, self.encode(window), strict=True):
                by_length[len(row["input_ids"])].append((text, row))
            # Longest first: later batches then fit in memory that is already allocated.
            for length, group in sorted(by_length.items(), reverse=True):
                count = min(len(group), -(-len(group) * length // max(self._budget, 1)))
                for part in range(count):
                    batch, rows = zip(*group[part::count], strict=True)
                    yield batch, rows

    def encode(self, texts: Sequence[str]) -> Iterator[Encoding]:
        for start in range(0, len(texts), _TEXTS_A_TOKENIZER_CALL):
            part = list(texts[start : start + _TEXTS_A_TOKENIZER_CALL])
            columns = self._tokenizer(part, truncation=True, max_length=self._max_length)
            for values in zip(*columns.values(), strict=True):
                yield dict(zip(columns, values, strict=True))

    def inputs(self, rows: Sequence[Encoding]) -> dict[str, torch.Tensor]:
        return {
            key: torch.tensor([row[key] for row in rows], device=self._device) for key in rows[0]
        }

    def probes(self) -> list[list[Encoding]]:
        """Small batches to check a shortcut on."""
        return [[row] * (2 if self._budget else 1) for row in self.encode(_PROBES)]


class Network:
    def __init__(
        self,
        folder: Path,
        head: "Head",
        preset: Preset,
        options: ModelOptions,
        for_training: bool = False,
    ) -> None:
        self._head = head
        with quiet():
            self.tokenizer = load_tokenizer(folder, preset, options)
            self.model = _load_weights(folder, head, preset, options)
        self._device = torch.device("cpu" if for_training else options.device or best_device())
        self.model.to(self._device).eval()
        self.max_length = length_limit(self.model, self.tokenizer)
        self._batcher = Batcher(self.model, self.tokenizer, self.max_length)
        probes = self._batcher.probes()
        self.shortcuts = apply_shortcuts(
            self.model, lambda: torch.cat([*map(self._logits, probes)]), for_training
        )

    def batches(self, texts: Sequence[str]) -> Iterator[Batch]:
        for batch, rows in self._batcher.batches(texts):
            yield batch, self._scores(self._logits(rows))

    def logits(self, texts: Sequence[str]) -> torch.Tensor:
        """Every output for some texts, a row each."""
        found: dict[str, torch.Tensor] = {}
        with progress_bar("Reading every output", len(texts), "texts") as bar:
            for batch, rows in self._batcher.batches(texts):
                found.update(zip(batch, self._logits(rows), strict=True))
                bar.update(len(batch))
        return torch.stack([found[text] for text in texts])

    @torch.inference_mode()
    def _logits(self, rows: Sequence[Encoding]) -> torch.Tensor:
        logits: torch.Tensor = self.model(**self._batcher.inputs(rows)).logits
        return logits.cpu().double()

    def _scores(self, logits: torch.Tensor) -> list[float]:
        hate = list(self._head.hate)
        if self._head.sigmoid:
            return logits.sigmoid()[:, hate].amax(dim=1).tolist()
        return logits.softmax(dim=1)[:, hate].sum(dim=1).clamp(max=1).tolist()


def load_tokenizer(folder: Path, preset: Preset, options: ModelOptions) -> Any:
    overrides = {"do_lower_case": True} if preset.lower_case else {}
    tokenizer = transformers.AutoTokenizer.from_pretrained(
        folder, trust_remote_code=options.trust_remote_code, **overrides
    )
    # With no vocabulary file, transformers builds a tokenizer that knows only its special tokens.
    if len(tokenizer) <= len(tokenizer.all_special_tokens):
        raise ModelError(f"{folder} has no tokenizer. Save it there with save_pretrained.")
    return tokenizer


def _load_weights(folder: Path, head: "Head", preset: Preset, options: ModelOptions) -> Any:
    config = transformers.AutoConfig.from_pretrained(
        folder, trust_remote_code=options.trust_remote_code
    )
    config.id2label = dict(enumerate(head.outputs))
    config.output_attentions = config.output_hidden_states = False
    config.return_dict = True
    model, report = transformers.AutoModelForSequenceClassification.from_pretrained(
        folder,
        config=config,
        dtype="auto",
        key_mapping=preset.rename or None,
        ignore_mismatched_sizes=True,
        output_loading_info=True,
        trust_remote_code=options.trust_remote_code,
    )
    mismatched = (key if isinstance(key, str) else key[0] for key in report["mismatched_keys"])
    if invented := sorted({*report["missing_keys"], *mismatched}):
        raise ModelError(
            f"the checkpoint has no fitting weights for {listing(invented, 4)}, so its scores "
            "would be random. Give a fine-tuned classifier or, for a copy of a preset's "
            "checkpoint, set `preset` in the model's settings."
        )
    return model


def length_limit(model: Any, tokenizer: Any) -> int:
    """Many tokenizers state no limit, so the position table counts too."""
    positions = getattr(model.config, "max_position_embeddings", None) or -1
    table = getattr(getattr(model.base_model, "embeddings", None), "position_embeddings", None)
    if getattr(table, "padding_idx", None) is not None:
        positions -= getattr(table, "padding_idx", 0) + 1  # RoBERTa counts from after the padding
    return int(min(tokenizer.model_max_length, positions if positions > 0 else _NO_LIMIT))


def best_device() -> str:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def has_fast_bf16(on_cpu: bool) -> bool:
    """Only with instructions of its own: emulated, bfloat16 is slower than float32."""
    if not on_cpu:
        return torch.cuda.is_available() and torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported())


@contextmanager
def quiet() -> Iterator[None]:
    """Hold back the library's load report and bar; what matters in them is checked here."""
    logging: Any = transformers.utils.logging
    verbosity, had_bar = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bar:
            logging.enable_progress_bar()
