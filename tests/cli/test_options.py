"""The commands are spelt alike, and every command in their help and in the docs exists."""

import re
import shlex
from collections import defaultdict
from importlib.metadata import version
from pathlib import Path

import pytest

from hatecheck_yl.cli.main import main, make_parser
from hatecheck_yl.finetune.recipes import RECIPES

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("examples/*/README.md")]
COMMANDS = make_parser()._subparsers._group_actions[0].choices


def commands_in(text):
    lines = re.findall(r"^ *hatecheck-yl (.*)", text.replace("\\\n", " "), re.MULTILINE)
    return [shlex.split(line, comments=True) for line in lines]


@pytest.mark.parametrize("name", COMMANDS)
def test_each_commands_help_has_a_working_example(name):
    examples = commands_in(COMMANDS[name].description)
    assert name in [example[0] for example in examples]
    for example in examples:
        make_parser().parse_args(example)


def test_each_command_in_the_docs_parses():
    commands = [command for page in PAGES for command in commands_in(page.read_text())]
    assert len(commands) > 30
    for command in commands:
        make_parser().parse_args(command)


def test_each_link_in_the_docs_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings}

    broken = []
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {file}#{anchor}")
    assert not broken


def test_an_option_takes_the_same_kind_of_value_in_every_command():
    kinds = defaultdict(set)
    for command in COMMANDS.values():
        for action in command._actions:
            for option in action.option_strings:
                kinds[option].add((action.type, action.nargs == 0))
    assert not {option for option, found in kinds.items() if len(found) > 1}


def test_an_option_spelt_as_for_pytest_gets_the_right_spelling(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["cases", "--hatecheck-lexicon=own.csv"])
    assert "Did you mean --lexicon?" in capsys.readouterr().err


def test_the_version(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])
    assert capsys.readouterr().out == f"hatecheck-yl {version('hatecheck-yl')}\n"


def test_finetunes_help_gives_the_recipes_defaults():
    robust, shown = RECIPES["robust"], " ".join(COMMANDS["finetune"].format_help().split())
    for default in (robust.sentences_per_term, robust.real_messages):
        assert f"(default: {default})" in shown
