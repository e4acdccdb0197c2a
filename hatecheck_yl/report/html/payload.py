"""The cases, packed for the page's script. Verdicts are decided here; it only lists them."""

import base64
import gzip
from collections.abc import Mapping, Sequence

import numpy as np

from hatecheck_yl.analysis.slices import tag_codes
from hatecheck_yl.files import to_json
from hatecheck_yl.report.html.baseline import Comparison
from hatecheck_yl.report.html.sheet import Sheet

# The bits of a case's state under one model.
STATES = {"flagged": 1, "wrong": 2, "right": 4, "broken": 8, "fixed": 16, "disputed": 32}

_SCORE_DIGITS = 6
_COMPRESSION = 4


def suite_cases(sheet: Sheet, comparisons: Sequence[Comparison]) -> dict[str, object]:
    flagged = sheet.column("flagged")
    states = (
        STATES["flagged"] * (flagged == 1)
        + STATES["wrong"] * sheet.wrong
        + STATES["right"] * (sheet.scored & ~sheet.wrong)
        + STATES["disputed"] * ((flagged == 1).any(axis=0) & (flagged == 0).any(axis=0))
    )
    for comparison in comparisons:
        states[comparison.model, comparison.broken.rows] += STATES["broken"]
        states[comparison.model, comparison.fixed.rows] += STATES["fixed"]
    compared = {comparison.model for comparison in comparisons}
    scores, before = (np.round(sheet.column(n), _SCORE_DIGITS) for n in ("score", "baseline_score"))
    return {
        "name": sheet.name,
        **{name: sheet.cases[name].tolist() for name in ("id", "text", "masked")},
        "hateful": sheet.hateful.astype(int).tolist(),
        "tags": [
            {"name": tag, "labels": labels, "codes": tag_codes(sheet.cases, tag).tolist()}
            for tag, labels in sheet.labels.items()
        ],
        "models": [
            {
                "name": run.model.name,
                "scores": scores[model].tolist(),
                "states": states[model].tolist(),
                "before": before[model].tolist() if model in compared else None,
            }
            for model, run in enumerate(sheet.runs)
        ],
    }


def packed(suites: Sequence[Mapping[str, object]], reveals: Mapping[str, str]) -> str:
    """Base64 of gzipped JSON: small, safe inside any markup, and no slur shows in the source."""
    content = to_json({"suites": suites, "reveals": reveals, "states": STATES})
    return base64.b64encode(gzip.compress(content, _COMPRESSION, mtime=0)).decode()
