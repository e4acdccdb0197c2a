"""BERT-SVM and BERT-CNN-BiLSTM, trained and tested on an encoder's stored features."""

from collections.abc import Sequence

from hatecheck_yl.experiment.features import Encoding, Features, open_features
from hatecheck_yl.experiment.sets import Messages
from hatecheck_yl.experiment.store import Slot
from hatecheck_yl.experiment.training import fit_network, logits_of
from hatecheck_yl.experiment.trials import BERT_NETWORK, MAX_TOKENS, Schedule
from hatecheck_yl.models.checkpoint import Checkpoint
from hatecheck_yl.models.cnn_bilstm import restored
from hatecheck_yl.models.network import best_device, has_fast_bf16
from hatecheck_yl.models.pipeline import Array, describe_encoder
from hatecheck_yl.models.pipeline_scorer import linear_scores, squashed
from hatecheck_yl.progress import announce


def train_on_encoder(slots: Sequence[Slot], checkpoint: Checkpoint, schedule: Schedule) -> None:
    rough = has_fast_bf16(on_cpu=best_device() != "cuda")
    precision = {"features": "bfloat16" if rough else "float32"}
    parts = [slot.trial.messages for slot in slots]
    parts += [slot.trial.sets.validation for slot in slots if _is_network(slot)]
    with open_features(Encoding(checkpoint, MAX_TOKENS, rough)) as features:
        _compute(features, parts, slots)
        for slot in slots:
            announce(f"Training {slot.trial.label}")
            if _is_network(slot):
                tensors, facts = fit_network(slot.trial, schedule, features, slot.checkpoint)
            else:
                tensors, facts = _fit_svm(slot, features), {}
            encoder = describe_encoder(checkpoint, MAX_TOKENS, slot.folder)
            slot.fill(tensors, encoder=encoder, facts=facts | precision)


def _fit_svm(slot: Slot, features: Features) -> dict[str, Array]:
    from hatecheck_yl.experiment.svm import fit_svm

    messages = slot.trial.messages
    return fit_svm(features.means(messages.texts), messages.hateful, weighted=slot.trial.weighted)


def score_on_encoder(slots: Sequence[Slot], checkpoint: Checkpoint) -> dict[str, list[Array]]:
    """Each saved pipeline's scores on each test set, at the precision that `pytest` scores at."""
    scores = {}
    with open_features(Encoding(checkpoint, MAX_TOKENS)) as features:
        _compute(features, [test for slot in slots for test in slot.trial.sets.tests], slots)
        for slot in slots:
            slot.point_to(describe_encoder(checkpoint, MAX_TOKENS, slot.folder))
            pipeline, tests = slot.pipeline(), slot.trial.sets.tests
            if _is_network(slot):
                network = restored(pipeline.tensors)
                found = [squashed(logits_of(network, features, test)) for test in tests]
            else:
                found = [linear_scores(pipeline, features.means(test.texts)) for test in tests]
            scores[slot.trial.label] = found
    return scores


def _compute(features: Features, parts: Sequence[Messages], slots: Sequence[Slot]) -> None:
    texts = [text for part in {part.digest: part for part in parts}.values() for text in part.texts]
    features.compute(texts, with_states=any(map(_is_network, slots)))


def _is_network(slot: Slot) -> bool:
    return slot.trial.pipeline == BERT_NETWORK
