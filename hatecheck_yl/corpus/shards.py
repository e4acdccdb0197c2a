"""One function over a corpus's files: in this process, on all cores, or on a Dask cluster."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from hatecheck_yl.corpus.formats import is_table_name
from hatecheck_yl.errors import HatecheckError, listing
from hatecheck_yl.progress import announce, progress_bar

Shard = TypeVar("Shard")
Result = TypeVar("Result")

# Below this, starting processes takes longer than the work.
_WORTH_PROCESSES_BYTES = 2**23
_MIN_SHARDS = 16
_CONNECT_SECONDS = 10


@dataclass(frozen=True)
class Workers:
    """`jobs` local processes, or those of a Dask `client`."""

    jobs: int = 1
    client: Any = None

    @property
    def in_process(self) -> bool:
        return self.jobs == 1 and self.client is None

    def map(
        self, function: Callable[[Shard], Result], shards: Sequence[Shard], description: str
    ) -> Iterator[Result]:
        """The results in the order of the shards, so that they are the same wherever it runs."""
        if self.in_process:
            yield from map(function, shards)
            return
        results = (self._on_cluster if self.client else self._on_cores)(function, shards)
        with progress_bar(description, len(shards), "parts") as bar:
            for result in results:
                bar.update()
                yield result

    def _on_cores(self, function: Callable[[Any], Any], shards: Sequence[Any]) -> Iterator[Any]:
        from joblib import Parallel, delayed  # type: ignore[import-untyped]

        run = Parallel(self.jobs, return_as="generator", batch_size=1, max_nbytes=None)
        try:
            yield from run(delayed(_in_folder)(Path.cwd(), function, shard) for shard in shards)
        except BrokenExecutor as error:
            raise HatecheckError(
                "A worker process died, perhaps for lack of memory. Lower --jobs."
            ) from error

    def _on_cluster(self, function: Callable[[Any], Any], shards: Sequence[Any]) -> Iterator[Any]:
        from distributed import KilledWorker

        futures = deque(self.client.map(function, shards, pure=False))
        try:
            while futures:
                yield futures.popleft().result()
        except (KilledWorker, CancelledError, OSError) as error:
            raise HatecheckError(
                f"The Dask cluster lost a task ({type(error).__name__}). See its workers' logs; "
                "each needs this version of hatecheck-yl, and memory for one shard's vocabulary."
            ) from error


def _in_folder(folder: Path, function: Callable[[Shard], Result], shard: Shard) -> Result:
    """joblib keeps its processes for later calls, in the folder where they were started."""
    with chdir(folder):
        return function(shard)


def find_files(
    paths: Sequence[Path], is_readable: Callable[[Path], bool] = is_table_name
) -> list[Path]:
    """The files, and the tables in the folders, each once and by a path that any worker can use."""
    files: list[Path] = []
    for path in paths:
        if not path.exists():
            raise HatecheckError(f"Cannot read {path}: there is no such file or folder.")
        inside = sorted(file for file in path.rglob("*") if _is_data(file, path))
        if path.is_dir() and not inside:
            raise HatecheckError(f"{path} holds no CSV, TSV, JSON, Parquet or spreadsheet file.")
        if others := [file.name for file in inside if not is_readable(file)]:
            raise HatecheckError(
                f"{path} also holds {listing(others, 5)}, which may or may not be tables. "
                "Name the files to read, or move those out."
            )
        files += inside or [path]
    return list({file.resolve(): file.absolute() for file in files}.values())


def into_shards(files: Sequence[Path]) -> list[list[Path]]:
    """Small files in groups, since each task has a cost. The groups depend on the files alone."""
    sizes = [file.stat().st_size for file in files]
    enough = min(_WORTH_PROCESSES_BYTES, sum(sizes) // _MIN_SHARDS)
    shards: list[list[Path]] = []
    filled = enough
    for file, size in zip(files, sizes, strict=True):
        if filled >= enough:
            shards.append([])
            filled = 0
        shards[-1].append(file)
        filled += size
    return shards


@contextmanager
def start_workers(
    files: Sequence[Path], *, jobs: int | None = None, scheduler: str = ""
) -> Iterator[Workers]:
    """Workers for these files: by default one a core, if there is enough to share out."""
    if scheduler:
        with _connect(scheduler) as client:
            yield Workers(client=client)
        return
    if jobs is None and sum(file.stat().st_size for file in files) >= _WORTH_PROCESSES_BYTES:
        from joblib import cpu_count

        jobs = cpu_count()
    yield Workers(min(jobs or 1, len(files)))


def _is_data(file: Path, folder: Path) -> bool:
    """Spark, editors and Excel leave their own files under names that begin so."""
    is_hidden = any(part.startswith((".", "_", "~$")) for part in file.relative_to(folder).parts)
    is_about = file.suffix == ".md" or file.name.upper().startswith(("README", "LICEN"))
    return file.is_file() and not is_hidden and not is_about


def _connect(scheduler: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise HatecheckError("--scheduler needs Dask: pip install distributed") from error
    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise HatecheckError(
            f"Cannot reach a Dask scheduler at {scheduler}. Give its address as tcp://HOST:PORT."
        ) from error
    if not client.nthreads():  # type: ignore[no-untyped-call]
        announce(f"Waiting for a worker to join {scheduler}")
    return client
