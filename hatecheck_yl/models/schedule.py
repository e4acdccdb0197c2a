"""Rows as batches of nearly equal length, so that little work goes into padding."""

from collections.abc import Iterable, Sequence
from random import Random

# Sorted this many batches at a time: any more, and each epoch would have the same batches.
_BATCHES_A_WINDOW = 64


def by_length(lengths: Sequence[int], rows: Iterable[int], size: int) -> list[list[int]]:
    ordered = sorted(rows, key=lengths.__getitem__, reverse=True)
    return [ordered[at : at + size] for at in range(0, len(ordered), size)]


def epoch_batches(lengths: Sequence[int], size: int, random: Random) -> list[list[int]]:
    """Every row once, in shuffled batches."""
    count, window = len(lengths), size * _BATCHES_A_WINDOW
    rows = random.sample(range(count), count)
    windows = (rows[at : at + window] for at in range(0, count, window))
    batches = [batch for part in windows for batch in by_length(lengths, part, size)]
    return random.sample(batches, len(batches))
