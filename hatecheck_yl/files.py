"""Reading inputs within limits, and writing outputs so that nothing is lost."""

import gzip
import hashlib
import io
import json
import os
import re
import shutil
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from importlib.resources import files
from pathlib import Path
from typing import TextIO, cast

import msgspec

from hatecheck_yl.errors import HatecheckError

MAX_INPUT_BYTES = 2**30
# Files that people type, and those that describe a model or a review.
MAX_TYPED_BYTES = 2**22
MAX_RECORD_BYTES = 2**26

_BLOCK_BYTES = 2**22
_COMPRESSION = 6


def bundled(folder: str) -> Path:
    """A data folder that ships with the package, such as `templates` or `lexicons`."""
    return Path(str(files(f"hatecheck_yl.{folder}")))


@contextmanager
def _explained(action: str, path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise HatecheckError(f"Cannot {action} {path}: {cause}.") from error


def _is_packed(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


@contextmanager
def open_bytes(path: Path) -> Iterator[io.BufferedReader]:
    with (
        _explained("read", path),
        gzip.open(path) if _is_packed(path) else path.open("rb") as stream,
    ):
        yield cast(io.BufferedReader, stream)


@contextmanager
def open_text(path: Path, newline: str = "") -> Iterator[TextIO]:
    """A Unicode file of any size as a stream. Code pages cannot be told apart, so are refused."""
    with open_bytes(path) as stream:
        encoding = json.detect_encoding(stream.peek(4))
        try:
            yield io.TextIOWrapper(stream, encoding, newline=newline)
        except UnicodeError as error:
            stream.seek(0)
            lines = io.TextIOWrapper(stream, encoding, errors="replace")
            line = next((at for at, text in enumerate(lines, 1) if "\ufffd" in text), 1)
            raise _not_unicode(path, line) from error


def read_bytes(path: Path, limit: int = MAX_INPUT_BYTES) -> bytes:
    """The content of a file, unpacked if its name ends in `.gz`."""
    blocks, size = [], 0
    with open_bytes(path) as stream:
        stored = path.stat().st_size
        while block := stream.read(_BLOCK_BYTES):
            blocks.append(block)
            size += len(block)
            if max(size, stored) > limit:
                raise too_large(path, limit)
    return b"".join(blocks)


def too_large(path: Path, limit: int) -> HatecheckError:
    return HatecheckError(
        f"{path} is over the limit of {limit / 2**20:,g} MiB, unpacked, for a file of its kind. "
        "Check that it is the right file, or split it."
    )


def read_text(path: Path, limit: int = MAX_INPUT_BYTES) -> str:
    """The whole text of a Unicode file."""
    data = read_bytes(path, limit)
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        raise _not_unicode(path, data.count(b"\n", 0, error.start) + 1) from error


def _not_unicode(path: Path, line: int) -> HatecheckError:
    return HatecheckError(
        f"{path}, line {line}: the text is not UTF-8 or UTF-16. "
        "Save the file as UTF-8 (in Excel: 'CSV UTF-8')."
    )


def check_outputs(outputs: Iterable[Path], inputs: Iterable[Path] = (), *, size: int = 1) -> None:
    """Before long work starts, refuse outputs that cannot be written or would destroy a file.

    There must be room for `size` bytes of each.
    """
    taken = {path.resolve(): "an input, such as a baseline, suite or corpus" for path in inputs}
    with ExitStack() as trials:
        for path in outputs:
            with _explained("write", path):
                target = path.resolve()
                if target in taken:
                    raise HatecheckError(
                        f"{path} is already {taken[target]}. Choose another output file."
                    )
                _check_target(path, target)
                taken[target] = "an output"
                if not _is_device(path):
                    trials.enter_context(room_in(target.parent, size))


def _check_target(path: Path, target: Path) -> None:
    if target.is_dir():
        raise HatecheckError(f"{path} is a folder. Give a file name for the output.")
    if target.suffix == ".py" or target.name == "pyproject.toml":
        raise HatecheckError(f"{path} is a source file. Choose another output file.")
    if is_protected(target):
        raise HatecheckError(f"{path} is read-only. Choose another output file.")


def is_protected(path: Path) -> bool:
    """Whether a file is marked read-only, which would not keep a rename from replacing it."""
    return path.is_file() and not path.stat().st_mode & 0o222


@contextmanager
def room_in(folder: Path, size: int) -> Iterator[None]:
    """Take up `size` bytes, or raise `OSError`. The free space alone says nothing of quotas."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=folder, buffering=0) as trial:
        while size > 0:
            size -= trial.write(bytes(min(size, _BLOCK_BYTES)))
        yield


@contextmanager
def locked(path: Path, wait: float = 30) -> Iterator[None]:
    """Keep this user's other runs from writing `path`. A kill frees the lock."""
    from filelock import FileLock, Timeout

    # Not beside the file, where the lock would stay behind and be committed or published.
    name = hashlib.sha256(os.fsencode(f"{user_path('~')}|{path.resolve()}")).hexdigest()[:16]
    with ExitStack() as stack:
        with _explained("lock", path):
            try:
                if not _is_device(path):
                    lock = FileLock(Path(tempfile.gettempdir(), f"hatecheck-{name}.lock"))
                    stack.enter_context(lock.acquire(wait))
            except Timeout:
                raise HatecheckError(
                    f"Another run is writing {path}. Wait for it to end, or choose another file."
                ) from None
        yield


def write_atomically(path: Path, content: str | bytes) -> None:
    """Replace a file in one step: a crash leaves the old content, never a part of the new.

    It is packed if its name ends in `.gz`.
    """
    data = to_utf8(content) if isinstance(content, str) else content
    if _is_packed(path):
        data = gzip.compress(data, _COMPRESSION, mtime=0)
    with _explained("write", path):
        if _is_device(path):
            path.write_bytes(data)
            return
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".hatecheck-") as folder:
            draft = Path(folder, "draft")
            with draft.open("wb") as stream:
                stream.write(data)
                stream.flush()
                os.fsync(stream.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)


def to_utf8(text: str) -> bytes:
    """Also for a name or argument with bytes that the locale could not decode."""
    try:
        return text.encode()
    except UnicodeEncodeError:
        return re.sub("[\udc80-\udcff]+", _undone, text).encode(errors="replace")


def _undone(escaped: re.Match[str]) -> str:
    return escaped[0].encode(errors="surrogateescape").decode(errors="replace")


def to_json(value: object) -> bytes:
    """Compact JSON, with names as `to_utf8` writes them."""
    try:
        return msgspec.json.encode(value)
    except UnicodeEncodeError:
        text = json.dumps(msgspec.to_builtins(value), ensure_ascii=False, separators=(",", ":"))
        return to_utf8(re.sub(r'("(?:[^"\\]|\\.)*")|NaN', lambda found: found[1] or "null", text))


def _is_device(path: Path) -> bool:
    return path.is_char_device() or path.is_fifo()


def check_utf8_name(path: Path) -> None:
    """Libraries in Rust and C++ take a path as UTF-8, and fail obscurely on any other."""
    if os.fsencode(path.absolute()) != str(path.absolute()).encode(errors="replace"):
        raise HatecheckError(
            f"{path.absolute()} has letters that need a UTF-8 locale. "
            "Set PYTHONUTF8=1, or use a path in plain ASCII."
        )


def user_path(text: str) -> Path:
    """A path as typed, with `~` expanded. `Path.expanduser` would raise on an unknown `~name`."""
    try:
        os.fsencode(text)
    except UnicodeEncodeError:  # from a settings file, in a locale that lacks its letters
        text = os.fsdecode(to_utf8(text))
    return Path(os.path.expanduser(text))  # noqa: PTH111
