"""Hashes that tell one model from another."""

import hashlib
import json
from pathlib import Path

# Raise this when a change to the scoring code changes scores, so that caches start afresh.
_SCORING_VERSION = 1


def fingerprint(*settings: object) -> str:
    """The key of a cache of scores or features."""
    return digest(_SCORING_VERSION, *settings)


def digest(*values: object) -> str:
    """A hash that is the same in every release, for splits and for what a model was made from."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
