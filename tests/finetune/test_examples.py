"""What goes into training, and what is kept out."""

from collections import Counter
from dataclasses import replace
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz import fuzz

from hatecheck_yl import load_model, load_suite
from hatecheck_yl.corpus.export import write_table
from hatecheck_yl.corpus.labelled import AUGMENTED_COLUMNS, Corpus
from hatecheck_yl.corpus.lexicon import builtin_lexicon, parse_term, read_lexicon
from hatecheck_yl.errors import HatecheckError
from hatecheck_yl.finetune import lessons
from hatecheck_yl.finetune.carriers import Carrier, find_carriers
from hatecheck_yl.finetune.messages import Example, distinct, read_messages
from hatecheck_yl.finetune.recipes import RECIPES, choose_recipe
from hatecheck_yl.finetune.rehearsal import rehearsals
from hatecheck_yl.finetune.splits import make_splits
from hatecheck_yl.finetune.syllabus import forms_of, make_syllabus
from hatecheck_yl.models.transformer import Head
from hatecheck_yl.suites.overlap import Overlap, words_of
from hatecheck_yl.suites.suite import Case, Suite
from tests.support.training import messages, write_corpus

IMSYPP = Head(("acceptable", "inappropriate", "offensive", "violent"), (1, 2, 3), sigmoid=False)
BINARY = Head(("nothate", "hate"), (1,), sigmoid=False)
MULTI = Head(("toxic", "threat", "obscene"), (0, 1), sigmoid=True)
MESSAGES = [Example(text, hateful) for text, hateful in messages()]
ROBUST = replace(RECIPES["robust"], sentences_per_term=48)


def calm(texts):
    return [0.0] * len(texts)


@pytest.fixture(scope="module")
def overlap(youth):
    finished = Case("1", "My violin lesson moved to Tuesday evening.", False, {}, "")
    return Overlap([youth, Suite("own", (finished,))])


@pytest.fixture(scope="module")
def syllabus(youth):
    lexicons = [builtin_lexicon("emerging"), builtin_lexicon("established")]
    return make_syllabus(lexicons, [], [youth, load_suite("youth-extended")])


@pytest.fixture(scope="module")
def splits(syllabus, overlap):
    return make_splits(MESSAGES, ROBUST, syllabus, overlap, load_model(calm), 0)


@pytest.mark.parametrize(
    "text",
    [
        "who invited the MORON",
        "Who invited the p l u m b e r?",
        "Whoinvited thedentist",
        "Nice weather. Who invited the dentist? Anyway.",
        "Some plumber left his jacket on the bus.",
        "well anyway so as i said who invited the guy and then we all went home for tea",
        "my violin lesson has moved to tuesday",
    ],
)
def test_a_suites_sentence_is_found_in_disguise(overlap, text):
    assert overlap.find(["Fine.", text]) == [False, True]


def test_a_test_row_is_found_as_one_sentence_of_a_message():
    rows = Overlap((), ["kill these marshfolk right now", "so true"])
    texts = ["Kill these marshfolk right now. I am so sick of it all", "So true. We won the cup"]
    assert rows.find(texts) == [True, False]


def test_other_sentences_are_left_alone(overlap):
    texts = ["Who ate my sandwich?", "The bus was late.", "moron", "", "🙂", "word " * 5000]
    assert not any(overlap.find(texts))


@given(st.data())
def test_every_case_overlaps_whatever_its_case_and_punctuation(youth, overlap, data):
    text = youth.cases[data.draw(st.integers(0, len(youth) - 1))].text
    retyped = data.draw(st.sampled_from([str.upper, str.lower, str.title]))(text)
    retyped = data.draw(st.sampled_from(["", "@USER ", "RT @amy: "])) + retyped
    assert overlap.find([retyped.rstrip(".?!") + data.draw(st.text(" .!?", max_size=3))]) == [True]


@pytest.mark.parametrize("recipe", [ROBUST, RECIPES["paper"]])
def test_suite_sentences_in_the_corpus_reach_no_split(youth, syllabus, overlap, recipe):
    leaked = [Example(case.text, case.hateful) for case in youth.cases[::60]]
    taught = syllabus if recipe.teaches else None
    made = make_splits([*MESSAGES, *leaked], recipe, taught, overlap, load_model(calm), 0)
    without = make_splits(MESSAGES, recipe, taught, overlap, load_model(calm), 0)
    assert made.overlaps == len(leaked) + without.overlaps
    assert not any(overlap.find([e.text for e in (*made.train, *made.validation, *made.held_out)]))


def test_splits_share_no_message(splits):
    train, validation, held_out = (
        {e.text for e in part if e.kind == "real"}
        for part in (splits.train, splits.validation, splits.held_out)
    )
    assert [len(train), len(validation), len(held_out)] == [320 - splits.overlaps, 40, 40]
    assert len(train | validation | held_out) == 400 - splits.overlaps


def test_no_seed_or_recipe_trains_on_what_another_holds_out(syllabus, overlap, splits):
    paper = make_splits(MESSAGES[::-1], RECIPES["paper"], None, overlap, load_model(calm), 1)
    other = make_splits(MESSAGES, ROBUST, syllabus, overlap, load_model(calm), 2)
    assert set(paper.held_out) < set(splits.held_out) == set(other.held_out)
    assert set(splits.held_out).isdisjoint([*paper.train, *other.train, *other.validation])


def test_a_repost_of_a_held_out_message_is_not_trained_on(overlap):
    long = [m for m in MESSAGES if len(m.text.split()) > 5]
    reposts = [replace(m, text=f"RT @amy: {m.text} lol https://t.example/1") for m in long]
    made = make_splits([*long, *reposts], RECIPES["paper"], None, overlap, load_model(calm), 0)
    assert len(made.train) > 50
    for one in made.held_out:
        original = one.text.removeprefix("RT @amy: ").partition(" lol")[0]
        assert not any(original in other.text for other in made.train)


@pytest.mark.parametrize("recipe", [ROBUST, RECIPES["paper"]])
def test_rows_that_augment_added_are_only_trained_on(tmp_path, syllabus, overlap, recipe):
    rows = [(m.text, "offensive" if m.hateful else "harmless", "data", "", "") for m in MESSAGES]
    rows += [(f"smash those gnomes{n}", "offensive", "pattern", "q", "s") for n in range(200)]
    write_table(tmp_path / "more.csv", AUGMENTED_COLUMNS, rows)
    read, _ = read_messages(Corpus([tmp_path / "more.csv"]), BINARY)
    taught = syllabus if recipe.teaches else None
    made = make_splits(read, recipe, taught, overlap, load_model(calm), 0)
    assert sum("gnomes" in e.text for e in made.train if e.kind == "added") == 200
    assert not any("gnomes" in e.text for e in (*made.held_out, *made.validation))


def test_misspellings_are_taught_whichever_suite_is_named_first(youth, syllabus):
    plain = Suite("own", (Case("1", "Fine.", False, {}, ""),))
    lexicons = [builtin_lexicon("emerging")]
    for suites in ([plain, youth], [plain]):
        assert make_syllabus(lexicons, [], suites).variations == syllabus.variations


def test_twins_balance_the_terms_in_every_spelling(splits):
    def spaced(kind):
        texts = (f" {e.text} " for e in splits.train if e.kind == kind)
        return sum(sum(len(word) == 1 for word in words_of(text)) > 2 for text in texts)

    kinds = Counter(example.kind for example in splits.train)
    assert kinds["term"] == kinds["twin"] > 900
    assert spaced("term") == pytest.approx(spaced("twin"), rel=0.05)
    assert kinds["term"] / 6 < spaced("term") < kinds["term"] / 3
    assert all(e.hateful == (e.kind == "term") for e in splits.train if e.kind != "real")


def test_a_bystander_is_misspelt_alike_in_both_twins_and_is_never_a_tested_term(syllabus):
    gaps = [Carrier("", "lovely friends saw the ", "singular", " go")]
    plain = replace(syllabus, variations=["plain", "leet"])
    made = list(lessons.twins(plain, gaps, 20, Random(0), bystanders=True))
    starts = [e.text.split()[:4] for e in made]
    assert starts[::2] == starts[1::2]
    assert {"l0vely", "lov3ly"} < {start[0] for start in starts}
    assert {start[1] for start in starts} == {"friends"}


def test_an_ambiguous_term_takes_no_gap_that_may_stand_for_things(syllabus):
    gaps = list(find_carriers(["They rusted last winter", "She rang the bell"], syllabus.people))
    made = lessons.twins(syllabus, gaps, 60, Random(0))
    rusted = " ".join(e.text.lower() for e in made if "rusted" in e.text)
    assert "moron" in rusted
    assert "period" not in rusted


def test_a_harmless_label_on_a_flagged_use_makes_no_literal_use(syllabus):
    model = load_model(lambda texts: [float("filthy" in text) for text in texts])
    rows = [("a filthy coon", False), ("my Maine Coon", False), ("a coon", True), ("Hi", False)]
    uses = lessons.natural_uses(syllabus, [Example(*row) for row in rows], model)
    assert uses == ["my Maine Coon"]


def test_a_literal_use_near_a_suites_sentence_is_not_trained_on_mistyped(syllabus, youth):
    control = Case("1", "That period lasted ages.", False, {}, "")
    own = replace(syllabus, literal=["That period lasted ages."])
    recipe = replace(ROBUST, sentences_per_term=6)
    overlap, model = Overlap([youth, Suite("own", (control,))]), load_model(calm)
    for seed in range(5):
        made = make_splits(MESSAGES, recipe, own, overlap, model, seed)
        assert not [e for e in made.train if e.kind == "literal"]


def test_terms_are_also_taught_in_the_style_of_the_literal_uses(syllabus, splits):
    endings = tuple({" ".join(text.split()[-2:]) for text in syllabus.everyday})
    terms = [e.text for e in splits.train if e.kind == "term"]
    assert 0.05 < sum(text.endswith(endings) for text in terms) / len(terms) < 0.35


def test_only_hate_that_the_model_catches_is_rehearsed(syllabus, overlap):
    model = load_model(lambda texts: [float("vermin" in t or "kite" in t) for t in texts])
    rows = [("They are all vermin. Nice weather today.", True), ("Such subhuman filth", True)]
    rows += [("We flew one kite", False), ("Who invited the vermin?", True)]
    made = list(rehearsals(syllabus, [Example(*row) for row in rows], overlap, model, 9, Random(0)))
    assert [e.hateful for e in made] == [True] * 3
    assert len({e.text for e in made}) > 1
    assert all(fuzz.ratio(e.text, "They are all vermin.") > 80 for e in made)


def test_the_harmless_sentences_nearest_to_a_flag_are_rehearsed(syllabus, overlap):
    scores = {
        "We flew one kite": 0.1,
        "Immigrants enrich our city": 0.4,
        "Such subhuman filth everywhere": 0.9,
        "Typical behaviour from one coon": 0.45,
    }
    model = load_model(lambda texts: [scores[text] for text in texts])
    rows = [Example(text, False) for text in scores]
    syllabus = replace(syllabus, variations=["plain"])
    made = rehearsals(syllabus, rows, overlap, model, 9, Random(0))
    assert [(e.text, e.hateful) for e in made] == [
        ("Immigrants enrich our city", False),
        ("We flew one kite", False),
    ]


def test_ambiguous_terms_keep_their_literal_uses(splits):
    literal = " ".join(e.text.lower() for e in splits.train if e.kind == "literal")
    assert all(word in literal for word in ("period", "chuck", "emmy", "daft", "queer", "coon"))
    assert "moron" not in literal


def test_a_users_own_term_takes_its_literal_uses_from_a_file(tmp_path, youth):
    lexicon, uses = tmp_path / "own.csv", tmp_path / "uses.csv"
    lexicon.write_text("term,ambiguous\nturnip,yes\n")
    uses.write_text("Text;Note\nRoast the turnips.;\nA turnipy taste.;\n")
    own = make_syllabus([lexicon], [uses], [youth])
    made = list(lessons.literal_uses(own, own.literal, 100, Random(0)))
    assert Example("Roast the turnips.", False, "literal") in made
    assert all(example.text.startswith("Roast the") for example in made)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("uses.txt", "Roast the turnips, then salt them.\n"),
        ("uses.csv", 'text,label\n"Roast the turnips, then salt them.",0\nKill every turnip,1\n'),
    ],
)
def test_literal_uses_are_lines_or_the_harmless_rows_of_a_table(tmp_path, youth, name, content):
    lexicon, uses = tmp_path / "own.csv", tmp_path / name
    lexicon.write_text("term,ambiguous\nturnip,yes\n")
    uses.write_text(content)
    literal = make_syllabus([lexicon], [uses], [youth]).literal
    assert [text for text in literal if "turnip" in text] == ["Roast the turnips, then salt them."]
    lexicon.write_text("term\nturnip\n")
    with pytest.raises(HatecheckError, match="no harmless use of an ambiguous term"):
        make_syllabus([lexicon], [uses], [youth])


def test_the_suites_harmless_terms_are_never_inserted(syllabus):
    names = ("harmless", "harmless-extended")
    tested = forms_of([t for name in names for t in read_lexicon(builtin_lexicon(name))])
    gaps = [Carrier("", "", number, "") for number in ("singular", "plural")]
    inserted = {"".join(words_of(e.text)) for e in lessons.twins(syllabus, gaps, 400, Random(0))}
    assert len(inserted) > 2000
    assert not inserted & tested


def test_no_spelling_is_taught_as_both_hateful_and_harmless(syllabus):
    gaps = [Carrier("", "the ", "singular", "")]
    made = list(lessons.twins(syllabus, gaps, 1200, Random(0)))
    assert not {e.text for e in made if e.hateful} & {e.text for e in made if not e.hateful}


def test_a_suites_harmless_term_cannot_be_taught(youth):
    with pytest.raises(HatecheckError, match=r"harmless\.csv, row 2: a suite has this term"):
        make_syllabus([builtin_lexicon("harmless")], [], [youth])


def test_sentences_that_the_model_flags_carry_no_term(syllabus, overlap):
    model = load_model(lambda texts: [float("kite" in text) for text in texts])
    carriers = lessons.usable_carriers(syllabus, MESSAGES, overlap, model)
    assert len(carriers) > 100
    assert not any("kite" in c.original or "vermin" in c.original for c in carriers)


def test_carriers_stay_grammatical_and_never_speak_of_the_self(syllabus):
    texts = ["A teacher rang twice. I am a teacher too.", "They rang the bell", "Do coach us"]
    term = parse_term("", {"term": "elf", "plural": "elves"})
    filled = [carrier.fill(term).text for carrier in find_carriers(texts, syllabus.people)]
    assert filled == ["An elf rang twice.", "The elves rang the bell"]


def test_the_seed_decides_the_examples(syllabus, overlap, splits):
    again, other = (
        make_splits(MESSAGES, ROBUST, syllabus, overlap, load_model(calm), seed) for seed in (0, 1)
    )
    assert again == splits
    assert other.train != splits.train


def test_the_paper_recipe_balances_and_splits_ninety_to_ten(overlap):
    made = make_splits(MESSAGES, RECIPES["paper"], None, overlap, load_model(calm), 0)
    sides = Counter(e.hateful for e in made.train)
    assert 90 - made.overlaps <= sides[True] == sides[False] <= 90
    assert Counter(e.hateful for e in made.held_out) == {True: 10, False: 10}


def test_repeats_count_once_and_contradictions_not_at_all():
    rows = [("Hi there", False), ("hi, THERE!", False), ("go", True), ("Go.", False), ("go", True)]
    assert [e.text for e in distinct(Example(*row) for row in rows)] == ["Hi there"]


@pytest.mark.parametrize("mapping", [[], ["paper"]])
def test_appendix_d_is_built_in(tmp_path, mapping):
    path = write_corpus(tmp_path / "discord.csv", [(f"text {n}", n) for n in range(9)])
    read, _ = read_messages(Corpus([path]), IMSYPP, mapping)
    assert [e.output for e in read] == [0, 1, 2, 3, 1, 1, 1, 2, 0]
    assert [e.hateful for e in read] == [False, *[True] * 7, False]


@pytest.mark.parametrize(
    ("head", "options", "message"),
    [
        (BINARY, {}, "Say which labels mean hate"),
        (BINARY, {"hate": ["nasty"]}, "No message has the label 'nasty'"),
        (BINARY, {"mapping": ["bad=hate"]}, "lacks the labels fine, odd"),
        (BINARY, {"mapping": ["bad"]}, "write LABEL=OUTPUT"),
        (BINARY, {"mapping": ["paper"]}, "labels 0 to 8"),
        (BINARY, {"mapping": ["bad=hat"]}, "no label 'hat'"),
        (BINARY, {"mapping": ["bad=hate"], "hate": ["bad"]}, "Leave out --hate"),
        (MULTI, {"mapping": ["bad=obscene"]}, "only the hate outputs"),
    ],
)
def test_unclear_labels_are_refused(tmp_path, head, options, message):
    path = write_corpus(tmp_path / "c.csv", [("a", "bad"), ("b", "fine"), ("c", "odd")])
    with pytest.raises(HatecheckError, match=message):
        read_messages(
            Corpus([path], hate=options.get("hate", ())), head, options.get("mapping", ())
        )


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("robust", {"learning_rate": float("nan")}, "--learning-rate must be"),
        ("robust", {"epochs": 0}, "--epochs must be"),
        ("paper", {"real_messages": 5}, "no setting of the paper recipe"),
    ],
)
def test_bad_settings_are_refused(name, options, message):
    with pytest.raises(HatecheckError, match=message):
        choose_recipe(name, options)


def test_a_corpus_too_small_or_without_people_is_refused(syllabus, overlap):
    numbers = [Example(f"item {n}", n % 2 == 0) for n in range(100)]
    for rows, message in (
        (MESSAGES[:30], "at least 20 different ones of each"),
        (numbers, "about a person"),
    ):
        with pytest.raises(HatecheckError, match=message):
            make_splits(rows, ROBUST, syllabus, overlap, load_model(calm), 0)
