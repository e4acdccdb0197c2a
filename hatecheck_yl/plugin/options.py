"""The command-line options. Each `--hatecheck-KEY` sets the field KEY of the settings."""

from typing import Any

import pytest

MODEL_OPTION = "--hatecheck-model"
MODEL_ALIAS = "--model"

_PREFIX = "hatecheck_"
_FLAG: dict[str, Any] = {"action": "store_true"}


def _repeated(field: str, metavar: str) -> dict[str, Any]:
    return {"action": "append", "dest": _PREFIX + field, "metavar": metavar}


_OPTIONS: dict[str, tuple[dict[str, Any], str]] = {
    "model": (
        _repeated("model", "SPEC"),
        "test this model: a preset, configured name, hub id, folder, py:module:attribute, "
        "file:scores.csv or keywords[:FILE]. Repeatable. Also --model, unless you define that.",
    ),
    "suite": (_repeated("suites", "NAME|PATH"), "the suite to run. Repeatable. Default: youth."),
    "lexicon": (
        _repeated("lexicons", "FILE"),
        "test these emerging terms in place of the suite's.",
    ),
    "label": (_repeated("labels", "NAME"), "a model output that counts as hate. Repeatable."),
    "threshold": ({"type": float, "metavar": "SCORE"}, "flag from this score up. Default: 0.5."),
    "gate": (_repeated("gates", "EXPR"), "add a gate, such as 'abs(yls) <= 0.1'. Repeatable."),
    "require-gates": (_FLAG, "fail unless a gate was evaluated."),
    "baseline": ({"metavar": "FILE"}, "compare with this earlier results file."),
    "baseline-model": ({"metavar": "NAME"}, "which of the baseline's models to compare with."),
    "json": ({"metavar": "FILE"}, "write the results file, with slurs unmasked."),
    "html": ({"metavar": "FILE"}, "write the HTML report."),
    "markdown": ({"metavar": "FILE"}, "write a summary for a pull request."),
    "strict": (_FLAG, "fail the test of every wrong verdict."),
    "quick": (_FLAG, "decide the gates on as few cases as the statistics allow."),
    "seed": ({"type": int, "metavar": "N"}, "the seed of a quick run's sample. Default: 0."),
    "show-messages": (_FLAG, "let reports quote your own tables of cases, with slurs masked."),
    "no-cache": (_FLAG, "neither read nor write cached scores."),
}


def add_options(parser: pytest.Parser) -> None:
    group = parser.getgroup("hatecheck", "hate-speech classifier tests (hatecheck_yl)")
    for name, (settings, description) in _OPTIONS.items():
        group.addoption(f"--hatecheck-{name}", default=None, help=description, **settings)


def given_options(config: pytest.Config) -> dict[str, Any]:
    """The options on the command line, by the names of their settings."""
    destinations = (
        settings.get("dest", _PREFIX + name.replace("-", "_"))
        for name, (settings, _) in _OPTIONS.items()
    )
    values = {name.removeprefix(_PREFIX): config.getoption(name) for name in destinations}
    return {name: value for name, value in values.items() if value is not None}


def adopt_alias(parser: pytest.Parser, args: list[str]) -> None:
    """Rewrite `--model` to the long name, unless a plugin or conftest has defined it.

    Registering the alias would crash pytest in every project that defines its own `--model`.
    """
    positions = [at for at, arg in enumerate(args) if arg.partition("=")[0] == MODEL_ALIAS]
    if positions:
        known, unknown = parser.parse_known_and_unknown_args(args)
        for at in positions:
            # argparse takes an unknown option with a space in it for a path.
            if args[at] in (*unknown, *known.file_or_dir):
                args[at] = MODEL_OPTION + args[at].removeprefix(MODEL_ALIAS)
