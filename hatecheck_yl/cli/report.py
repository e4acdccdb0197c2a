"""Write the HTML bias report from results files, with no model.

The models of several files stand side by side. Example:

  pytest --model=toxic-bert --hatecheck-json=results.json
  hatecheck-yl report results.json --output report.html
"""

import argparse
from pathlib import Path

NAME = "report"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("results", nargs="+", type=Path, help="one or more results files")
    parser.add_argument(
        "--output",
        type=Path,
        default=Path("report.html"),
        metavar="FILE",
        help="default: report.html",
    )
    parser.add_argument(
        "--show-messages",
        action="store_true",
        help="put the text of your own messages into the report",
    )


def run(options: argparse.Namespace) -> int:
    from hatecheck_yl.files import check_outputs, write_atomically
    from hatecheck_yl.report.html.page import html_report
    from hatecheck_yl.report.html.sources import load_sources
    from hatecheck_yl.report.outputs import claimed_outputs

    check_outputs([options.output], options.results)
    with claimed_outputs({"html": options.output}):
        sources = load_sources(options.results, show_messages=options.show_messages)
        write_atomically(options.output, html_report(sources))
    print(f"Wrote {options.output}")
    return 0
