"""One run of transformers' Trainer, on whatever devices it is started on."""

import gc
import io
import json
import math
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import torch
from transformers import PrinterCallback, Trainer, TrainerCallback, TrainingArguments

from hatecheck_yl.errors import ModelError
from hatecheck_yl.files import write_atomically
from hatecheck_yl.finetune import objective
from hatecheck_yl.finetune.batches import Encoded
from hatecheck_yl.finetune.messages import ADDED, REAL, Example
from hatecheck_yl.finetune.recipes import Recipe
from hatecheck_yl.models import record
from hatecheck_yl.models.network import Network, has_fast_bf16, quiet
from hatecheck_yl.models.transformer import Head
from hatecheck_yl.progress import announce, progress_bar

# Made sentences are much alike, so one in this many is enough to hold the other outputs.
_ANCHOR_EVERY = 5
_KEPT_CHECKPOINTS = 2


@dataclass(frozen=True)
class Job:
    """`folder` holds the checkpoints, one every `save_every` steps."""

    examples: Sequence[Example]
    head: Head
    recipe: Recipe
    seed: int
    folder: Path
    save_every: int
    on_cpu: bool = False


def room_needed(network: Network, job: Job) -> int:
    """Bytes on disk at the peak. A checkpoint is the weights and two moments of each."""
    steps = math.ceil(len(job.examples) / job.recipe.batch_size) * job.recipe.epochs
    checkpoints = min((steps - 1) // job.save_every, _KEPT_CHECKPOINTS + 1)
    weights = 4 * sum(parameter.numel() for parameter in network.model.parameters())
    return int(weights * max(3 * checkpoints, 3 * min(checkpoints, _KEPT_CHECKPOINTS) + 1))


def train(network: Network, job: Job) -> dict[str, Any] | None:
    """Train `network` in place, from the last checkpoint if there is one.

    The first process gets facts about the run, and any other None.
    """
    facts = _fit(network, job)
    if torch.distributed.is_initialized():
        # Free the Trainer first: as the group's last owner, it would deadlock with gloo's threads.
        gc.collect()
        torch.distributed.destroy_process_group()
    return facts


def _fit(network: Network, job: Job) -> dict[str, Any] | None:
    recipe, model = job.recipe, network.model.float()
    _allow_padding(network)
    model.get_input_embeddings().requires_grad_(recipe.trains_embeddings)
    arguments = _arguments(job)
    encoded = Encoded(network, [example.text for example in job.examples], recipe.max_tokens)
    # The devices share each batch, so that their number does not change the recipe.
    devices = arguments.world_size * max(arguments.n_gpu, 1)
    size = math.ceil(recipe.batch_size / devices)
    schedule = encoded.schedule(size, recipe.epochs, Random(job.seed))
    steps = math.ceil(len(schedule) / devices)
    arguments.warmup_steps = math.ceil(recipe.warmup * (steps if recipe.warmup < 1 else 1))
    with quiet():
        targets = _targets(model.to(arguments.device), encoded, job, arguments)
        trainer = _Trainer(
            model=model,
            args=arguments,
            train_dataset=schedule,
            data_collator=partial(_collate, encoded, targets),
        )
        trainer.job = job
        trainer.add_callback(_NoLastCheckpoint())
        trainer.remove_callback(PrinterCallback)
        if is_first := trainer.is_world_process_zero():
            trainer.add_callback(_Progress())
        if (checkpoint := _last_checkpoint(job.folder)) and is_first:
            announce(f"Resuming from step {checkpoint.name.rpartition('-')[2]} of {steps:,}.")
        trainer.train(resume_from_checkpoint=str(checkpoint) if checkpoint else None)
    trainer.accelerator.unwrap_model(model, keep_fp32_wrapper=False)
    trainer.accelerator.wait_for_everyone()
    facts = {
        "steps": steps,
        "processes": arguments.world_size,
        "device": model.device.type,
        "precision": "bfloat16" if arguments.bf16 else "float32",
    }
    return facts if is_first else None


def save(network: Network, head: Head, folder: Path) -> None:
    """An ordinary checkpoint, whose config says all that a preset had to."""
    config = network.model.config
    config.label2id = {name: at for at, name in enumerate(head.outputs)}
    if len(head.outputs) > 1:
        config.problem_type = f"{'multi' if head.sigmoid else 'single'}_label_classification"
    config.hatecheck_record = record.FILE
    with quiet():
        # By their names in this model, not in a checkpoint whose names a preset translated.
        network.model.save_pretrained(folder, save_original_format=False)
        network.tokenizer.save_pretrained(folder)
    # safetensors writes for its owner alone, and a server often runs as another user.
    for weights in folder.glob("*.safetensors"):
        shutil.copymode(folder / "config.json", weights)


def _allow_padding(network: Network) -> None:
    tokenizer, config = network.tokenizer, network.model.config
    if tokenizer.pad_token is None:
        raise ModelError("The tokenizer has no padding token. Set one, and save the model again.")
    config.pad_token_id = tokenizer.pad_token_id


def _arguments(job: Job) -> Any:
    on_cpu = job.on_cpu or not (torch.cuda.is_available() or torch.backends.mps.is_available())
    return TrainingArguments(
        output_dir=str(job.folder),
        # An item is a whole batch, and the schedule holds every epoch.
        per_device_train_batch_size=1,
        num_train_epochs=1,
        learning_rate=job.recipe.learning_rate,
        optim="adamw_torch_fused",
        use_cpu=on_cpu,
        bf16=has_fast_bf16(on_cpu),
        seed=job.seed,
        save_steps=job.save_every,
        save_total_limit=_KEPT_CHECKPOINTS,
        logging_steps=10,
        logging_nan_inf_filter=False,
        log_level="error",
        disable_tqdm=True,
        report_to="none",
        remove_unused_columns=False,
        dataloader_pin_memory=False,
    )


def _targets(model: Any, encoded: Encoded, job: Job, arguments: Any) -> dict[str, torch.Tensor]:
    weights = [job.recipe.label_weight if e.kind in (REAL, ADDED) else 1.0 for e in job.examples]
    keeps = objective.has_more_to_keep(job.head)
    anchored = [
        at
        for at, (example, weight) in enumerate(zip(job.examples, weights, strict=True))
        if weight < 1 or (keeps and (example.kind in (REAL, ADDED) or at % _ANCHOR_EVERY == 0))
    ]
    with arguments.main_process_first(local=False):
        if not (path := job.folder / "first-logits.pt").exists():
            torch.save(encoded.logits(model, anchored, bf16=arguments.bf16), saved := io.BytesIO())
            write_atomically(path, saved.getvalue())
    outputs = [objective.NO_OUTPUT if e.output is None else e.output for e in job.examples]
    return {
        "hateful": torch.tensor([float(example.hateful) for example in job.examples]),
        "output": torch.tensor(outputs),
        "weight": torch.tensor(weights),
        "before": torch.load(path, weights_only=True),
    }


def _collate(
    encoded: Encoded, targets: dict[str, torch.Tensor], batches: list[list[int]]
) -> dict[str, Any]:
    """One process with several GPUs is given a batch for each."""
    rows = [row for batch in batches for row in batch]
    return {**encoded.inputs(rows), "targets": {name: x[rows] for name, x in targets.items()}}


def _last_checkpoint(folder: Path) -> Path | None:
    """The newest whole one. Its state is written last, so a kill while saving leaves none."""
    steps = {}
    for state in folder.glob("checkpoint-*/trainer_state.json"):
        with suppress(ValueError):
            steps[json.loads(state.read_bytes())["global_step"]] = state.parent
    return steps[max(steps)] if steps else None


class _Trainer(Trainer):
    job: Job

    def compute_loss(self, model: Any, inputs: Any, *_: Any, **__: Any) -> torch.Tensor:
        model.train(self.job.recipe.dropout)
        targets = inputs.pop("targets")
        loss = objective.loss(self.job.head, model(**inputs).logits, **targets)
        if not loss.isfinite():
            raise ModelError("Training diverged. Lower --learning-rate, and choose a new --output.")
        return loss

    def _get_train_sampler(self, *_: Any) -> Any:
        return torch.utils.data.SequentialSampler(self.train_dataset)  # type: ignore[arg-type]


class _NoLastCheckpoint(TrainerCallback):
    """The model itself is saved next, so the optimizer's state would be written for nothing."""

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        control.should_save &= state.global_step < state.max_steps


class _Progress(TrainerCallback):
    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._bar = progress_bar("Training", state.max_steps - state.global_step, "steps")

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._bar.update()

    def on_log(self, args: Any, state: Any, control: Any, **given: Any) -> None:
        if "loss" in given["logs"]:
            self._bar.set_postfix(loss=f"{given['logs']['loss']:.3f}", refresh=False)

    def on_train_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        self._bar.close()
