"""How quickly input past each limit is refused, under a cap on memory. Linux only.

python benchmarks/limits.py [PART OF A ROW'S NAME]
"""

import gzip
import os
import resource
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

MEMORY_CAP = 2 * 2**30
CPU_CAP_SECONDS = 20
COMMAND = Path(sys.executable).with_name("hatecheck-yl")
SUITE = 'templates = ["t.jinja"]\nsets.ets.lexicons = ["emerging"]\n'
OFFICE = "http://schemas.openxmlformats.org"


def text(name, content, *arguments):
    def make():
        Path("s.toml").write_text(SUITE)
        Path(name).write_text(content())
        return arguments or ("cases", name)

    return make


def template(content):
    return text("t.jinja", content, "cases", "s.toml")


def lexicon(content):
    return text("l.csv", content, "cases", "--lexicon", "l.csv")


def results(content):
    return text("r.json", content, "report", "r.json")


def sparse(name, *arguments):
    def make():
        Path("c.csv").write_text("term\nsnorb\n")
        Path("s.toml").write_text(SUITE)
        with Path(name).open("wb") as stream:
            stream.truncate(2**30 - 1 if name != "r.json" else 2**31)
        return arguments

    return make


def packed():
    Path("c.json.gz").write_bytes(gzip.compress(b"[") + gzip.compress(b" " * 2**24) * 1024)
    return "cases", "c.json.gz"


def workbook(*rows):
    def make():
        relation = f"{OFFICE}/officeDocument/2006/relationships"
        with zipfile.ZipFile("c.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
            book.writestr(
                "_rels/.rels",
                f'<Relationships><Relationship Id="a" Type="{relation}/officeDocument" '
                'Target="xl/workbook.xml"/></Relationships>',
            )
            book.writestr(
                "xl/workbook.xml",
                f'<workbook xmlns:r="{relation}"><sheets><sheet name="A" sheetId="1" r:id="a"/>'
                "</sheets></workbook>",
            )
            book.writestr(
                "xl/_rels/workbook.xml.rels",
                f'<Relationships><Relationship Id="a" Type="{relation}/worksheet" '
                'Target="worksheets/a.xml"/></Relationships>',
            )
            with book.open("xl/worksheets/a.xml", "w", force_zip64=True) as sheet:
                sheet.write(b"<worksheet><sheetData>")
                for row, times in rows:
                    for _ in range(times):
                        sheet.write(row)
                sheet.write(b"</sheetData></worksheet>")
        return "cases", "c.xlsx"

    return make


def many_tags():
    case = '{"id":"a","text":"a","hateful":true,"score":0,"flagged":false,"tags":{"t%d":"a"}}'
    cases = ",".join(case % at for at in range(100_000))
    run = f'{{"model":{{"name":"m"}},"suite":{{"name":"s"}},"cases":[{cases}]}}'
    return f'{{"format":1,"runs":[{run}]}}'


def lines(pattern, count):
    return "".join(pattern % at for at in range(count))


FIRST_CELL = b'<row r="1"><c r="A1"><v>1</v></c></row>'
INPUTS = {
    "none: one small table, for the start-up cost": text("c.csv", lambda: "text,label\na,1\n"),
    "suite file of 1 GiB": sparse("s.toml", "cases", "s.toml"),
    "TOML key of 100,000 parts": text("s.toml", lambda: "a." * 100_000 + "a = 1"),
    "TOML arrays 100,000 deep": text("s.toml", lambda: "a = " + "[" * 100_000),
    "template file of 1 GiB": sparse("t.jinja", "cases", "s.toml"),
    "200,000 templates": template(lambda: lines("{{ term }} %d\n", 200_000)),
    "template of 3 million characters": template(lambda: "{{ a }}" * 400_000),
    "template with 12 nested loops": template(
        lambda: "{% for x in 'abcdefghij' %}" * 12 + "{% endfor %}" * 12
    ),
    "template that pads to 10 GB": template(lambda: "{{ a.ljust(9999999999) }}"),
    "template with 500,000 open comments": template(lambda: "{#\n" * 500_000),
    "lexicon of 2 million rows": lexicon(lambda: "term\n" + lines("w%d\n", 2_000_000)),
    "plural of 9,000 letters": lexicon(lambda: "term,plural\nsnorb," + "ab" * 4500),
    "suite of 18 million cases": lexicon(
        lambda: "term,id\n" + "".join(f"word{at},i{at}\n" for at in range(50_000))
    ),
    "table of 5 million cases": text("c.csv", lambda: "text,label\n" + "a b,1\n" * 5_000_000),
    "CSV line of 100 MB": text("c.csv", lambda: "text,label\n" + "a" * 10**8),
    "CSV cell of 1 MB": text("c.csv", lambda: "text,label\n" + "a" * 10**6 + ",1\n"),
    "JSON cell of 50 MB": text("c.json", lambda: f'[{{"text":"{"a " * 25 * 10**6}","label":1}}]'),
    "JSON Lines with 200,000 fields": text(
        "c.jsonl", lambda: lines('{"text":"a","label":1,"k%d":1}\n', 200_000)
    ),
    "JSON a million deep": text("c.json", lambda: "[" * 10**6),
    "gzip that unpacks to 16 GiB": packed,
    "xlsx that unpacks to 1.2 GB": workbook((b"<row><c><v>1</v></c></row>" * 10**5, 450)),
    "xlsx with a stray cell at XFD1048576": workbook(
        (FIRST_CELL, 1), (b'<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>', 1)
    ),
    "xlsx with a stray cell at T1048576, which is read": workbook(
        (FIRST_CELL, 1), (b'<row r="1048576"><c r="T1048576"><v>1</v></c></row>', 1)
    ),
    "results file of 2 GiB": sparse("r.json", "report", "r.json"),
    "results a million deep": results(lambda: '{"format":1,"x":' + "[" * 10**6),
    "results with 100,000 tags": results(many_tags),
    "decisions file of 1 GiB": sparse("d.json", "review", "c.csv", "--decisions", "d.json"),
    "slice of 100,000 characters": text("x", str, "cases", "--slice", "a=b," * 25_000),
}


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_CAP_SECONDS, CPU_CAP_SECONDS))


def main(part=""):
    print("| Input | Exit code | CPU seconds | Message |\n|---|--:|--:|---|")
    home = Path.cwd()
    for name in (name for name in INPUTS if part in name):
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            arguments, before = INPUTS[name](), os.times()
            done = subprocess.run(
                [COMMAND, *arguments], capture_output=True, text=True, preexec_fn=capped
            )
            seconds = sum(os.times()[2:4]) - sum(before[2:4])
            os.chdir(home)
        said = done.stderr.strip().rpartition("\n")[2].replace(f"{folder}/", "")[:110]
        print(f"| {name} | {done.returncode} | {seconds:.1f} | {said} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
