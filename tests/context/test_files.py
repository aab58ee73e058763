import pandas as pd
import pytest

from rhosweep import InputError, TextMonitor, context
from rhosweep.analysis.context import columns
from tests.context.made_up import reviews, write

SHORT = ["Great product", "Broke after a week", "Love it", "Terrible battery life", "Works fine"]


@pytest.mark.parametrize(
    "lines",
    [
        SHORT * 4,
        ["The only review"],
        ["Great", *SHORT],
        ["great battery life", "poor sound quality", "nice bright screen"],
        ["Great product, works well", "Broke fast, never again", "Love it, really good"],
        ["#1 product in the world", "# of stars is five", *SHORT],
        ["100% cotton, costs $1,000", *SHORT],
        ["Loud,clear and cheap", "Broke fast,sadly,so avoid it", "Fine for the price"],
        ['"An open quote', "swallows nothing", 'before a closing one"', *SHORT],
    ],
)
def test_every_line_of_a_text_file_is_a_text(tmp_path, lines):
    (path := tmp_path / "a.txt").write_text("\n\n".join(lines))
    assert TextMonitor(path).train.texts.to_pylist() == lines


@pytest.mark.parametrize("name", ["text", "body", "Review Text"])
@pytest.mark.parametrize("options", [{}, {"index": False}, {"index": False, "sep": ";"}])
def test_a_lone_column_that_pandas_saved(tmp_path, name, options):
    texts = [*SHORT, 'Loud, "clear"\nand cheap; good', "#1 for me"]
    pd.DataFrame({name: texts}).to_csv(path := tmp_path / "a.csv", **options)
    corpus = TextMonitor(path).train
    assert (corpus.texts.to_pylist(), corpus.labels) == (texts, None)


@pytest.mark.parametrize("end", [";", ",", ",,"])
def test_a_lone_column_that_a_spreadsheet_padded(tmp_path, end):
    rows = ["text", '"Loud; clear,\nand cheap"', "", *SHORT]
    (path := tmp_path / "a.csv").write_text("".join(f"{row}{end}\n" for row in rows))
    assert TextMonitor(path).train.texts.to_pylist() == ["Loud; clear,\nand cheap", *SHORT]


def test_no_separator_makes_each_line_a_text(tmp_path):
    lines = ["Loud,clear and cheap", "Broke fast,sadly", "NA"]
    (path := tmp_path / "a.csv").write_text("\n".join(["review", *lines]))
    assert TextMonitor(path, separator="none").train.texts.to_pylist() == lines


@pytest.mark.parametrize(("name", "labelled"), [("a.csv", 1), ("a.csv.gz", 1), ("a.csv.gz", 0)])
def test_too_much_text_is_refused(tmp_path, monkeypatch, name, labelled):
    frame = pd.DataFrame({"text": SHORT * 40, "label": [0, 1] * 100})
    frame.iloc[:, : 1 + labelled].to_csv(path := tmp_path / name, index=False)
    monkeypatch.setattr(columns, "MOST_BYTES", 1000)
    with pytest.raises(InputError, match="over the limit"):
        TextMonitor(path)


def test_a_table_with_spaces_after_its_commas_is_no_prose(tmp_path):
    rows = [f"{place % 2}, {text}" for place, text in enumerate(SHORT)]
    (path := tmp_path / "a.txt").write_text("\n".join(["label, text", *rows]))
    assert TextMonitor(path).train.labels.tolist() == list("01010")
    path.write_text("\n".join(["label, text", *rows, "1, loud, clear"]))
    with pytest.raises(InputError, match="line 7"):
        TextMonitor(path)


def test_a_new_file_may_have_something_else_at_the_targets_position(tmp_path):
    texts, labels = reviews(150)
    train = write(tmp_path / "a.csv", label=labels, text=texts)
    new = write(tmp_path / "b.csv", id=range(150), text=texts)
    assert context(train, new, target=1)[0].similarity == 1
