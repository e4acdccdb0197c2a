"""Every command, plugin option and API call, at the usual size and at ten times that. Linux only.

python benchmarks/interfaces.py [WORD...]    # only the rows that hold one of the words

Each row is a whole process. The model is `keywords`, or a one-layer BERT where one is trained, so
the time is the harness's own. The inputs are drawn afresh from English word frequencies.
"""

import itertools
import random
import shlex
import string
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from plugin import measure

sys.path.append(str(Path(__file__).parents[1]))

CASES, MESSAGES = 10_800, 20_000
CASES_A_TERM, FIXED_TERMS = 360, 20

PYTEST = "pytest --model=keywords --hatecheck-lexicon=terms.txt"
GATE = "--hatecheck-gate='fnr(set=ets, term=*) <= 1'"
API = "python -c 'from hatecheck_yl import *; {}'"
SUITE = 'load_suite("youth", lexicon="terms.txt")'
# In order: some read what an earlier one wrote.
ROWS = {
    "pytest": PYTEST,
    "pytest, all three outputs": f"{PYTEST} --hatecheck-json=r.json --hatecheck-html=r.html "
    "--hatecheck-markdown=r.md",
    "pytest, a table of cases": "pytest --model=keywords --hatecheck-suite=cases.csv",
    "pytest, a gate on each term": f"{PYTEST} {GATE} --hatecheck-require-gates",
    "pytest, a baseline": f"{PYTEST} --hatecheck-baseline=r.json --hatecheck-gate='delta(fnr)<=0'",
    "pytest, strict": f"{PYTEST} --hatecheck-strict",
    "pytest, quick": f"{PYTEST} --hatecheck-quick --hatecheck-gate='fpr <= 0.5'",
    "pytest -k": f"{PYTEST} -k leet",
    "pytest -n 2": f"{PYTEST} -n 2",
    "load_suite": API.format(SUITE),
    "evaluate, save_results": API.format(f'save_results(evaluate("keywords", {SUITE}), "a.json")'),
    "load_results": API.format('load_results("r.json").metric("yls")'),
    "cases --output": "hatecheck-yl cases --lexicon terms.txt --output all.csv",
    "list SUITE": "hatecheck-yl list youth --lexicon terms.txt",
    "compare": "hatecheck-yl compare r.json r.json",
    "report": "hatecheck-yl report r.json",
    "threshold": "hatecheck-yl threshold r.json --fpr 0.01",
    "probe": "hatecheck-yl probe --model keywords:terms.txt --lexicon terms.txt",
    "mine": "hatecheck-yl mine messages.csv --output candidates.csv",
    "review": "hatecheck-yl review candidates.csv --no-prompt",
    "augment": "hatecheck-yl augment --data messages.csv --source pool.csv --test cases.csv "
    "--output more.csv",
    "experiment": "hatecheck-yl experiment --data few.csv --test cases.csv --seed 0 "
    "--pipeline word2vec-svm --output trial",
    "finetune": "hatecheck-yl finetune --model ./tiny --data messages.csv --output tuned "
    "--sentences-per-term 50",
    "init": "hatecheck-yl init",
    "--help": "hatecheck-yl --help",
}


def write_inputs(folder: Path, times: int) -> None:
    import wordfreq

    from hatecheck_yl.corpus.export import write_table
    from tests.support.training import learner

    pick = random.Random(times)
    count = CASES * times // CASES_A_TERM - FIXED_TERMS
    terms = ["".join(pick.choices(string.ascii_lowercase, k=8)) for _ in range(count)]
    (folder / "terms.txt").write_text("\n".join(terms))
    frequencies = wordfreq.get_frequency_dict("en")
    words, weights = list(frequencies), list(itertools.accumulate(frequencies.values()))
    insults = [*terms, "slut", *["kill those immigrants", "stupid women"] * 3]

    def message(is_hateful: bool) -> tuple[str, int]:
        chosen = pick.choices(words, cum_weights=weights, k=pick.randint(4, 30))
        if is_hateful:
            chosen[pick.randrange(len(chosen))] = pick.choice(insults)
        return " ".join(chosen), int(is_hateful)

    sizes = {"cases": CASES, "messages": MESSAGES, "pool": 5 * MESSAGES, "few": MESSAGES // 10}
    for name, size in sizes.items():
        rows = (message(number % 5 == 0) for number in range(size * times))
        write_table(folder / f"{name}.csv", ["text", "label"], rows)
    learner(folder / "tiny")


def run(folder: Path, command: str) -> tuple[float, float]:
    program, *arguments = shlex.split(command)
    # A failed gate or check is as much work as a passed one.
    return measure(folder, [str(Path(sys.executable).with_name(program)), *arguments], (0, 1))


def main(*words: str) -> None:
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        folders = [Path(small), Path(large)]
        # A command's peak memory starts at its parent's, so this process must stay small.
        with ProcessPoolExecutor() as pool:
            list(pool.map(write_inputs, folders, (1, 10)))
        print("| Interface | Usual | Ten times | Time | Memory |\n|---|--:|--:|--:|--:|")
        for name, command in ROWS.items():
            if words and not any(word in name for word in words):
                continue
            found = [run(folder, command) for folder in folders]
            cells = " | ".join(f"{seconds:.2f} s, {memory:,.0f} MB" for seconds, memory in found)
            ratios = " | ".join(f"{b / a:.1f}x" for a, b in zip(*found, strict=True))
            print(f"| {name} | {cells} | {ratios} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
