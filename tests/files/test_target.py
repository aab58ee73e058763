"""Choosing the target, and refusing one that is not a set of classes."""

import pytest

from rhosweep.data_gen.schema import Feature, Schema
from tests.files.reading import HEADER, assert_rows, declare, read, refusal

LABEL_FIRST = declare("Label {n,p}", "x real", "colour {red,blue}") + "p,5,red\nn,6,blue\n"


@pytest.mark.parametrize("target", ["Label", "label", " LABEL ", 1, "1", -3, "-3"])
def test_the_target_is_found_and_leaves_the_features(save, target):
    path = save(LABEL_FIRST)
    features = (Feature("x"), Feature("colour", ("red", "blue")))
    assert read(path, target=target)[0] == Schema(features, ("n", "p"), "Label")
    assert_rows(path, [[5, 0], [6, 1]], [1, 0], target=target)


def test_the_target_is_last_unless_named_and_that_is_said(save, caplog):
    read(save(HEADER + "1,n\n2,p\n"))
    assert not caplog.text
    assert_rows(save(LABEL_FIRST.replace("Label", "mood")), [[1, 5], [0, 6]], [0, 1])
    assert "predicting the last column, 'colour'" in caplog.text


def test_a_label_that_is_not_last_never_stays_a_feature_unasked(save):
    path = save(LABEL_FIRST)
    assert refusal(path) == ": the target could be 'Label' or 'colour'; set `target`"
    assert read(path, target="colour")[0].features[0].name == "Label"
    assert read(path, drop="label")[0].target == "colour"
    assert "'class' or 'label'" in refusal(save("class,label,x\na,b,0.5\nb,a,1.5\n", "a.csv"))


@pytest.mark.parametrize("last", ["{}.5", "2024-01-1{}", "checked"])
def test_a_label_is_the_target_if_the_last_column_cannot_be(save, caplog, last):
    rows = "".join(f"{'np'[i % 2]},{last.format(i)}\n" for i in range(6))
    schema, _, labels = read(save("Label,x\n" + rows, "a.csv"))
    assert ([f.name for f in schema.features], labels) == (["x"], [0, 1] * 3)
    assert "taking 'Label' as the target" in caplog.text


@pytest.mark.parametrize("target", ["lable", 0, 4, -4, ""])
def test_a_miss_lists_the_columns(save, target):
    assert "Label, x, colour" in refusal(save(LABEL_FIRST), target=target)


def test_an_exact_name_beats_another_case_and_a_position(save):
    path = save(declare("ab {n,p}", "AB {n,p}", "1 {n,p}") + "n,n,n\np,p,p\n")
    assert [read(path, target=t)[0].target for t in ("AB", "1", 1)] == ["AB", "1", "ab"]
    assert "fits columns 1 and 2" in refusal(path, target="Ab")


@pytest.mark.parametrize(
    ("kind", "values", "classes"),
    [("numeric", ("10", "-1", "2.0"), ("-1", "2", "10")), ("string", "cab", ("a", "b", "c"))],
)
def test_undeclared_classes_are_sorted(save, kind, values, classes):
    path = save(declare("x real", f"y {kind}") + "".join(f"7,{value}\n" for value in values))
    assert read(path)[0] == Schema((Feature("x"),), classes, "y")
    assert_rows(path, [[7]] * 3, [2, 0, 1])


def test_rows_with_no_label_are_left_out_and_counted(save, caplog):
    assert_rows(save(HEADER + "1,n\n2,?\n3,p\n"), [[1], [3]], [0, 1])
    assert "no label, 1 of 3" in caplog.text


@pytest.mark.parametrize(
    ("kind", "values", "reason"),
    [
        ("real", [1, 2.5], "line 6, column 2 ('y'): the target is continuous: 2.5"),
        ("real", [1, "inf"], "is continuous: inf"),
        ("integer", list(range(51)) * 9, "is continuous: it has over 50 values"),
        ("integer", range(20), "20 values in 20 rows"),
        ("string", range(10_001), "is free text"),
        ("date", ["2024-01-01"], "holds dates"),
        ("{n,p}", "pp?", "has a single class, 'p'"),
        ("real", [1, 1.0], "has a single class, '1'"),
        ("{n,p}", "??", "is missing in every row"),
    ],
)
def test_a_target_without_classes_is_refused(save, kind, values, reason):
    path = save(declare("x real", f"y {kind}") + "".join(f"7,{value}\n" for value in values))
    assert reason in refusal(path)


def test_a_last_column_of_ids_is_not_taken_for_classes(save):
    path = save("polarity,user_id\n" + "".join(f"{i % 2},{i % 60}\n" for i in range(300)), "a.csv")
    assert "the target holds ids, by its name: it has over 50 values" in refusal(path)
    assert len(read(path, nominal="user_id")[0].classes) == 60


def test_a_target_alone_is_refused(save):
    assert "no column besides the target" in refusal(save(declare("y {n,p}") + "n\np\n"))
