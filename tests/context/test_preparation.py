import pytest

from rhosweep import InputError, TextMonitor, context
from rhosweep.analysis.context import preparation
from tests.context.made_up import reviews


def stems(*texts, **options):
    corpus = TextMonitor(["anchor", *texts], **options).train
    return [{corpus.terms[c] for c in corpus.word_sets[[r]].indices} for r in range(1, len(corpus))]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The BATTERIES, the battery!", {"batteri"}),
        ("It is not bad, never working", {"notbad", "neverwork"}),
        ("doesn't work; don\u2019t buy; cannot charge", {"notwork", "notbuy", "notcharg"}),
        ("Like it or not. Great", {"like", "great"}),
        ('not "good"', {"notgood"}),
        ("bad acting", {"act"}),
        ("they're sure it's Sony's", {"sure", "soni"}),
        ("plot<br /><br />&quot;twist&quot; https://example.org/page 12345", {"plot", "twist"}),
        ("cafe\u0301 caf\xe9\xa0\ufb01lm", {"caf\xe9", "film"}),
        ("!!!", set()),
    ],
)
def test_a_text_becomes_its_stems(text, expected):
    assert stems(text) == [expected]


def test_a_negation_does_not_reach_the_next_document():
    assert stems("maybe not", "good") == [{"mayb"}, {"good"}]


def test_batches_do_not_matter(monkeypatch):
    texts = reviews(30, 0.5)[0]
    whole = stems(*texts)
    monkeypatch.setattr(preparation, "_BATCH_BYTES", 100)
    assert stems(*texts) == whole


def test_a_stem_is_shown_in_its_commonest_spelling():
    (found,) = context(["loud"], ["batteries not working", "battery not working", "battery"])
    assert found.new_words == ["battery", "not working"]


def test_another_language_has_its_own_stemmer_and_stop_words():
    assert stems("Die Katzen sind nicht eine Katze", language="German") == [{"katz"}]
    with pytest.raises(InputError, match="Did you mean 'german'"):
        TextMonitor(["Katze"], language="germn")


def test_text_that_is_not_english_is_compared_and_pointed_out():
    arabic = ["المطعم ممتاز والخدمة سريعة"] * 20
    found = context(arabic, arabic, reviews(20)[0])
    assert [one.similarity for one in found] == [1, 0]
    notes = [note for note in found.monitor.notes if "does not look like English" in note]
    assert [note.partition(" does")[0] for note in notes] == ["the training texts", "new texts 1"]


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        ([], "there is no text"),
        (["", "  ", None], "there is no text"),
        (["it is so", "42 !"], "no words are left"),
        (["这家餐厅的服务非常好", "电池用了两天就坏了"], "segment it first"),
        ([1, 2], "a list of strings"),
        ({"text": ["good"]}, "a list of strings"),
        ((["good", "poor"], [1]), "2 texts but 1 label"),
    ],
)
def test_what_cannot_be_compared_says_why(texts, cause):
    for pair in ((texts, ["good"]), (["good"], texts)):
        with pytest.raises(InputError, match=cause):
            context(*pair)


def test_segmented_chinese_keeps_its_short_words():
    assert stems("餐厅 的 服务") == [{"餐厅", "服务"}]
