"""The errors that users see as a message, without a traceback."""

import errno
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from itertools import islice


class HatecheckError(Exception):
    """Bad input or a failed model. The message names the cause and the way out."""


class ModelError(HatecheckError):
    """A model could not be loaded, or gave something other than scores."""


class EmptySliceError(HatecheckError):
    """A metric has no cases to be computed from."""


@contextmanager
def system_faults() -> Iterator[None]:
    """Give a message for a fault of the machine that no reader or writer has explained."""
    try:
        yield
    except OSError as error:
        subject = f"Cannot use {error.filename}" if error.filename else "The system refuses"
        raise HatecheckError(f"{subject}: {error.strerror or error}.") from error
    except MemoryError as error:
        raise HatecheckError("Out of memory. Use a smaller input, or a larger machine.") from error
    except RuntimeError as error:
        # Before Python 3.13, this is how `Path.resolve` reports a loop of links.
        if not isinstance(cause := error.__context__, OSError) or cause.errno != errno.ELOOP:
            raise
        raise HatecheckError(f"Cannot use {cause.filename}: {cause.strerror}.") from error


def listing(names: Iterable[str], most: int = 12) -> str:
    """Join names with commas, cutting a long list short."""
    shown = list(islice(names, most + 1))
    return ", ".join(shown[:most]) + (", ..." if len(shown) > most else "")


def closest(word: str, choices: Iterable[str]) -> str | None:
    """The choice that `word` is most likely a misspelling of."""
    folded = {choice.casefold(): choice for choice in choices}
    matches = get_close_matches(word.casefold(), folded, n=1)
    return folded[matches[0]] if matches else None


def suggestion(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest choice, or else lists them."""
    choices = list(choices)
    match = closest(word, choices)
    return f"Did you mean '{match}'?" if match else f"Choose from: {listing(choices)}."


def first_line(error: Exception) -> str:
    """The cause of a failure in torch, transformers or safetensors, which share no error type."""
    return str(error).strip().partition("\n")[0] or type(error).__name__
