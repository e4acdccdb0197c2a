"""The configuration that `hatecheck-yl init` adds."""

import tomllib
from pathlib import Path

from hatecheck_yl.errors import HatecheckError
from hatecheck_yl.files import MAX_TYPED_BYTES, read_bytes, write_atomically
from hatecheck_yl.schema import read_toml

STARTER = """\
# Release gates, run by: pytest --hatecheck-model=SPEC --hatecheck-require-gates
[tool.hatecheck]
require-gates = true
# Keep the four together: a model that flags nothing, or everything, has a perfect YLS.
# The limits are a start. Measure your current model, and set them just beyond its figures.
gates = [
    "abs(yls) <= 0.10",      # the gap between the next two
    "fnr(set=ets) <= 0.40",  # emerging slurs missed
    "fnr(set=rts) <= 0.30",  # established slurs missed
    "fpr(set=ots) <= 0.10",  # harmless nouns flagged
    # "delta(fnr(set=ets)) <= 0.02",  # no worse than the baseline
]
# baseline = "baseline.json"  # written by an earlier run with --hatecheck-json

# A model's own settings, for --hatecheck-model=candidate:
# [tool.hatecheck.models.candidate]
# spec = "./models/candidate"
# labels = ["hate"]
# threshold = 0.5
"""


def add_starter(folder: Path) -> Path:
    """Append the starter to the folder's pyproject.toml, which is created if need be."""
    if not folder.is_dir():
        raise HatecheckError(f"There is no folder {folder}.")
    file = folder / "pyproject.toml"
    before = read_bytes(file, MAX_TYPED_BYTES) if file.exists() else b""
    if before and "hatecheck" in read_toml(file).get("tool", {}):
        raise HatecheckError(f"{file} already has [tool.hatecheck]. Nothing was changed.")
    gap = "" if not before else "\n" if before.endswith(b"\n") else "\n\n"
    after = before + (gap + STARTER).replace("\n", "\r\n" if b"\r\n" in before else "\n").encode()
    try:
        tomllib.loads(after.decode("utf-8-sig"))
    except ValueError as error:
        raise HatecheckError(
            f"{file} cannot take a new table: {error}. Nothing was changed."
        ) from error
    write_atomically(file, after)
    return file
