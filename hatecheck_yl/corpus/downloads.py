"""Public data: found in HATECHECK_DATA_DIR, or downloaded there on first use."""

import hashlib
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from urllib.parse import quote

import platformdirs

from hatecheck_yl.errors import HatecheckError
from hatecheck_yl.files import bundled, read_bytes, user_path
from hatecheck_yl.progress import announce
from hatecheck_yl.schema import from_table, read_toml

HOST = "https://raw.githubusercontent.com"
# The files that belong to no suite.
CORPORA = {
    "davidson": "davidson/labeled_data.csv",
    "edos": "edos/edos_labelled_aggregated.csv",
    "surge": "surge_profanity/profanity_en.csv",
}


@dataclass(frozen=True)
class Source:
    repo: str
    commit: str
    path: str
    sha256: str


@cache
def sources() -> dict[str, Source]:
    tables = read_toml(bundled("corpus") / "downloads.toml")
    return {name: from_table(Source, table, name) for name, table in tables.items()}


def data_folder() -> Path:
    folder = os.environ.get("HATECHECK_DATA_DIR") or platformdirs.user_data_dir("hatecheck_yl")
    return user_path(folder).absolute()


def public_file(name: str) -> Path:
    """The path of a file of `sources`, whose content has been checked against its hash."""
    source, path = sources()[name], data_folder() / name
    if not path.exists():
        _download(source, path)
    elif hashlib.sha256(read_bytes(path)).hexdigest() != source.sha256:
        raise HatecheckError(f"{path} is not the published file. Delete it to download it again.")
    return path


def _download(source: Source, path: Path) -> None:
    import pooch  # type: ignore[import-untyped]

    url = f"{HOST}/{source.repo}/{source.commit}/{quote(source.path)}"
    announce(f"Downloading {path.name} from {source.repo}")
    pooch.get_logger().setLevel("WARNING")
    try:
        pooch.retrieve(url, f"sha256:{source.sha256}", path.name, path.parent)
    except ValueError as error:
        raise HatecheckError(f"The download of {url} does not have the pinned hash.") from error
    except OSError as error:
        cause = error.strerror if error.filename else type(error).__name__
        raise HatecheckError(
            f"Cannot download {url} to {path.parent}: {cause}. Run `hatecheck-yl fetch` on a "
            "machine with a network, copy its folder here, and point HATECHECK_DATA_DIR at it."
        ) from error
