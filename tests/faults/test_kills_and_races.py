"""A run that is killed, and two runs at once."""

import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from hatecheck_yl import evaluate, load_results, load_suite, save_results
from hatecheck_yl.cli.main import main
from hatecheck_yl.mining.decisions import Decision, Decisions
from hatecheck_yl.report.outputs import claimed_outputs, write_outputs
from tests.support.faults import COMMAND, PYTEST, finish, run, start, wait_for
from tests.support.project import GOOD, SMALL

OUTPUTS = ("--hatecheck-json=r.json", "--hatecheck-html=r.html", "--hatecheck-markdown=r.md")
STALLING = """\
import pathlib, time
import standins

calls = 0

def model(texts):
    global calls
    calls += 1
    while calls > {answers} and not pathlib.Path("go").exists():
        pathlib.Path("stalled").touch()
        time.sleep(0.02)
    return {scores}
"""


@pytest.fixture
def stalled(project):
    """Start a command, and return it once the model `slow` waits for the file `go`."""
    processes = []

    def stall(*arguments, answers, scores="standins.good(texts)"):
        project.write("stalling.py", STALLING.format(answers=answers, scores=scores))
        settings = '[tool.hatecheck.models.slow]\nspec = "py:stalling:model"\nversion = "1"\n'
        project.write("pyproject.toml", settings)
        processes.append(process := start(*arguments, "--model=slow"))
        wait_for(project.path / "stalled", process)
        return process

    yield stall
    for process in processes:
        process.kill()


def earlier_outputs():
    paths = {"json": Path("r.json"), "html": Path("r.html"), "markdown": Path("r.md")}
    write_outputs(evaluate("keywords", "small.toml"), paths)
    return paths["json"].read_bytes()


def test_a_kill_leaves_no_earlier_verdict_and_loses_neither_results_nor_scores(project, stalled):
    earlier = earlier_outputs()
    project.write("more.toml", 'extends = "small.toml"\nvariations = ["plain", "space", "dots"]')
    process = stalled(*PYTEST, "--hatecheck-suite=more.toml", *OUTPUTS, answers=1)
    process.kill()
    finish(process)
    assert not Path("r.json").exists()
    assert all("No verdict" in Path(name).read_text("utf-8") for name in ("r.html", "r.md"))

    project.write("go", "")
    assert run(*PYTEST, "--model=slow", "--hatecheck-suite=more.toml", *OUTPUTS)[0] == 0
    texts = load_results("r.json").run().cases["text"]
    assert sum(count for _, count in project.calls()) == texts.nunique()
    assert Path("r.json.earlier").read_bytes() == earlier


def test_a_cancelled_probe_saves_its_finds(project, stalled):
    misses_a_star = "[0.1 if '*' in text else 0.9 for text in texts]"
    process = stalled(*COMMAND, "probe", "--suite=small.toml", answers=2, scores=misses_a_star)
    process.send_signal(signal.SIGTERM)
    assert finish(process)[0] == 130
    assert len(load_suite("evasions.csv")) > 1


def test_a_second_run_with_the_same_output_is_refused_before_it_scores(project, stalled):
    first = stalled(*PYTEST, SMALL, *OUTPUTS, answers=0)
    code, said = run(*PYTEST, GOOD, SMALL, "--hatecheck-json=r.json")
    assert (code, project.calls()) == (4, [])
    assert "Another run is writing" in said
    project.write("go", "")
    assert finish(first)[0] == 0
    assert load_results("r.json").run().model.name == "slow"


def test_new_results_replace_the_earlier_ones_and_keep_their_permissions(project):
    earlier_outputs()
    path = Path("r.json")
    path.chmod(0o600)
    project.write("r.json.earlier", "someone else's")
    with claimed_outputs({"json": path}):
        save_results(evaluate("keywords", "small.toml", seed=7), path)
    assert (load_results(path).provenance.seed, path.stat().st_mode & 0o777) == (7, 0o600)
    assert [file.read_text() for file in Path().glob("r.json.*")] == ["someone else's"]


def test_a_baseline_that_is_named_as_the_output_stays_where_it_is(project):
    earlier = earlier_outputs()
    code, said = run(*PYTEST, GOOD, SMALL, "--hatecheck-baseline=r.json", "--hatecheck-json=r.json")
    assert (code, Path("r.json").read_bytes()) == (4, earlier)
    assert "already an input" in said


def test_a_failed_comparison_leaves_no_earlier_verdict(project):
    earlier = earlier_outputs()
    assert main(["compare", "gone.json", "lost.json", "--json=r.json", "--html=r.html"]) == 2
    assert "No verdict" in Path("r.html").read_text("utf-8")
    assert [file.read_bytes() for file in Path().glob("r.json*")] == [earlier]
    assert not Path("r.json").exists()


def test_runs_that_share_a_cache_all_get_their_scores(project):
    script = """if True:
        from hatecheck_yl import load_model
        import standins
        texts = [f"text {number}" for number in range(5000)]
        model = load_model(standins.random, name="m", version="1")
        assert model.score(texts) == standins.random(texts)
        print(model.scored)
    """
    runs = [start(sys.executable, "-c", script) for _ in range(3)]
    assert [finish(process)[0] for process in runs] == [0, 0, 0]
    assert run(sys.executable, "-c", script) == (0, "0\n")


def test_reviewers_who_share_a_file_lose_no_decision(tmp_path):
    def review(initial):
        decisions = Decisions(tmp_path / "decisions.json")
        for letter in "bcdfghklmp":
            decisions.save([Decision(f"{initial}no{letter}ar", "slur")])

    with ThreadPoolExecutor() as reviewers:
        list(reviewers.map(review, "bdgk"))
    assert len(Decisions(tmp_path / "decisions.json")) == 40
