import csv
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from inputs.sounds import write_talk

from slu import Example, Meaning, SluError, read_examples
from slu._corpus.cells import cell_of, value_of_cell
from slu._corpus.reading import read_all


@pytest.fixture
def table(tmp_path):
    def read(text, name="table.csv"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(text.encode())
        return read_examples(tmp_path / name)

    return read


@pytest.mark.parametrize(
    "text",
    [
        "audio,start,intent,code,level\nc/a.wav,1.5,set,007,2.5\nc/b.wav,,,,\nc/a.wav,1.5,stop,,\n",
        "\ufeffAUDIO;Start;Intent;Code;LEVEL\r\nc\\a.wav;1,5;set;007;2,5\r\nc\\b.wav\r\nc\\a.wav;1,5;stop;;\r\n",
        "Audio, recorded in May\n\nfile\tstart (s)\tlabel\tcode\tlevel\t\n\t\t\n"
        "c/a.wav\t0:01.5\tset\t007\t2,5\nc/b.wav\nc/a.wav\t1.5\tstop",
        "```csv\naudio,start,intent,code,level\nc/a.wav,1.5,set,007,2.5\nc/b.wav\nc/a.wav,1.5,stop\n```\n",
        "sep=,\n,audio , start, intent,code,level,#why\n"
        '0,"c/a.wav", 1.5, "set",007,2.5,"x,\ny"\n1,c/a.wav,1.5,stop\n2,c/b.wav',
        "audio,start,transcript,meaning,notes\n"
        'c/a.wav,1.5,hi,"set(code: 007, level: 2.5)",x\nc/a.wav,1.5,hi,stop\nc/b.wav',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(table, tmp_path, text):
    meanings = (Meaning("set", {"code": "007", "level": 2.5}), Meaning("stop"))
    assert table(text) == [
        Example(audio=tmp_path / "c/a.wav", start=1.5, meanings=meanings),
        Example(audio=tmp_path / "c/b.wav"),
    ]


@pytest.mark.parametrize(
    ("cell", "delimiter", "value"),
    [
        ("40", ",", 40),
        ("-3.5", ",", -3.5),
        ("007", ";", "007"),
        ("2.50", ",", "2.50"),
        ("2,50", ";", "2.50"),
        ("1e5", ",", "1e5"),
        ("+49", ",", "+49"),
        ("1,234", ";", 1.234),
        ("1,234", "\t", "1,234"),
        ("1,2", ",", "1,2"),
        ("TRUE", ",", True),
        ("null", ",", "null"),
        ("'40", ",", "40"),
        ("'90s", ",", "'90s"),
        ("12345678901234567890", ",", "12345678901234567890"),
    ],
)
def test_cells(cell, delimiter, value):
    assert json.dumps(value_of_cell(cell, delimiter)) == json.dumps(value)


@pytest.mark.parametrize("text", ["=1+1", "+1", "-a", "@x", " =1", "\t=1"])
def test_text_like_a_formula_is_guarded_and_reads_back(text):
    assert cell_of(text) == f"'{text}"
    assert value_of_cell(cell_of(text), ",") == text


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(st.lists(st.text('aé;,"|\t\n ', max_size=5), min_size=1, max_size=4), st.sampled_from(",;\t"))
def test_whatever_the_csv_module_writes_is_read(tmp_path_factory, values, delimiter):
    text = io.StringIO()
    rows = [[f"t{number}", "i", f"x{value}x"] for number, value in enumerate(values)]
    csv.writer(text, delimiter=delimiter).writerows([["text", "intent", "s"], *rows])
    path = tmp_path_factory.getbasetemp() / "random.csv"
    path.write_bytes(text.getvalue().encode())
    assert [example.meanings[0].slots["s"] for example in read_examples(path)] == [row[2] for row in rows]


@pytest.mark.parametrize(
    "text",
    [
        "audio,start_time,end_time,label\na.wav,0.1,3.3,light",
        "file,Begin Time (s),End Time (s),label\na.wav,0.1,3.3,light",
        "audio,startTime,stop,label\na.wav,0.1,3.3,light",
        "audio,start_ms,End (ms),label\na.wav,100,3300,light",
        "audio,start,duration,label\na.wav,0.1,3.2,light",
        "audio,offset,duration,label\na.wav,0.1,3.2,light",
        "audio,onset,offset,label\na.wav,0.1,3.3,light",
        "audio,start,end,duration,label\na.wav,0.1,3.3,3.2,light",
        "Timestamp,audio,start,end,label\n3/1/2025 14:00,a.wav,0.1,3.3,light",
        "time,audio,start,end,label\n2025-03-01 14:00:04,a.wav,0.1,3.3,light",
        "0.100000\t3.300000\tlight\r\n\\\t100.0\t4000.0\r\n",
        "0,1\t3,3\tlight",
        "start\tend\tlabel\n0.1\t3.3\tlight",
        '{"audio": "a.wav", "start_time": 0.1, "end_time": 3.3, "meanings": ["light"]}',
        '{"audio": "a.wav", "offset": 0.1, "duration": 3.2, "meanings": ["light"]}',
    ],
)
def test_times_bound_the_clip_and_never_become_slots(table, tmp_path, text):
    for name in ("a.wav", "other.wav"):
        (tmp_path / name).touch()
    assert table(text, "a.txt") == [
        Example(audio=tmp_path / "a.wav", start=0.1, end=3.3, meanings=(Meaning("light"),))
    ]


@pytest.mark.parametrize(
    ("text", "slots"),
    [
        ("audio,intent,duration\na.wav,timer,5", {"duration": 5}),
        ("audio,start,end,intent,duration\na.wav,1,3,timer,5", {"duration": 5}),
        ("audio,start,intent,duration\na.wav,1,timer,5\nb.wav,2,stop,", {"duration": 5}),
        ("audio,start,intent,stop,time\na.wav,1,bus,Mill Lane,7:30", {"stop": "Mill Lane", "time": "7:30"}),
        ("audio,intent,start_time\na.wav,book,noon", {"start_time": "noon"}),
        ("text,intent,start_time,end_time\nhi,book,7:30,9:00", {"start_time": "7:30", "end_time": "9:00"}),
        ("text,intent,start_time,end_time\nhi,greet,0.12,3.3", {}),
        ("audio,intent,duration\na.wav,light,3.27", {}),
    ],
)
def test_a_time_that_was_said_stays_a_slot(table, caplog, text, slots):
    assert table(text)[0].meanings[0].slots == slots
    assert ("ignoring the column" in caplog.text) == (not slots)


def test_labels_beside_several_recordings_are_not_guessed_at(table, tmp_path):
    for name in ("a.wav", "b.wav"):
        (tmp_path / name).touch()
    with pytest.raises(SluError, match="cannot tell which recording"):
        table("0.1\t3.3\tlight", "labels.txt")


@pytest.mark.parametrize("heading", ["intent", "label"])
def test_a_predicate_is_read_under_any_heading(table, heading):
    examples = table(f"text,{heading}\na,light(room: attic)\nb,light (room=attic)\nc,take (2)")
    assert [example.meanings[0] for example in examples] == [
        *[Meaning("light", {"room": "attic"})] * 2,
        Meaning("take (2)"),
    ]
    with pytest.raises(SluError, match=":2: cannot read the meaning"):
        table(f"text,{heading},level\na,light(room: attic, level: 4)")


@pytest.mark.parametrize(
    ("room", "encoding"),
    [("Küche", "cp1252"), ("baño", "cp1252"), ("Küche", "utf-16"), ("кухня и спальня", "cp1251")],
)
def test_excels_encodings(tmp_path, caplog, room, encoding):
    (tmp_path / "a.txt").write_bytes(f"text\tintent\troom\r\nhi\tlight\t{room}\r\n".encode(encoding))
    assert read_examples(tmp_path / "a.txt")[0].meanings == (Meaning("light", {"room": room}),)
    assert ("read as" in caplog.text) == (encoding != "utf-16")


@pytest.mark.parametrize(
    ("room", "encoding"),
    [
        *((room, "cp1252") for room in ("salle à manger", "Straße", "più", "5 €")),
        *((room, "cp1250") for room in ("předsíň", "łazienka", "fürdőszoba", "bucătărie")),
        *[
            ("\u0131\u015f\u0131k", "cp1254"),
            ("virtuvė", "cp1257"),
            ("свет", "cp1251"),
            ("台所の電気", "cp932"),
        ],
    ],
)
def test_one_accented_word_among_many_plain_ones_is_read_rightly(tmp_path, room, encoding):
    text = f"text,intent,room\nhi,light,{room}\n" + "turn on,light,hall\n" * 30
    (tmp_path / "a.csv").write_bytes(text.encode(encoding))
    assert read_examples(tmp_path / "a.csv")[0].meanings == (Meaning("light", {"room": room}),)


@pytest.mark.parametrize(("room", "encoding"), [("kuchyně", "cp1250"), ("séjour", "mac_roman")])
def test_an_unclear_encoding_stops_with_its_line(tmp_path, room, encoding):
    (tmp_path / "a.csv").write_bytes(f"text,intent,room\nhi,light,{room}\n".encode(encoding))
    with pytest.raises(SluError, match=r"a\.csv:2: the encoding is unclear, as this may be '.*UTF-8"):
        read_examples(tmp_path / "a.csv")


def test_quotation_marks_between_tabs_are_text_unless_they_enclose_the_cell(table):
    examples = table('text\tintent\n"Heroes" by bowie\tplay\n"12 monkeys\tplay\n"a ""b""\nc"\tplay\nd\tstop')
    assert [(example.text, example.source[-1]) for example in examples] == [
        ('"Heroes" by bowie', "2"),
        ('"12 monkeys', "3"),
        ('a "b"\nc', "4"),
        ("d", "6"),
    ]


def test_headings_name_slots(table):
    (example,) = table("text,intent,Room,cupSize,slot:Speaker,action,start\nhi,a,1,2,3,4,5")
    assert list(example.meanings[0].slots) == ["room", "cupSize", "Speaker", "action", "start"]


def test_only_neighbouring_rows_of_a_sentence_are_its_candidates(table):
    examples = table("text,intent\ngo,a\ngo,b\nstop,c\nstop,c\ngo,a")
    assert [[meaning.intent for meaning in example.meanings] for example in examples] == [
        ["a", "b"],
        ["c"],
        ["c"],
        ["a"],
    ]


def test_a_column_that_never_repeats_is_questioned(table, caplog):
    table("text,intent,take\n" + "".join(f"t{number},a,{number}\n" for number in range(30)))
    assert "no value of the slot 'take' occurs twice" in caplog.text


def test_two_spellings_of_one_value_are_questioned(table, caplog):
    table("text,intent,level\na,dim,40\nb,Dim,40.0\nc,dim,4")
    assert '"dim" and "Dim"' in caplog.text
    assert "40 and 40.0" in caplog.text


@pytest.mark.parametrize("twin", ["attic.", "attic\0", "\uff41ttic", "attic\u200b"])
def test_a_difference_that_is_hard_to_see_is_questioned(table, caplog, twin):
    table(f"text,intent,room\na,dim,attic\nb,dim,{twin}")
    assert "count as two values of 'room'" in caplog.text


def test_a_mark_for_a_missing_value_is_questioned(table, caplog):
    table("text,intent,room\na,dim,attic\nb,dim,NA")
    assert "\"NA\" counts as a value of 'room'" in caplog.text


@pytest.mark.parametrize("cell", ["1,200", "1.200", "1\xa0200", "2,5", "4.0E+01", "\uff14\uff10"])
def test_a_formatted_number_stays_text_and_is_questioned(table, caplog, cell):
    (example,) = table(f'text,intent,level\na,dim,"{cell}"')
    assert example.meanings == (Meaning("dim", {"level": cell}),)
    assert "counts as text in 'level'" in caplog.text


@pytest.mark.parametrize("cell", ["about 19", "inf", "\uff11\uff0e\uff15"])
def test_the_only_text_in_a_column_of_numbers_is_questioned(table, caplog, cell):
    table(f"text,intent,level\na,dim,20\nb,dim,{cell}")
    assert f'"{cell}" counts as text' in caplog.text


def test_plain_numbers_and_codes_are_not_questioned(table, caplog):
    table("text,intent,level\na,dim,1200\nb,dim,1.234\nc,dim,007\nd,dim,2.50")
    assert not caplog.messages


def test_a_last_column_without_a_heading_is_ignored_and_an_empty_one_in_silence(table, caplog):
    (example,) = table("text,intent,,\na,dim,,check this")
    assert example.meanings == (Meaning("dim"),)
    (warning,) = caplog.messages
    assert "ignoring column 4" in warning


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("text,intent,n\na,b,#REF!", ":2: .*spreadsheet error"),
        ("a,b\n1,2", 'no header with a column "audio"'),
        ("text,intent,Room,room\na,b,c,d", ":1: two columns are called 'room'"),
        ("text,intent", "holds no examples"),
        ('text,intent\na,b\n"c,d\ne,f', ":3: a quotation mark"),
        (
            "text,intent,n\na,b,2,5\n,b,\na,,1",
            "(?s)3 problems.*:2: more cells.*:3: the row has no text.*:4: .*no intent",
        ),
        ("audio\tstart\tintent\na.wav\t1,234\tb", ":2: .*decimal comma or a thousands"),
    ],
)
def test_faults_name_their_row(table, text, message):
    with pytest.raises(SluError, match=message):
        table(text)


def test_a_folder_of_labels(tmp_path):
    for name in ("007/ann/b.WAV", "007/a.flac", "light(room=attic)/a.wav", "_none/a.wav", "007/._a.wav"):
        write_talk(tmp_path / name)
    (tmp_path / "007" / "notes.txt").touch()
    (tmp_path / "007" / "loop").symlink_to(tmp_path)
    assert [
        (example.audio.relative_to(tmp_path).as_posix(), example.meanings)
        for example in read_examples(tmp_path)
    ] == [
        ("007/a.flac", (Meaning("007"),)),
        ("007/ann/b.WAV", (Meaning("007"),)),
        ("_none/a.wav", ()),
        ("light(room=attic)/a.wav", (Meaning("light", {"room": "attic"}),)),
    ]
    write_talk(tmp_path / "loose.wav")
    with pytest.raises(SluError, match=r"loose\.wav: has no label"):
        read_examples(tmp_path)


def test_a_folder_of_clips_beside_a_table_is_not_taken_for_a_label(tmp_path):
    write_talk(tmp_path / "clips" / "a.wav")
    (tmp_path / "labels.csv").touch()
    with pytest.raises(SluError, match=r"did you mean .*labels\.csv"):
        read_examples(tmp_path)


def test_an_empty_table_is_called_so(table):
    with pytest.raises(SluError, match=r"table\.csv: the file is empty"):
        table("\r\n")


def test_fluent_speech_commands(table, tmp_path):
    header = ",path,speakerId,transcription,action,object,location\n"
    test = table(header + "0,wavs/speakers/s/2.wav,s,Louder,increase,volume,none", "data/test_data.csv")
    train = table(header + "0,wavs/speakers/s/1.wav,s,Lights,activate,lights,attic", "data/train_data.csv")
    meanings = (Meaning("increase", {"object": "volume"}),)
    assert test == [Example(audio=tmp_path / "wavs/speakers/s/2.wav", speaker="s", meanings=meanings)]
    assert read_examples(tmp_path) == train
    assert read_all([tmp_path], split="test") == test


def test_slurps_values_are_the_tokens_that_its_scorer_takes(table):
    record = {
        "sentence": "find Ann's mail",
        "sentence_annotation": "find [person : Ann's] mail",
        "tokens": [{"surface": word} for word in ("find", "Ann", "'s", "mail")],
        "entities": [{"type": "person", "span": [1, 2]}],
        "intent": "email_query",
        "recordings": [],
    }
    assert table(json.dumps(record), "test.jsonl")[0].meanings[0].slots == {"person": "ann 's"}


def test_slurp(table, tmp_path, caplog):
    record = {
        "sentence": "ring at six or seven am",
        "sentence_annotation": "ring at [time : six] or [time : seven am]",
        "scenario": "alarm",
        "action": "set",
        "recordings": [{"file": "a.flac"}, {"file": "b.flac"}],
    }
    meanings = (Meaning("alarm_set", {"time": "six", "time_2": "seven am"}),)
    assert table(json.dumps(record), "dataset/slurp/train.jsonl") == [
        Example(text=record["sentence"], meanings=meanings)
    ]
    assert "read as text" in caplog.text
    with pytest.raises(SluError, match=':1: "sentence" must be text'):
        table(json.dumps(record | {"sentence": None}), "dataset/slurp/test.jsonl")
    clips = [write_talk(tmp_path / "audio" / name) for name in ("slurp_real/a.flac", "slurp_synth/b.flac")]
    assert read_examples(tmp_path) == [Example(audio=clip, meanings=meanings) for clip in clips]
