"""Training the CNN-BiLSTM on an encoder's stored states, an epoch at a time."""

import io
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch

from hatecheck_yl.analysis.confusion import Confusion
from hatecheck_yl.errors import ModelError
from hatecheck_yl.experiment.features import Features
from hatecheck_yl.experiment.sets import Messages
from hatecheck_yl.experiment.trials import Schedule, Trial
from hatecheck_yl.files import write_atomically
from hatecheck_yl.models.cnn_bilstm import CnnBiLstm
from hatecheck_yl.models.pipeline import Array
from hatecheck_yl.models.schedule import by_length, epoch_batches
from hatecheck_yl.progress import announce, progress_bar

_TEXTS_A_PASS = 128


def logits_of(network: CnnBiLstm, features: Features, messages: Messages) -> Array:
    lengths = features.lengths(messages.texts)
    logits = np.empty(len(lengths))
    for rows in by_length(lengths, range(len(lengths)), _TEXTS_A_PASS):
        logits[rows] = network.logits(*features.states([messages.texts[row] for row in rows]))
    return logits


def fit_network(
    trial: Trial, schedule: Schedule, features: Features, checkpoint: Path
) -> tuple[dict[str, Array], dict[str, Any]]:
    """The weights after the epoch of best macro recall on validation, and facts about the run."""
    validation = trial.sets.validation
    messages = trial.messages.without(set(validation.keys))
    torch.manual_seed(trial.seed)
    network = CnnBiLstm(features.means(messages.texts[:1]).shape[1])
    optimizer = torch.optim.Adam(network.parameters(), schedule.learning_rate, fused=True)
    state: dict[str, Any] = {"recalls": []}
    if earlier := _read_state(checkpoint):
        state = earlier
        network.load_state_dict(state["network"])
        optimizer.load_state_dict(state["optimizer"])
        announce(f"Resuming {trial.label} after epoch {len(state['recalls'])}.")
    recalls: list[float] = state["recalls"]
    lengths, targets = features.lengths(messages.texts), torch.tensor(messages.hateful).float()
    share = targets.mean() if trial.weighted else 0.5
    weights = torch.where(targets > 0, 0.5 / share, 0.5 / (1 - share))
    epochs = range(len(recalls), schedule.epochs)
    with progress_bar(f"Training {trial.label}", len(epochs) * len(lengths), "texts") as bar:
        for epoch in epochs:
            # Each epoch has a seed of its own, so a resumed run ends as an unbroken one does.
            random = Random(f"{trial.seed} {epoch}")
            torch.manual_seed(random.getrandbits(32))
            for rows in epoch_batches(lengths, schedule.batch_size, random):
                logits = network.train()(*features.states([messages.texts[row] for row in rows]))
                loss = torch.nn.functional.binary_cross_entropy_with_logits(
                    logits, targets[rows], weights[rows]
                )
                if not loss.isfinite():
                    raise ModelError("Training diverged. Lower --learning-rate.")
                optimizer.zero_grad()
                torch.autograd.backward(loss)
                optimizer.step()
                bar.update(len(rows))
            flagged = logits_of(network, features, validation) >= 0
            recalls.append(float(Confusion.of(validation.hateful, flagged).macro_recall))
            state |= {"network": network.state_dict(), "optimizer": optimizer.state_dict()}
            if np.argmax(recalls) == epoch:
                state["best"] = {name: x.clone() for name, x in state["network"].items()}
            torch.save(state, saved := io.BytesIO())
            write_atomically(checkpoint, saved.getvalue())
    facts = {"validation_macro_recall": recalls, "epoch": int(np.argmax(recalls)) + 1}
    facts |= {"hateful": int(messages.hateful.sum()), "harmless": int((~messages.hateful).sum())}
    return {name: tensor.numpy() for name, tensor in state["best"].items()}, facts


def _read_state(checkpoint: Path) -> dict[str, Any] | None:
    if not checkpoint.exists():
        return None
    try:
        return dict(torch.load(checkpoint, weights_only=True))
    except Exception:  # torch has no error type for a damaged file
        announce(f"{checkpoint} is damaged, so this pipeline starts again.")
        return None
