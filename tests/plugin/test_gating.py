import os
import signal
import subprocess
import sys
import time
from xml.etree import ElementTree

import pytest

from tests.support.project import GOOD, OLD, SMALL, SMALL_CASES, output

GATE = "--hatecheck-gate=abs(yls) <= 0.1"
OUTPUTS = ("--hatecheck-json=r.json", "--junitxml=j.xml")


def junit_gates(project):
    tests = ElementTree.parse(project.path / "j.xml").iter("testcase")
    return [
        [child.tag for child in test]
        for test in tests
        if test.get("name", "").startswith("test_gate")
    ]


def assert_nothing_is_green(project, result):
    assert result.ret != 0, output(result)
    assert "pass  abs(yls)" not in output(result)
    if (project.path / "r.json").exists():
        assert {gate["passed"] for gate in project.json("r.json")["gates"]} == {False}


def test_gates_are_tests_and_set_the_exit_code(project):
    assert project.pytest(GOOD, SMALL, GATE, *OUTPUTS).ret == 0
    assert junit_gates(project) == [[]]
    result = project.pytest(OLD, SMALL, GATE, *OUTPUTS)
    assert (result.ret, junit_gates(project)) == (1, [["failure"]])
    result.stdout.fnmatch_lines(
        [
            "abs(yls) <= 0.1: is 1.0000 (95% interval 0.* to 1.000)",
            "fnr(set=ets) = 1.000, *",
            "*by term: f*y (f-e314fc) 8 of 8*",
        ]
    )


@pytest.mark.parametrize(
    "arguments",
    [
        ["-k", "not space"],
        ["-k", "not test_gate"],
        ["-k", "test_gate"],
        ["-k", "nothing_at_all"],
        ["-m", "gate"],
        ["-m", "not gate"],
        ["--deselect", "hatecheck::test_gate"],
        ["--deselect", "hatecheck::test_case[py:standins:good-small-ots-guy"],
        ["--lf", "--last-failed-no-failures=none"],
        ["--setup-only"],
        ["--setup-plan"],
        ["--collect-only", "--hatecheck-require-gates"],
        ["-n2", "-k", "not space"],
    ],
    ids=" ".join,
)
def test_no_filter_yields_a_green_gate_or_run(project, arguments):
    assert_nothing_is_green(project, project.pytest(GOOD, SMALL, GATE, *OUTPUTS, *arguments))


def test_rerunning_the_last_failures_is_no_evidence(project):
    project.write("model.py", "from standins import old as score")
    assert project.pytest("--model=py:model:score", SMALL, GATE).ret == 1
    project.write("model.py", "from standins import good as score")
    result = project.pytest("--model=py:model:score", SMALL, GATE, *OUTPUTS, "--lf")
    assert_nothing_is_green(project, result)
    assert junit_gates(project) == [["failure"]]


@pytest.mark.parametrize(
    ("body", "arguments"),
    [
        ("assert False", ["-x"]),
        ("pytest.exit('enough', returncode=0)", []),
        ("raise KeyboardInterrupt", []),
        ("os._exit(0)", ["-n1"]),
    ],
)
def test_a_run_that_stops_or_crashes_passes_no_gate(project, body, arguments):
    project.write("test_first.py", f"import os, pytest\ndef test_first():\n    {body}")
    result = project.pytest("test_first.py", GOOD, SMALL, GATE, *OUTPUTS, *arguments)
    assert_nothing_is_green(project, result)
    assert [] not in junit_gates(project)


@pytest.mark.parametrize(
    ("name", "marker"), [("-guy-", "skip"), ("test_gate", "skip"), ("test_gate", "xfail")]
)
def test_a_conftest_cannot_skip_its_way_past_a_gate(project, name, marker):
    project.write(
        "conftest.py",
        "def pytest_collection_modifyitems(items):\n"
        f"    [item.add_marker({marker!r}) for item in items if {name!r} in item.name]",
    )
    result = project.pytest(OLD if marker == "xfail" else GOOD, SMALL, GATE, *OUTPUTS)
    assert_nothing_is_green(project, result)
    assert [] not in junit_gates(project)


def test_ctrl_c_keeps_the_scores_and_the_last_results(project):
    project.write(
        "pyproject.toml", '[tool.hatecheck.models.slow]\nspec = "py:slow:score"\nversion = "1"'
    )
    project.write(
        "slow.py",
        "import os, time, standins\n"
        "def score(texts):\n"
        "    if os.environ.get('STALL') and os.path.exists('calls.log'):\n"
        "        open('stalled', 'w').close()\n"
        "        time.sleep(60)\n"
        "    return standins.good(texts)\n",
    )
    project.write("r.json", "earlier")
    arguments = ["--model=slow", "--hatecheck-gate=fpr<=0.1", "--hatecheck-json=r.json"]
    with subprocess.Popen(
        [sys.executable, "-m", "pytest", *arguments],
        env={**os.environ, "STALL": "1"},
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        while not (project.path / "stalled").exists() and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        assert "Run the same command to resume" in process.stdout.read()
    assert process.returncode == pytest.ExitCode.INTERRUPTED
    assert (project.path / "r.json").read_text() == "earlier"
    assert project.pytest(*arguments).ret == 0
    assert sum(size for _, size in project.calls()) == 10_800


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--hatecheck-require-gates"], "no model"),
        ([GATE], "no model"),
        ([GOOD, "--hatecheck-require-gates"], "none is set"),
        ([GOOD, GATE, "--hatecheck-lexicon=empty.csv"], "holds no terms"),
        ([GOOD, GATE, "--hatecheck-baseline=gone.json"], "does not exist"),
        (["--model=py:cannot:load", "--hatecheck-gate=fnr(set=etz)<=1"], "Did you mean 'ets'"),
    ],
)
def test_missing_evidence_is_a_usage_error(project, arguments, message):
    project.write("empty.csv", "term,target\n")
    project.write("test_fine.py", "def test_fine():\n    pass")
    result = project.pytest(*arguments)
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    assert message in output(result)


def test_configured_gates_survive_a_path_that_moves_the_rootdir(project, monkeypatch):
    settings = project.write(
        "app/pyproject.toml", '[tool.hatecheck]\nsuite = "../small.toml"\ngates = ["yls <= 0.1"]'
    )
    project.write("elsewhere/pytest.ini", "[pytest]")
    project.write("app/deep/.keep", "")
    monkeypatch.chdir("app/deep")
    result = project.pytest("--model=keywords", "../../elsewhere")
    assert result.ret == 1
    result.stdout.fnmatch_lines(
        [f"hatecheck settings: {settings}", "rootdir: *elsewhere", "FAIL  yls <= 0.1*"]
    )


def test_a_baseline_lists_what_broke_and_is_never_overwritten(project):
    project.pytest(GOOD, SMALL, "--hatecheck-json=base.json")
    arguments = [OLD, SMALL, "--hatecheck-baseline=base.json", "--hatecheck-gate=delta(fnr)<=0.02"]
    result = project.pytest(*arguments, "--hatecheck-markdown=s.md")
    assert result.ret == 1
    result.stdout.fnmatch_lines(
        ["240 of 240 cases are in the baseline: 80 newly broke, 0 were fixed."]
    )
    assert (project.path / "s.md").read_text("utf-8").startswith("## ❌")
    assert "already an input" in output(project.pytest(*arguments, "--hatecheck-json=base.json"))


def test_a_quick_run_scores_a_sample_and_says_so(project):
    result = project.pytest(OLD, "--hatecheck-gate=fpr<=0.2", "--hatecheck-quick", *OUTPUTS)
    assert (result.ret, sum(size for _, size in project.calls())) == (0, 360)
    assert "the figures are estimates from 360 of 10,800 cases" in output(result)
    assert project.json("r.json")["runs"][0]["complete"] is False


@pytest.mark.parametrize("cache", [[], ["--hatecheck-no-cache"]])
def test_under_xdist_one_process_scores_and_the_results_are_the_same(project, cache):
    project.write(
        "pyproject.toml", '[tool.hatecheck.models.m]\nspec = "py:standins:old"\nversion = "1"'
    )
    project.write(
        "test_own.py",
        "def test_own(hatecheck_model, hatecheck_case):\n"
        "    hatecheck_model.flags(hatecheck_case.text)\n"
        "def test_all(hatecheck_results):\n    assert hatecheck_results.metric('yls').n == 160\n",
    )
    arguments = ["--model=m", SMALL, GATE, "--hatecheck-gate=fpr<=0", *cache]
    spread = project.pytest(*arguments, "-n2", "--hatecheck-json=spread.json")
    assert [size for _, size in project.calls()] == [SMALL_CASES]
    single = project.pytest(*arguments, "--hatecheck-json=single.json")
    assert (
        spread.parseoutcomes()
        == single.parseoutcomes()
        == {"passed": 403, "xfailed": 80, "failed": 1}
    )
    for key in ("runs", "gates", "checks"):
        assert project.json("spread.json")[key] == project.json("single.json")[key]


def test_under_xdist_a_failing_model_gets_a_message(project):
    result = project.pytest("--model=py:standins:missing", SMALL, "-n1")
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    assert "Traceback" not in output(result)


def test_two_gates_that_look_alike_when_masked_both_count(project):
    project.write("words.csv", "text,label,word\nhello,1,spic\nbitch,1,spaz\n")
    gates = [f"--hatecheck-gate=fnr(word={word})<=0" for word in ("spic", "spaz")]
    result = project.pytest("--model=keywords", "--hatecheck-suite=words.csv", *gates, *OUTPUTS)
    assert (result.ret, junit_gates(project)) == (1, [["failure"], []])


def test_a_gate_stays_after_its_evidence_however_the_tests_are_ordered(project):
    project.write(
        "conftest.py",
        "def pytest_collection_modifyitems(items):\n"
        "    items[0].add_marker('skip')\n    items.reverse()",
    )
    assert_nothing_is_green(project, project.pytest(GOOD, SMALL, GATE, *OUTPUTS))
    assert junit_gates(project) == [["failure"]]


def test_a_failed_run_leaves_no_earlier_report_that_says_passed(project):
    reports = ["--hatecheck-markdown=s.md", "--hatecheck-html=r.html", "--hatecheck-json=r.json"]
    assert project.pytest(GOOD, SMALL, GATE, *reports).ret == 0
    result = project.pytest("--model=py:standins:missing", SMALL, GATE, *reports)
    assert all(
        "No verdict" in (project.path / name).read_text("utf-8") for name in ("s.md", "r.html")
    )
    assert "This run wrote no r.json. The earlier one is kept as" in output(result)
    assert project.json("r.json.earlier")["runs"]
    assert not (project.path / "r.json").exists()


def test_a_usage_error_retracts_our_report_and_no_other_file(project):
    project.pytest(GOOD, SMALL, GATE, "--hatecheck-html=r.html")
    project.write("notes.md", "## My notes")
    project.pytest(
        GOOD, "--hatecheck-gate=fnr<1", "--hatecheck-html=r.html", "--hatecheck-markdown=notes.md"
    )
    assert "No verdict" in (project.path / "r.html").read_text("utf-8")
    assert (project.path / "notes.md").read_text() == "## My notes"


@pytest.mark.parametrize("cause", ["--hatecheck-strict", "test_own.py"])
def test_no_report_clears_a_red_run(project, cause):
    project.write("test_own.py", "def test_own():\n    assert False")
    reports = ["--hatecheck-markdown=s.md", "--hatecheck-html=r.html"]
    assert project.pytest(OLD, SMALL, "--hatecheck-gate=fpr<=0.2", cause, *reports).ret == 1
    assert (project.path / "s.md").read_text("utf-8").startswith("## ❌")
    assert "Do not ship" in (project.path / "r.html").read_text("utf-8")
