"""The settings of a training run."""

from dataclasses import dataclass, replace
from typing import Any

from hatecheck_yl.errors import HatecheckError


@dataclass(frozen=True)
class Recipe:
    """A recipe with no `sentences_per_term` teaches no terms.

    `warmup` is a number of steps or, below 1, a share of them. `label_weight` is how far a real
    message's target moves from the first model's score to its label.
    """

    name: str
    learning_rate: float
    epochs: int
    batch_size: int
    warmup: float
    max_tokens: int
    label_weight: float = 1.0
    trains_embeddings: bool = True
    dropout: bool = True
    sentences_per_term: int = 0
    real_messages: int = 0

    @property
    def teaches(self) -> bool:
        return self.sentences_per_term > 0


RECIPES = {
    "paper": Recipe("paper", 5e-5, epochs=3, batch_size=8, warmup=500, max_tokens=512),
    "robust": Recipe(
        "robust",
        1e-4,
        epochs=1,
        batch_size=32,
        warmup=0.06,
        max_tokens=128,
        label_weight=0.25,
        trains_embeddings=False,
        dropout=False,
        sentences_per_term=400,
        real_messages=3500,
    ),
}

_LIMITS = {
    "learning_rate": (1e-9, 1),
    "epochs": (1, 1000),
    "batch_size": (1, 65_536),
    "label_weight": (0, 1),
    "sentences_per_term": (1, 100_000),
    "real_messages": (1, 10_000_000),
}


def choose_recipe(name: str, options: dict[str, Any]) -> Recipe:
    """A recipe with those of `options` laid over it that are settings and not None."""
    recipe = RECIPES[name]
    given = {key: options[key] for key in _LIMITS if options.get(key) is not None}
    for key, value in given.items():
        option, (low, high) = f"--{key.replace('_', '-')}", _LIMITS[key]
        if not getattr(recipe, key):
            raise HatecheckError(f"{option} is no setting of the {name} recipe. Leave it out.")
        if not low <= value <= high:
            raise HatecheckError(f"{option} must be from {low:,} to {high:,}.")
    return replace(recipe, **given)
