import pytest
from hypothesis import given, seed
from hypothesis import strategies as st
from wordfreq import zipf_frequency

from hatecheck_yl.augment.suffixes import inflections
from hatecheck_yl.corpus.turkish import lower
from hatecheck_yl.files import bundled


def starter(name):
    lines = (bundled("augment") / name).read_text("utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


@pytest.mark.parametrize(
    ("entity", "singular", "plural"),
    [
        ("kadın", "kadını kadına kadında kadından kadının kadınla", "kadınlar"),
        ("çocuk", "çocuğu çocuğa çocukta çocuktan çocuğun çocukla", "çocuklar"),
        ("genç", "genci gence gençte gençten gencin gençle", "gençler"),
        ("Türk", "türkü türke türkte türkten türkün türkle", "türkler"),
        ("RUS", "rusu rusa rusta rustan rusun rusla", "ruslar"),
        ("ERMENİ", "ermeniyi ermeniye ermenide ermeniden ermeninin ermeniyle", "ermeniler"),
        ("IRKÇI", "ırkçıyı ırkçıya ırkçıda ırkçıdan ırkçının ırkçıyla", "ırkçılar"),
        ("köylü", "köylüyü köylüye köylüde köylüden köylünün köylüyle", "köylüler"),
        ("ateist", "ateisti ateiste ateistte ateistten ateistin ateistle", "ateistler"),
        ("liberal", "liberali liberale liberalde liberalden liberalin liberalle", "liberaller"),
        ("oğul", "oğlu oğla oğulda oğuldan oğlun oğulla", "oğullar"),
        ("azınlık", "azınlığı azınlığa azınlıkta azınlıktan azınlığın azınlıkla", "azınlıklar"),
        ("gay", "gayi gaye gayde gayden gayin gayle", "gayler"),
    ],
)
def test_the_whole_declension(entity, singular, plural):
    endings = " ı a da dan ın la" if plural.endswith("lar") else " i e de den in le"
    expected = singular.split() + [plural + ending for ending in endings.split(" ")]
    assert [form for form in inflections(entity) if "'" not in form] == expected


@pytest.mark.parametrize(
    ("entity", "present", "absent"),
    [
        ("Arap", "arabı, arapı, arap'ı, arap'ta, araplar'ın, arap'lar", "arap, arab'ı, arabta"),
        ("Kürt", "kürdü, kürtü, kürt'e, kürtten", "kürd'e, kürdler"),
        ("Ermeni", "ermeni'yi, ermeni'nin", "ermeni'i"),
        ("psikolog", "psikoloğu, psikologda", "psikologu"),
        ("pezevenk", "pezevengi", "pezevenği"),
        ("bürokrat", "bürokratı, bürokradı", "bürokrati"),
        ("sosyal", "sosyali, sosyalı, sosyaller", "sosyalu"),
        ("LGBT", "lgbt'yi, lgbt'ler, lgbtlere", "lgbt'i"),
        ("PKK", "pkk'yı, pkk'yi", "pkk'ı"),
        ("AKP", "akp'ye", "akp'e"),
        ("Suriyeli  mülteci", "suriyeli mülteciyi, suriyeli mülteciler", "mülteciyi"),
        ("ev kadını", "ev kadınına, ev kadınından, ev kadınları, ev kadınlarına", "ev kadını"),
        ("ev kadınları", "ev kadınları, ev kadınlarını", "ev kadın"),
        ("sokak çocuğu", "sokak çocuğunu, sokak çocukları", "sokak çocuğ"),
        ("trafik polisi", "trafik polisini, trafik polisleri", "trafik polisları"),
        ("futbol hastası", "futbol hastasına, futbol hastaları", "futbol hastaleri"),
        ("insan oğlu", "insan oğluna, insan oğulları", "insan oğlları"),
    ],
)
def test_particular_forms(entity, present, absent):
    forms = set(inflections(entity))
    assert set(present.split(", ")) <= forms
    assert not set(absent.split(", ")) & forms


def test_an_entity_listed_in_the_plural_loses_no_form():
    assert set(inflections("Arap")) <= set(inflections("Araplar"))


def test_a_blank_entity_has_no_forms():
    assert inflections(" ") == []


@seed(0)
@given(st.text() | st.text("abçdeğıİIikloprsştuü '’+1", max_size=12))
def test_any_entry_gives_distinct_lower_case_forms(entity):
    forms = inflections(entity)
    assert len(forms) == len(set(forms))
    assert all(form == lower(form) for form in forms)
    assert len(forms) >= 13 or not entity.strip()


@pytest.mark.parametrize(
    "noun", ["adam", "asker", "bebek", "halk", "hayal", "kitap", "millet", "saat", "şehir", "ülke"]
)
def test_every_case_ending_that_is_in_common_use_is_made(noun):
    stems = {noun, noun[:-1] + "b", noun[:-1] + "ğ", noun.replace("hir", "hr")}
    endings = ["ı", "i", "a", "e", "yi", "ye", "da", "de", "ta", "te", "ın", "in", "lar", "ler"]
    spellings = {stem + ending for stem in stems for ending in endings}
    common = {word for word in spellings if zipf_frequency(word, "tr") > 4}
    assert common
    assert common <= set(inflections(noun))


def test_the_starter_lists_give_well_over_3000_queries():
    words, entities = starter("offensive-tr.txt"), starter("entities-tr.txt")
    for entries in (words, entities):
        assert len(set(entries)) == len(entries)
        assert all(entry == lower(entry).strip() for entry in entries)
    assert len(words) * sum(len(inflections(entity)) for entity in entities) > 30_000
