"""The output folder, which appears whole or not at all, and the one that holds unfinished work."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from hatecheck_yl.errors import HatecheckError
from hatecheck_yl.files import check_utf8_name, read_text, room_in, write_atomically
from hatecheck_yl.models.record import read_record

_PLAN = "plan.txt"


def workspace(output: Path) -> Path:
    output = output.resolve()
    return output.with_name(f"{output.name}.unfinished")


def check_room(output: Path, size: int) -> None:
    """Refuse a place that cannot take `size` bytes, less what an unfinished run holds already."""
    check_utf8_name(output)
    folder = workspace(output)
    size -= sum(file.stat().st_size for file in folder.glob("checkpoint-*/*"))
    try:
        with room_in(folder.parent, 1):
            free = shutil.disk_usage(folder.parent).free
    except OSError as error:
        raise HatecheckError(f"Cannot write {output}: {error.strerror}.") from error
    if free < size:
        raise HatecheckError(
            f"Training needs {size / 1e6:,.1f} MB more for {output} and its checkpoints, and "
            f"{free / 1e6:,.1f} MB are free. Make room, or choose another --output."
        )


def finished_plan(output: Path) -> str | None:
    """The plan of the model that an earlier run left in `output`. Anything else is refused."""
    if not output.exists() or (output.is_dir() and not any(output.iterdir())):
        if output.is_mount() or output.resolve() == Path.cwd():
            raise HatecheckError(f"{output} cannot be replaced. Name a new folder inside it.")
        return None
    if plan := read_record(output).training.get("plan"):
        return str(plan)
    raise HatecheckError(f"{output} exists, and is never overwritten. Choose another --output.")


@contextmanager
def claimed(output: Path, plan: str) -> Iterator[None]:
    """Keep other runs out of the workspace, and remove it once the block has ended well."""
    folder = workspace(output)
    if folder.exists() and not (folder / _PLAN).is_file():
        raise HatecheckError(f"{folder} is in the way. Move it, or choose another --output.")
    if not folder.exists():
        write_atomically(folder / _PLAN, plan)
    try:
        lock = FileLock(folder / "lock").acquire(timeout=0)
    except Timeout:
        raise HatecheckError(f"Another run is training {output}. Wait for it to end.") from None
    with lock:
        if read_text(folder / _PLAN) != plan:
            if any(folder.glob("checkpoint-*")):
                raise HatecheckError(
                    f"{folder} holds an unfinished run with another model, corpus, settings or "
                    "number of processes. Repeat its command to resume it, or delete that folder."
                )
            for stale in folder.glob("*.pt"):
                stale.unlink()
            write_atomically(folder / _PLAN, plan)
        yield
    shutil.rmtree(folder)


@contextmanager
def published(output: Path) -> Iterator[Path]:
    """A folder to fill, which then becomes `output` in one step."""
    draft = workspace(output) / "model"
    shutil.rmtree(draft, ignore_errors=True)
    yield draft
    if output.is_dir():
        output.resolve().rmdir()  # fails if anything has been put there since
    draft.rename(output.resolve())
