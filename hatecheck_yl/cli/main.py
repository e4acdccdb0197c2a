"""The `hatecheck-yl` command.

A command is a module of this package with `NAME`, `add_arguments` and `run`. Its docstring is its
help, and it imports its work only when it runs.
"""

import argparse
import pkgutil
import signal
import sys
from collections.abc import Sequence
from contextlib import redirect_stderr, redirect_stdout
from importlib import import_module
from typing import Any

from hatecheck_yl import cli
from hatecheck_yl.cli.streams import PatientStream
from hatecheck_yl.errors import HatecheckError, closest, system_faults

EXIT_ERROR = 2
EXIT_INTERRUPTED = 130


class _Version(argparse.Action):
    """Looked up only when asked for, since that takes as long as the rest of starting up."""

    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version

        print(f"{parser.prog} {version('hatecheck-yl')}")
        parser.exit()


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="hatecheck-yl",
        description="Companion commands. The tests themselves run as: pytest --model=toxic-bert",
        epilog="Each command's --help has an example.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    modules = (
        import_module(f"{cli.__name__}.{m.name}") for m in pkgutil.iter_modules(cli.__path__)
    )
    for module in (module for module in modules if hasattr(module, "NAME")):
        description = module.__doc__ or ""
        command = commands.add_parser(
            module.NAME,
            help=description.partition("\n")[0],
            description=description,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            # A shortened option in a CI file would break when a later release adds a similar one.
            allow_abbrev=False,
        )
        module.add_arguments(command)
        command.set_defaults(run=module.run, parser=command)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    options, unknown = make_parser().parse_known_args(arguments)
    if unknown:
        word = unknown[0].partition("=")[0]
        known = [name for action in options.parser._actions for name in action.option_strings]
        match = closest(word.replace("hatecheck-", ""), known) if word.startswith("-") else None
        hint = f" Did you mean {match}?" if match else ""
        options.parser.error(f"unrecognized argument {word}.{hint}")
    # A cancelled job saves what Ctrl-C would.
    earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        stdout = PatientStream(sys.stdout)
        with redirect_stdout(stdout), redirect_stderr(PatientStream(sys.stderr)):
            return _run(options, stdout)
    finally:
        signal.signal(signal.SIGTERM, earlier)


def _run(options: argparse.Namespace, stdout: PatientStream) -> int:
    try:
        with system_faults():
            code = int(options.run(options))
        stdout.flush()
        if stdout.failure:
            raise HatecheckError(f"Cannot write to standard output: {stdout.failure.strerror}.")
        return code
    except HatecheckError as error:
        print(f"error: {error}", file=sys.stderr)
        return EXIT_ERROR
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return EXIT_INTERRUPTED
    finally:
        stdout.flush()
