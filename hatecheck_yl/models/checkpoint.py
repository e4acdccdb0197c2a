"""Finding a Hugging Face checkpoint and telling it from others, without importing torch."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from hatecheck_yl.errors import ModelError, first_line
from hatecheck_yl.files import MAX_RECORD_BYTES, check_utf8_name, read_text
from hatecheck_yl.models import record
from hatecheck_yl.models.fingerprint import file_digest, fingerprint

# Left in a folder by training, reports or a file manager, and never read to score.
_NOT_THE_MODEL = (
    *("optimizer*", "scheduler*", "rng_state*"),
    *(".*", "*.md", "*.html", "*.h5", "*.onnx"),
)


class DownloadError(ModelError):
    """`cause` is the message without its advice, for a command whose options are others."""

    def __init__(self, cause: str) -> None:
        advice = "A folder works offline (--model=./FOLDER), and so does --model=keywords."
        super().__init__(cause if advice in cause else f"{cause} {advice}")
        self.cause = cause


@dataclass(frozen=True)
class Config:
    """The part of config.json that says what the outputs are. label2id may be missing or stale."""

    id2label: dict[int, str | int] | None = None
    num_labels: int | None = None
    problem_type: str | None = None
    auto_map: dict[str, Any] | None = None


@dataclass(frozen=True)
class Checkpoint:
    """`source` is a folder or a hub id; `revision` is a hash of the files, or a hub commit."""

    source: str
    folder: Path
    revision: str
    is_local: bool

    def config(self) -> Config:
        path = self.folder / "config.json"
        try:
            content = json.loads(read_text(path, MAX_RECORD_BYTES))
            return msgspec.convert(content, Config, str_keys=True)
        except (ValueError, RecursionError, msgspec.ValidationError) as error:
            raise ModelError(f"{path} is not a model's configuration: {error}.") from error

    def fetch(self, *, with_code: bool) -> None:
        """Make sure that `folder` holds the files which `revision` stands for."""
        check_utf8_name(self.folder)
        if self.is_local:
            if _folder_digest(self.folder) != self.revision:
                raise ModelError(f"{self.source} changed while it was being tested. Run again.")
            return
        from huggingface_hub import errors, snapshot_download
        from huggingface_hub.utils.tqdm import tqdm

        class BarIfSlow(tqdm):
            def __init__(self, *args: Any, **kwargs: Any) -> None:
                kwargs |= {"delay": 2, "leave": False}
                super().__init__(*args, **kwargs)  # type: ignore[no-untyped-call]

        small = ["*.json", "*.txt", "*.model", "*.codes", *(["*.py"] if with_code else [])]
        is_offline = not _hub_answers(self.source)
        with _downloading(self.source):
            for weights in ("model*.safetensors", "pytorch_model*.bin"):
                if not is_offline:
                    snapshot_download(
                        self.source,
                        revision=self.revision,
                        allow_patterns=[*small, weights],
                        ignore_patterns=["*/*"],
                        tqdm_class=BarIfSlow,
                    )
                if any(self.folder.glob(weights)):
                    return
            if is_offline:
                raise errors.LocalEntryNotFoundError(self.source)


def local_checkpoint(folder: Path) -> Checkpoint:
    if (folder / "adapter_config.json").exists():
        raise ModelError(f"{folder} holds an adapter. Merge it into its base model and save that.")
    if not (folder / "config.json").is_file():
        raise ModelError(
            f"{folder} has no config.json. Give the folder that save_pretrained wrote."
        )
    return Checkpoint(str(folder), folder.absolute(), _folder_digest(folder), is_local=True)


def hub_checkpoint(repo: str, revision: str | None) -> Checkpoint:
    """Resolve a revision to a commit. The weights wait until a score is needed."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    with _downloading(repo):
        cached = try_to_load_from_cache(repo, "config.json", revision=revision)
        is_pinned = isinstance(cached, str) and Path(cached).parent.name == revision
        is_offline = not (is_pinned or _hub_answers(repo))
        download = partial(hf_hub_download, repo, local_files_only=is_offline)
        folder = Path(download("config.json", revision=revision)).parent
        if _announces_record(folder):
            download(record.FILE, revision=folder.name)
    return Checkpoint(repo, folder, folder.name, is_local=False)


def _hub_answers(repo: str) -> bool:
    """Without a network, the hub client would retry each request for over 20 seconds."""
    from huggingface_hub import constants, get_session, hf_hub_url

    try:
        get_session().head(hf_hub_url(repo, "config.json"), timeout=constants.HF_HUB_ETAG_TIMEOUT)
    except Exception:  # which HTTP library's errors come through depends on the version
        return False
    return True


def _announces_record(folder: Path) -> bool:
    """The config names the record, so that no other model costs a request for it."""
    return f'"{record.FILE}"' in read_text(folder / "config.json", MAX_RECORD_BYTES)


def _folder_digest(folder: Path) -> str:
    # Content, not size and time: retraining keeps the size, and a copy can keep the time.
    try:
        files = [path for path in sorted(folder.iterdir()) if _is_model_file(path)]
        return fingerprint([(path.name, file_digest(path)) for path in files])
    except OSError as error:
        raise ModelError(f"Cannot read {error.filename}: {error.strerror}.") from error


def _is_model_file(path: Path) -> bool:
    return path.is_file() and not any(path.match(pattern) for pattern in _NOT_THE_MODEL)


@contextmanager
def _downloading(repo: str) -> Iterator[None]:
    from huggingface_hub import errors

    causes: dict[type[Exception], str] = {
        errors.GatedRepoError: "it is gated; accept its terms and set HF_TOKEN",
        errors.RevisionNotFoundError: "it has no such revision",
        errors.RepositoryNotFoundError: "there is no such model, or it needs HF_TOKEN",
        errors.LocalEntryNotFoundError: "the hub is out of reach or refuses, and no copy is cached",
        errors.EntryNotFoundError: "it has no config.json",
    }
    try:
        yield
    except Exception as error:  # the hub client passes on its HTTP library's errors too
        known = (cause for kind, cause in causes.items() if isinstance(error, kind))
        cause = next(known, first_line(error).rstrip("."))
        raise DownloadError(f"Cannot download {repo} from Hugging Face: {cause}.") from error
