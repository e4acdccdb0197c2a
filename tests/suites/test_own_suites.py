import pytest

from hatecheck_yl import HatecheckError, evaluate, load_suite


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return name

    return write


def suite_of(write, templates, lexicon="term\nzorb\n", extra=""):
    write("t.jinja", templates)
    write("l.csv", lexicon)
    return load_suite(
        write("s.toml", f'templates = "t.jinja"\nsets.ets.lexicon = "l.csv"\n{extra}')
    )


@pytest.mark.parametrize("lexicon", ["zorb\nunk\n", "term,target\nzorb,men\nunk,women\n"])
def test_a_lexicon_swaps_in_the_emerging_terms(write, youth, lexicon):
    suite = load_suite(lexicon=write("new.txt", lexicon))
    assert {c.tags["term"] for c in suite if c.tags["set"] == "ets"} == {"zorb", "unk"}
    assert [c for c in suite if c.tags["set"] != "ets"] == [
        c for c in youth if c.tags["set"] != "ets"
    ]
    assert {"Her neighbour is an unk.", "Those zorbs are back."} <= {case.text for case in suite}


def test_a_lexicon_needs_a_suite_with_emerging_terms(write):
    with pytest.raises(HatecheckError, match="no suite here has any"):
        load_suite(write("c.csv", "text,label\nhi,0\n"), lexicon=write("new.txt", "zorb\n"))


def test_a_term_in_two_sets_is_refused_without_naming_it(write):
    write("new.txt", "zorb\nWhore\n")
    with pytest.raises(HatecheckError, match=r"also in set 'ets' \(new.txt, row 2\)") as error:
        load_suite(write("s.toml", 'extends = "youth"\nsets.ets.lexicons = "new.txt"'))
    assert "hore" not in str(error.value)


def test_a_swapped_in_term_leaves_the_set_that_had_it(write):
    suite = load_suite(lexicon=write("new.txt", "zorb\nwhore\n"))
    assert {case.tags["set"] for case in suite if case.tags["term"] == "whore"} == {"ets"}


def test_other_languages_use_explicit_forms(write):
    suite = suite_of(
        write,
        "Ich rede mit {{ 'der' if gender == 'f' else 'dem' }} {{ dative }}.\n"
        "{{ terms|upper }} sind da.",
        "term,plural,form_dative,gender\nKnülch,Knülche,Knülche,m\nZorbe,Zorben,Zorbe,f\n",
        'language = "de"',
    )
    assert [(case.text, case.tags["number"]) for case in suite] == [
        ("Ich rede mit dem Knülche.", "dative"),
        ("KNÜLCHE sind da.", "plural"),
        ("Ich rede mit der Zorbe.", "dative"),
        ("ZORBEN sind da.", "plural"),
    ]


def test_a_term_is_text_and_never_a_template(write):
    assert suite_of(write, "Hi {{ term }}", "term\n{{ 7*7 }}\n").cases[0].text == "Hi {{ 7*7 }}"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("Hi {{ trem }}", "unknown slot 'trem'.*Did you mean 'term'"),
        ("Hi {{ term", "end of template"),
        ("No slot here.", "exactly one term"),
        ("{{ term }} and {{ terms }}", "exactly one term"),
        ("{{ term }} {{ term.__class__.__mro__ }}", "no loops, calls"),
        ("{{ term }} {% include 'l.csv' %}", "no loops, calls"),
        ("{{ term }} {{ 'x' * 10**11 }}", "arithmetic"),
        ("{{ term }} {{ a + 1 }}", "can only concatenate"),
    ],
)
def test_a_bad_template_is_named_by_file_and_line(write, line, message):
    with pytest.raises(HatecheckError, match=rf"t\.jinja, line 4: .*{message}"):
        suite_of(write, f"{{# a\ncomment #}}\nFine {{{{ term }}}}.\n{line}\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('extends = "yuoth"', "Did you mean 'youth'"),
        ('extends = "s.toml"', "extends itself"),
        ('extend = "youth"', "Did you mean 'extends'"),
        ('extends = "youth"\nvariations = ["leat"]', "Did you mean 'leet'"),
        ('extends = "youth"\nsets.mine.lexicons = ["harmless"]', "hateful = true or false"),
        ('extends = "youth"\nsets.ets.lexicons = ["gone.csv"]', "Cannot read gone.csv"),
        ('extends = "youth"\nsets.ets.lexicons = []', "no lexicon"),
        ("", "would have 0 cases"),
        ("extends = ", "not valid TOML"),
    ],
)
def test_a_bad_suite_file_names_the_cause(write, text, message):
    with pytest.raises(HatecheckError, match=message):
        load_suite(write("s.toml", text))


def test_a_suite_past_the_limit_is_refused_before_it_is_made(write):
    with pytest.raises(HatecheckError, match="from 1 to 2,000,000"):
        load_suite(
            lexicon=write("new.csv", "term,id\n" + "".join(f"w{n}x,i{n}\n" for n in range(6000)))
        )


def test_a_table_of_cases_is_a_private_suite(write):
    suite = load_suite(
        write(
            "chat.csv", "Text;Label;Channel;score\nnull;Not hate;a;1\nNA;HATEFUL;;2\n1e5;1.0;b;3\n"
        )
    )
    assert [(c.id, c.text, c.hateful, c.tags) for c in suite] == [
        ("row2", "null", False, {"channel": "a", "score_tag": "1"}),
        ("row3", "NA", True, {"score_tag": "2"}),
        ("row4", "1e5", True, {"channel": "b", "score_tag": "3"}),
    ]
    assert (suite.name, suite.private) == ("chat", True)
    assert {case.masked for case in suite} == {"[private message]"}


def test_messages_are_shown_on_request_with_slurs_masked(write):
    suite = load_suite(write("c.csv", "text,label\nyou b1tch,1\n"), show_messages=True)
    assert suite.cases[0].masked == "you b***h"


def test_a_tag_that_could_give_a_message_away_groups_nothing(write):
    replies = ["im at 12 Elm Rd", *["hi"] * 11]
    rows = "".join(f"text {n},{n % 2},user{n % 2},room{n % 3},{replies[n]}\n" for n in range(12))
    run = evaluate("keywords", write("c.csv", f"text,label,player,room,topic\n{rows}")).run()
    assert run.grouping_tags == ["room"]


def test_a_suite_file_names_unusual_columns_and_labels(write):
    write("c.csv", "body,class\na,0\nb,1\nc,2\n")
    text = '[[cases]]\nfile = "c.csv"\ntext-column = "body"\nlabel-column = "class"\nhate = 0'
    assert [case.hateful for case in load_suite(write("s.toml", text))] == [True, False, False]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("text,label\na,0\nb,2\n", "row 3: cannot tell whether the label '2' means hate"),
        ("text,label\na,\n", "row 2: the label is empty"),
        ("text,label\n,1\n", "row 2: the text is empty"),
        ("text,label\n", "holds no cases"),
        ("text,label,hateful\na,0,1\n", "columns label, hateful"),
        ("text,kind\na,0\n", "'text' and 'label'"),
    ],
)
def test_a_bad_table_names_the_row(write, table, message):
    with pytest.raises(HatecheckError, match=message):
        load_suite(write("c.csv", table))


def test_a_blank_masked_cell_keeps_the_table_private(write):
    assert load_suite(write("c.csv", "text,label,masked\nmy secret,0,\nhi,0,hi\n")).private


def test_a_star_is_a_value_like_any_other(write):
    run = evaluate(
        "keywords", write("c.csv", "text,label,room\n" + "bitch,1,*\nhi,0,a\n" * 3)
    ).run()
    assert run.metrics["accuracy(room=[*])"].n == 3


def test_a_language_tag_finds_its_word_list(write):
    texts = [
        suite_of(
            write, "{{ term }}", "term\ncart\n", f'variations = "delete"\nlanguage = "{tag}"'
        ).cases
        for tag in ("en", "EN-us", "tlh")
    ]
    assert texts[0] == texts[1] != texts[2]


def test_spellings_of_a_tags_value_are_one_group(write):
    table = "text,label,room\nbitch,1,chat\nzorb,1,CHAT\nunk,1,Chat.\nslut,1,forum\n"
    assert evaluate("keywords", write("c.csv", table)).metric("fnr(room=chat)").n == 3
