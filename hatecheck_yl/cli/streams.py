"""Standard output and error, whose failure must cost neither the work nor its files."""

import codecs
import io
import os
from typing import Any, TextIO


def _printable(error: Any) -> tuple[str | bytes, int]:
    """A file's name in the bytes that it came in; an escape for a letter that the locale lacks."""
    try:
        return codecs.lookup_error("surrogateescape")(error)
    except UnicodeError:
        return codecs.backslashreplace_errors(error)


codecs.register_error(__name__, _printable)


class PatientStream:
    """Drops what is printed once the reader, such as `head`, has left, or the disk is full."""

    def __init__(self, stream: TextIO | None) -> None:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=__name__)
        self._stream = stream or io.StringIO()
        self.failure: OSError | None = None

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        try:
            self._stream.write(text)
        except OSError as error:
            self._give_up(error)
        return len(text)

    def flush(self) -> None:
        try:
            self._stream.flush()
        except OSError as error:
            self._give_up(error)

    def _give_up(self, error: OSError) -> None:
        self.failure = None if isinstance(error, BrokenPipeError) else error
        # Python would otherwise complain again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())
