import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from slu._grammar.lexicon import read_lexicon, write_lexicon
from slu._grammar.names import tokenise
from slu._language.homophones import sound_alike
from slu._language.pronunciation import STAND_IN, pronounce
from slu._language.spoken_forms import spoken_forms


@pytest.mark.parametrize(
    ("typed", "usual", "others"),
    [
        ("pink7", "pink seven", []),
        ("42", "forty two", []),
        ("120", "one hundred twenty", ["a hundred and twenty", "one twenty", "one two zero"]),
        ("1984", "one thousand nine hundred eighty four", ["nineteen eighty four"]),
        ("21st", "twenty first", []),
        ("2.5", "two point five", ["two and a half"]),
        ("0.25", "zero point two five", ["point two five"]),
        ("12,000", "twelve thousand", []),
        ("-3", "minus three", ["negative three"]),
        ("007", "oh oh seven", ["zero zero seven"]),
        ("7pm", "seven pm", []),
        ("%", "percent", []),
        ("living_room", "living room", []),
    ],
)
def test_typed_words_are_said_as_people_say_them(typed, usual, others):
    (word,) = tokenise(typed)
    forms = [" ".join(form) for form in spoken_forms(word)]
    assert forms[0] == usual and set(others) <= set(forms)
    assert not pronounce(word).guessed


@pytest.mark.parametrize(
    ("word", "phones", "guessed"),
    [
        ("coffee", "K AA F IY", False),
        ("pink7's", "P IH NG K S EH V AH N Z", False),
        ("pink6's", "P IH NG K S IH K S IH Z", False),
        ("zigbee", "Z IH G B IY", True),
        ("soundbar", "S AW N D B AA R", True),
        ("airfryer", "EH R F R AY ER", True),
        ("xkcd", "EH K S K EY S IY D IY", True),
        ("café", "K AH F EY", True),
    ],
)
def test_pronunciations(word, phones, guessed):
    assert tuple(phones.split()) in pronounce(word).phones
    assert pronounce(word).guessed == guessed


def test_other_scripts_are_guessed_and_the_unreadable_gets_a_stand_in():
    assert pronounce("дом").phones[0] == ("D", "AA", "M") and pronounce("дом").guessed
    assert pronounce("_").phones == (STAND_IN,) and pronounce("_").guessed


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.text(max_size=30) | st.text("0123456789,.-'sthab", max_size=40) | st.just("9" * 5000))
def test_any_text_gives_a_lexicon_that_loads(text):
    lexicon = {word: pronounce(word).phones for word in tokenise(text)}
    assert read_lexicon(write_lexicon(lexicon), "lexicon.dict") == lexicon


@pytest.mark.parametrize(
    ("written", "language", "said"),
    [
        ("7:00", "en", ["seven", "seven o'clock"]),
        ("7:05", "en", ["seven oh five", "five past seven"]),
        ("19:45", "en", ["nineteen forty five", "quarter to eight"]),
        ("21°C", "en", ["twenty one degrees celsius", "twenty one"]),
        ("Tom & Ada", "en-GB", ["tom and ada"]),
        ("🔥 heater", "en", ["heater"]),
        ("21 %", "de", ["ein und zwanzig Prozent"]),
        ("-2,5", "de_CH", ["minus zwei komma fünf"]),
        ("80 & 1", "fr", ["quatre vingts et une"]),
    ],
)
def test_times_units_and_other_languages(written, language, said):
    assert set(said) <= {" ".join(form) for form in spoken_forms(written, language)}


def test_a_word_that_names_a_picture_must_be_said():
    assert spoken_forms("door") == [("door",)]


def test_an_ampersand_is_and():
    assert pronounce(*tokenise("&")) == pronounce("&") == pronounce("and")


@pytest.mark.parametrize(
    ("word", "language", "phones"),
    [("taa", "sw", "T AA"), ("mwanga", "sw", "M W AA NG G AA"), ("światło", "pl", "SH V IY AA T W OW")],
)
def test_other_languages_are_not_read_as_english(word, language, phones):
    assert pronounce(word, language).phones[0] == tuple(phones.split())
    assert pronounce(word, language).guessed


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.text("0123456789٣,.-:%°&ßя灯", max_size=20), st.sampled_from(["de", "ru", "zh-CN", "ar", "xx", ""]))
def test_any_language_gives_a_lexicon_that_loads(text, language):
    lexicon = {word: pronounce(word, language).phones for word in tokenise(text)}
    assert read_lexicon(write_lexicon(lexicon), "lexicon.dict") == lexicon


def test_values_that_sound_alike_are_grouped():
    values = {name: [tokenise(name)] for name in ("Sean", "Maria", "Shawn", "Lamp 2", "lamp two", "Lamp 12")}
    lexicon = {word: pronounce(word).phones for (words,) in values.values() for word in words}
    assert sound_alike(values, lexicon) == [("Sean", "Shawn"), ("Lamp 2", "lamp two")]
