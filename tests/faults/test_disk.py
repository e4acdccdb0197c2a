"""A full disk, a read-only folder and a closed pipe."""

import gzip
import os

import pytest

from hatecheck_yl import HatecheckError, evaluate, load_results, save_results
from hatecheck_yl.files import check_outputs
from hatecheck_yl.report.outputs import WRITERS, claimed_outputs, expected_size, write_outputs
from tests.support.faults import CACHED, COMMAND, PYTEST, bound_by_permissions, run
from tests.support.project import GOOD, SMALL
from tests.support.training import write_corpus


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([GOOD, "--hatecheck-json=r.json"], "Cannot write"),
        (["--model=kept"], "Cannot use the score cache"),
    ],
)
def test_too_little_room_is_found_before_the_model_runs(project, arguments, message):
    project.write("pyproject.toml", CACHED)
    code, said = run(*PYTEST, *arguments, largest_file=100_000)
    assert (code, project.calls()) == (4, [])
    assert message in said


def test_the_room_asked_for_is_about_what_the_outputs_take(youth, tmp_path):
    paths = {kind: tmp_path / kind for kind in WRITERS}
    write_outputs(evaluate("keywords", youth), paths)
    largest = max(path.stat().st_size for path in paths.values())
    assert largest <= expected_size([youth], models=1) <= 1.5 * largest


def test_one_output_that_fails_costs_no_other(project):
    project.write("file", "")
    paths = {"html": project.path / "file/r.html", "json": project.path / "r.json"}
    with pytest.raises(HatecheckError, match=r"Cannot write .*r\.html"):
        write_outputs(evaluate("keywords", "small.toml"), paths)
    assert load_results("r.json").runs


@pytest.mark.parametrize(
    "arguments",
    [
        [*PYTEST, GOOD, SMALL, "--hatecheck-html=shut/r.html"],
        [*COMMAND, "probe", GOOD, "--suite=small.toml", "--output=shut/finds.csv"],
        [*COMMAND, "init", "shut"],
    ],
    ids=["pytest", "probe", "init"],
)
def test_a_read_only_folder_is_found_before_the_model_runs(project, arguments):
    (project.path / "shut").mkdir(0o555)
    code, said = run(*bound_by_permissions(), *arguments)
    assert (code > 1, project.calls()) == (True, [])
    assert "Permission denied" in said


def test_a_read_only_cache_serves_what_it_has_and_is_refused_for_more(project):
    project.write("pyproject.toml", CACHED)
    cache = {"HATECHECK_CACHE_DIR": "cache"}
    run(*PYTEST, "--model=kept", SMALL, "-m", "plain", env=cache)
    paid = project.calls()
    next(project.path.glob("cache/*/*.sqlite")).chmod(0o444)
    again = (*bound_by_permissions(), *PYTEST, "--model=kept", SMALL)
    assert run(*again, "-m", "plain", env=cache)[0] == 0
    code, said = run(*again, env=cache)
    assert (code, project.calls()) == (4, paid)
    assert "HATECHECK_CACHE_DIR" in said


def test_a_file_marked_read_only_is_no_output(tmp_path):
    (tmp_path / "released.json").touch(0o444)
    with pytest.raises(HatecheckError, match="is read-only"):
        check_outputs([tmp_path / "released.json"])


def test_a_full_disk_under_standard_output_is_an_error(project):
    with (project.path / "log").open("wb") as log:
        code, said = run(*COMMAND, "list", stdout=log, largest_file=100)
    assert code == 2
    assert "Cannot write to standard output" in said


def test_a_reader_that_leaves_costs_no_file(project):
    write_corpus(project.path / "messages.csv")
    reader, writer = os.pipe()
    os.close(reader)
    assert run(*COMMAND, "mine", "messages.csv", "--output=found.csv", stdout=writer) == (0, "")
    os.close(writer)
    assert "vermin" in (project.path / "found.csv").read_text("utf-8")


def test_a_name_that_the_system_refuses_gets_a_message(project):
    code, said = run(*COMMAND, "cases", "a" * 300 + ".toml")
    assert code == 2
    assert "too long" in said


@pytest.mark.parametrize(
    "arguments",
    [
        [*PYTEST, GOOD, SMALL, "--hatecheck-json=loop/r.json"],
        [*COMMAND, "cases", "--output=loop/c.csv"],
    ],
    ids=["pytest", "cases"],
)
def test_a_loop_of_links_is_named(project, arguments):
    (project.path / "loop").symlink_to("loop")
    code, said = run(*arguments)
    assert (code > 1, "Traceback" in said, "INTERNALERROR" in said) == (True, False, False)
    assert "Cannot " in said
    assert "loop" in said


def test_a_packed_results_file_is_replaced_and_read_as_a_plain_one(project):
    for _ in range(2):
        assert run(*PYTEST, GOOD, SMALL, "--hatecheck-json=r.json.gz")[0] == 0
    assert gzip.decompress((project.path / "r.json.gz").read_bytes()).startswith(b'{"format":1')
    assert load_results("r.json.gz").passed
    with claimed_outputs({"json": project.path / "r.json.gz"}):
        assert not (project.path / "r.json.gz").exists()


def test_results_too_large_to_read_do_not_replace_earlier_ones(project, monkeypatch):
    project.write("r.json", "earlier")
    monkeypatch.setattr("hatecheck_yl.analysis.results_file.MAX_INPUT_BYTES", 1000)
    with pytest.raises(HatecheckError, match="could not be read again"):
        save_results(evaluate("keywords", "small.toml"), "r.json")
    assert (project.path / "r.json").read_text() == "earlier"
