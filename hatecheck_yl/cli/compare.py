"""Compare two results files, case by case, with no model.

It judges the configured gates and those given, and exits with 1 if one fails. Example:

  hatecheck-yl compare released.json candidate.json --gate 'delta(fnr(set=ets)) <= 0.02'
"""

import argparse
from pathlib import Path

NAME = "compare"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("baseline", type=Path, help="the earlier results file")
    parser.add_argument("results", type=Path, help="the later results file")
    parser.add_argument("--gate", action="append", default=[], metavar="EXPR", help="repeatable")
    parser.add_argument("--baseline-model", metavar="NAME", help="where the baseline has several")
    parser.add_argument("--json", type=Path, metavar="FILE", help="write the compared results")
    parser.add_argument("--html", type=Path, metavar="FILE", help="write the bias report")
    parser.add_argument("--markdown", type=Path, metavar="FILE", help="write a summary")


def run(options: argparse.Namespace) -> int:
    from hatecheck_yl.analysis.results_file import load_results
    from hatecheck_yl.errors import HatecheckError, listing
    from hatecheck_yl.evaluation import compare, load_baseline
    from hatecheck_yl.files import check_outputs
    from hatecheck_yl.report.outputs import WRITERS, claimed_outputs, write_outputs
    from hatecheck_yl.report.summary import comparison, headline, verdict
    from hatecheck_yl.report.terminal import print_blocks
    from hatecheck_yl.settings import load_project

    outputs = {kind: path for kind in WRITERS if (path := getattr(options, kind))}
    check_outputs(outputs.values(), [options.baseline, options.results])
    given = {"gates": options.gate, "baseline_model": options.baseline_model}
    with claimed_outputs(outputs):
        settings = load_project(Path.cwd(), given).settings
        baseline = load_baseline(options.baseline, settings.baseline_model)
        results = compare(load_results(options.results), baseline, settings.gates)
        if not any(run.baseline and run.baseline.model for run in results.runs):
            raise HatecheckError(f"Name one of {listing(baseline.models)} with --baseline-model.")
        write_outputs(results, outputs)
    blocks = [block for run in results.runs for block in comparison(run)]
    print_blocks([*blocks, *verdict(results), headline(results)])
    return 0 if results.passed else 1
