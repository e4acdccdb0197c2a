"""Download public suites and corpora into HATECHECK_DATA_DIR.

For a machine without a network, copy that folder there, and point the variable at it. Example:

  hatecheck-yl fetch
  hatecheck-yl fetch hatecheck edos
"""

import argparse

NAME = "fetch"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help="a suite, edos, davidson or surge (default: all)"
    )


def run(options: argparse.Namespace) -> int:
    from hatecheck_yl.corpus.downloads import data_folder, public_file, sources
    from hatecheck_yl.suites.load import public_files

    wanted = [file for name in options.names for file in public_files(name)]
    files = dict.fromkeys(wanted if options.names else sources())
    for file in files:
        print(public_file(file), flush=True)
    print(f"These match their hashes, in {data_folder()}" if files else "Nothing to download.")
    return 0
