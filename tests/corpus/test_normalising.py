import re

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from hatecheck_yl.corpus.normalising import normalise_turkish


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("bugun hava cok guzel, degil mi?", "bugün hava çok güzel, değil mi?"),
        ("cocuklarimizdan bazilari", "çocuklarımızdan bazıları"),
        ("kucaklayacagiz", "kucaklayacağız"),
        ("turkiye'nin turkiye’nin", "türkiye'nin türkiye’nin"),
        ("rus'u kadikoy'un", "rus'u kadıköy'ün"),
        ("ıyi geceler", "iyi geceler"),
        ("bu bir yalan mi", "bu bir yalan mı"),
        ("hazir misiniz", "hazır mısınız"),
        ("çooook güzelll!!!", "çok güzel!!!"),
        ("coooook", "çok"),
        ("ç" + "o" * 500 + "k", "çok"),
        ("evett", "evet"),
        ("dikkkkat", "dikkat"),
        ("sattınnnn", "sattın"),
        ("geliyo, biliyosun", "geliyor, biliyorsun"),
        ("yanlız herkez", "yalnız herkes"),
        ("memuniyetle", "memnuniyetle"),
        ("kardeşim bziim", "kardeşim bizim"),
        ("serefsiz yavsak", "şerefsiz yavşak"),
        ("orrrospu gotunu", "orospu götünü"),
    ],
)
def test_hurried_spelling_is_mended(typed, expected):
    assert normalise_turkish(typed) == expected


@pytest.mark.parametrize(
    "text",
    [
        "",
        "çekoslovakyalılaştıramadıklarımızdan mısınız",
        "muvaffakiyetsizleştiricileştiriveremeyebileceklerimizdenmişsinizcesine",
        "yiğidim, ayıbımızı örtemeyeceklermiş",
        "şu su çok soğuk oldu",
        "bütün radyo ve piyon senaryoları",
        "takkesini düşürdü",
        "saat, dikkat, millet",
        "instagram iphone it's this",
        "#cokguzel @cokguzel c0k s*ktir www 1000 ...",
        "привет 你好",
    ],
)
def test_what_is_right_or_not_turkish_stays(text):
    assert normalise_turkish(text) == text


@pytest.mark.parametrize("context", ["{}", "şu {}"])
@pytest.mark.parametrize(
    "pair",
    [
        "sik sık",
        "sikti sıktı",
        "sikerim sıkarım",
        "sikildim sıkıldım",
        "sikici sıkıcı",
        "göt got",
        "piç pic",
        "amına amina",
        "kaşar kasar",
        "alçak alcak",
        "adi adı",
        "cani canı",
        "sürtük sürttük",
        "yavşak yavşan",
        "kürt kurt",
        "asacak aşacak",
    ],
)
def test_neither_of_two_look_alikes_becomes_the_other(pair, context):
    for word in pair.split():
        assert normalise_turkish(context.format(word)) == context.format(word)


@pytest.mark.parametrize("typed", ["orsopu", "şerfsiz", "yavşk", "kaltk", "pezvenk", "sktir"])
def test_a_misspelt_slur_is_not_guessed_at(typed):
    assert normalise_turkish(typed) == typed


@seed(0)
@settings(deadline=None)
@given(st.text() | st.text("acçegğıiklmnorsştuüy ,.!?'’#*1"))
def test_only_letters_change_and_no_word_comes_or_goes(text):
    def outline(text):
        return re.sub("[a-zçğıöşüâîû]+", "a", text)

    assert outline(normalise_turkish(text)) == outline(text)


@seed(0)
@settings(deadline=None)
@given(st.sampled_from(["güzel", "arkadaşlar", "siktir", "sıkıldım", "şerefsiz"]), st.data())
def test_any_stretch_is_undone(word, data):
    at = data.draw(st.integers(0, len(word) - 1))
    stretched = word[:at] + word[at] * data.draw(st.integers(2, 100)) + word[at:]
    assert normalise_turkish(stretched) == word
