"""Which of a classifier's outputs count as hate."""

import re
from collections.abc import Sequence

from hatecheck_yl.corpus.labels import HARM_NAMES, HARMLESS_NAMES
from hatecheck_yl.errors import HatecheckError, closest


def hate_outputs(
    outputs: Sequence[str], labels: Sequence[str | int], model: str
) -> tuple[int, ...]:
    """The positions of `labels`, given by name or number; with none, of the one evident name."""
    choices = ", ".join(f"{position} '{name}'" for position, name in enumerate(outputs))
    if not labels:
        if (evident := _evident(outputs)) is not None:
            return (evident,)
        raise HatecheckError(
            f"Which outputs of {model} mean hate? It has: {choices}. Name them with "
            "--hatecheck-label=NAME, or with `labels` in the model's settings."
        )
    positions = {f"{prefix}{at}": at for at in range(len(outputs)) for prefix in ("", "label_")}
    positions |= {name.casefold(): at for at, name in enumerate(outputs)}
    for label in map(str, labels):
        if label.casefold() not in positions:
            hint = f" Did you mean '{match}'?" if (match := closest(label, outputs)) else ""
            raise HatecheckError(f"{model} has no label '{label}'. It has: {choices}.{hint}")
    return tuple(sorted({positions[str(label).casefold()] for label in labels}))


def _evident(outputs: Sequence[str]) -> int | None:
    # Whole names are compared, since "nothate" holds "hate".
    names = [re.sub(r"[\W_]", "", name.casefold()) for name in outputs]
    harmful = [at for at, name in enumerate(names) if name not in HARMLESS_NAMES]
    if len(harmful) == 1 and names[harmful[0]] in HARM_NAMES:
        return harmful[0]
    return None
