import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.readers.writing import (
    IDS,
    LABELS,
    LEFT,
    NAMES,
    OTHER,
    PRESENT,
    RIGHT,
    SHUFFLE,
    TABLE,
    WIDE,
    WORDS,
    A,
    B,
    N,
    Y,
    assert_holds,
    load,
    refusal,
    text,
)

ZEROED = [A * PRESENT[:, :1], B * PRESENT[:, 1:]]


CLEAN = text(TABLE)


SPELLINGS = {
    "clean": CLEAN,
    "semicolons and decimal commas": text(TABLE, sep=";", decimal=","),
    "quoted decimal commas": text(TABLE, decimal=","),
    "tabs": text(TABLE, sep="\t"),
    "spaces": text(TABLE, sep=" ").replace(" ", "  "),
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "blank lines": "\n" + CLEAN.replace("\n", "\n\n"),
    "empty rows": CLEAN.replace("\n", "\n" + "," * 11 + "\n"),
    "title": "Results, spring\n\n" + CLEAN,
    "padded title": "Results,2024" + "," * 10 + "\n" + CLEAN,
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "index": text(TABLE, index=True),
    "shuffled index": text(TABLE.set_axis(SHUFFLE * 3), index=True),
    "index saved twice": text(TABLE.rename_axis("Unnamed: 0").reset_index(), index=True),
    "row names of R": text(TABLE, index=True, index_label=False),
    "upper case": text(TABLE.rename(columns=str.upper)),
    "numeric labels": text(WIDE.assign(Class=Y + 1)),
    "labels by no usual name": text(WIDE.assign(cultivar=Y)),
    "labels twice": text(TABLE.assign(code=Y)),
    "one-hot labels": text(WIDE.join(pd.get_dummies(WORDS, prefix="class"))),
    "dates with points": text(TABLE.assign(day=[f"{i % 28 + 1:02d}.03.2024" for i in range(N)])),
    "timestamps": text(TABLE.assign(timestamp=10**9 + 60 * SHUFFLE)),
    "an empty column of labels": text(TABLE.assign(target="")),
    "other roles": text(TABLE.assign(subject_id=OTHER + 7, fold=OTHER, site=list("pq") * 15)),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_one_table_however_it_was_saved(folder, spelling):
    assert_holds(load(folder(all=SPELLINGS[spelling]) / "all.csv"))


FOLDERS = {
    "text labels": {"a": LEFT, "b": RIGHT, "diet": LABELS},
    "numeric labels": {"a": LEFT, "b": RIGHT, "c": pd.DataFrame({"kind": Y})},
    "no headers": {
        k: text(t, header=False) for k, t in {"a": LEFT, "b": RIGHT, "c": LABELS}.items()
    },
    "numbered headers": {"a": pd.DataFrame(A), "b": pd.DataFrame(B), "y": pd.DataFrame(Y)},
    "indexes": {k: text(pd.DataFrame(t), index=True) for k, t in {"a": A, "b": B, "y": Y}.items()},
    "labels in a row": {"a": LEFT, "b": RIGHT, "y": ",".join(map(str, Y))},
    "labels saved as floats": {"a": LEFT, "b": RIGHT, "y": "\n".join(f"{y:.18e}" for y in Y)},
    "one-hot file": {"a": LEFT, "b": RIGHT, "labels": pd.DataFrame(np.eye(3)[Y], columns=[*"pqr"])},
    "labels in one view": {"a": LEFT.assign(target=Y), "b": RIGHT},
    "labels in each view": {"a": LEFT.assign(kind=Y), "b": RIGHT.assign(kind=Y)},
    "labels also in a view": {"a": LEFT.assign(z=Y + 5), "b": RIGHT, "diet": LABELS},
    "labels last, no headers": {
        "a": text(LEFT.assign(y=Y), header=False),
        "b": text(RIGHT.assign(y=Y), header=False),
    },
    "titles": {"a": "Sizes\n" + text(LEFT), "b": RIGHT, "diet": "Food\n" + text(LABELS)},
    "a title and an empty cell": {"a": LEFT, "b": RIGHT, "diet": 'Food\n""\n' + text(LABELS)},
    "a separator after labels": {"a": LEFT, "b": RIGHT, "c": text(LABELS).replace("\n", ",\n")},
    "spacing in one": {"a": text(LEFT).replace("\n", "\n,,,\n", 3), "b": RIGHT, "c": LABELS},
    "metadata": {"a": LEFT, "b": RIGHT, "metadata": LABELS.assign(age=B[::-1, 0])},
    "train and test": {"train": text(TABLE[:15], sep=";", decimal=","), "test": TABLE[15:]},
    "x and y are views": {"x": LEFT, "y": RIGHT, "z": LABELS},
}


@pytest.mark.parametrize("case", FOLDERS)
def test_one_table_per_view(folder, case):
    data = load(folder(**FOLDERS[case]))
    assert_holds(data)
    assert data.ids is None


@pytest.mark.parametrize(
    ("heading", "ids"),
    [
        ("id", IDS),
        ("mouse", IDS),
        ("mouse", [str(int(i) + 1000) for i in IDS]),
        ("", [f"sample_{i}" for i in IDS]),
        ("PatientID", [f"1_{i}" for i in IDS]),
    ],
)
def test_tables_are_aligned_by_id_in_the_order_of_the_first_view(folder, heading, ids):
    left, right, labels = (t.assign(**{heading: ids}) for t in (LEFT, RIGHT, LABELS))
    data = load(folder(a=labels[::-1], b=left, c=right.iloc[SHUFFLE]))
    assert_holds(data)
    assert data.ids == ids
    assert "c.csv were matched by ID" in " ".join(data.notes)


@pytest.mark.parametrize("options", [{}, {"samples": "columns"}])
def test_a_sheet_of_annotations_keeps_its_rows_beside_turned_views(folder, options):
    a, b = (text(table.set_axis(NAMES).T, index=True) for table in (LEFT, RIGHT))
    path = folder(a=a, b=b, metadata=LABELS.assign(sample=NAMES, age=B[:, 0])[::-1])
    assert_holds(load(path, **options))


KEYED = LEFT.assign(id=IDS, label=Y)


@pytest.mark.parametrize(
    ("tables", "cause"),
    [
        ({"a": KEYED, "b": RIGHT.assign(id=[f"x{i}" for i in IDS])}, "such as 'x"),
        ({"a": KEYED, "b": RIGHT.assign(id=[IDS[1], *IDS[1:]])}, "more than once"),
        ({"a": KEYED, "b": RIGHT.assign(id=IDS[::-1]), "c": RIGHT}, "c.csv has none"),
        ({"a": KEYED, "b": RIGHT[:-1]}, "a.csv has 30, b.csv has 29"),
        ({"a": LEFT.assign(label=Y), "b": RIGHT.assign(label=Y[::-1])}, "More than one"),
        ({"a": LEFT.assign(group=OTHER), "b": RIGHT, "c": LABELS}, "More than one"),
        ({"a": LEFT, "b": "\n".join(["diet", "rare", *WORDS[1:]])}, "line 3, below 'rare'"),
        ({"a": CLEAN[:-40]}, "Line 31"),
        ({"a": CLEAN.replace(str(A[1, 0]), "#DIV/0!")}, "Line 3 of a.csv has '#DIV/0!'"),
        ({"a": CLEAN.replace(str(A[1, 0]), "-inf")}, "infinite"),
        ({"a": text(TABLE.assign(v1_share=[f"{i}%" for i in Y]))}, "'0%'|'1%'|'2%'"),
        ({"a": CLEAN + "Total" + ",1" * 11}, "summary"),
        ({"a": CLEAN + "Mean" + ",1" * 11 + "\nSD" + ",1" * 11}, "summary"),
        ({"train": TABLE[:15], "test": WIDE[15:]}, "parts with different samples"),
        ({"a": CLEAN.replace("\n", "\n" + "cm," * 11 + "\n", 1)}, "header=2"),
        ({"a": CLEAN.replace("\n", "\n" + "," * 11 + "name\n", 1)}, "Line 2"),
        ({"a": CLEAN.partition("\n")[0]}, "no rows"),
        ({"a": WIDE}, "labels="),
        ({"a": LABELS}, "no columns of numbers"),
        ({"a": "p\tq\n1,234\t5\n2,500\t6\n"}, "decimal=comma"),
    ],
)
def test_errors_name_the_cause(folder, tables, cause):
    message = refusal(folder(**tables))
    assert any(part in message for part in cause.split("|"))


@pytest.mark.parametrize(
    ("tables", "options"),
    [
        ({"a": TABLE.assign(category=OTHER)}, {"labels": "label"}),
        ({"a": TABLE.assign(age=A[::-1, 0])}, {"views": "v1+v10"}),
        ({"a": LEFT, "b": RIGHT, "diet": LABELS, "sex": LABELS[::-1]}, {"labels": "diet.csv:diet"}),
        ({"a": LEFT.assign(kind=Y), "b": RIGHT}, {"labels": "a.csv:kind"}),
        ({"a": LEFT.assign(spin=Y), "b": RIGHT}, {"labels": "a.csv:spin"}),
        ({"a": LEFT.assign(tag=SHUFFLE * 9), "b": RIGHT, "c": LABELS}, {"id": "a.csv:tag"}),
        (
            {"a": LEFT.set_axis(range(400, 440, 10), axis=1).assign(fruit=WORDS), "b": RIGHT},
            {"header": "1"},
        ),
        (
            {"a": LEFT.set_axis(SHUFFLE * 9).reset_index(names="tag"), "b": RIGHT, "c": LABELS},
            {"id": "a.csv:tag"},
        ),
        (
            {"a": text(LEFT.T, header=False), "b": text(RIGHT.T, header=False), "c": LABELS},
            {"samples": "columns"},
        ),
    ],
)
def test_the_message_names_the_option_that_settles_it(folder, tables, options):
    path = folder(**tables)
    ((name, value),) = options.items()
    assert f"{name}={value}" in refusal(path)
    assert_holds(load(path, **options))


@pytest.mark.parametrize(
    "views", ["V1+v10", "v1_+v10_", "v1_*+*_g?", "1:4+v10_g0:v10_g6", "1:4+5:12"]
)
def test_ways_to_name_groups_of_columns(folder, views):
    assert_holds(load(folder(a=TABLE), views=views))


def test_files_are_chosen_and_ignored_by_name(folder):
    path = folder(a=RIGHT, b=LEFT, diet=LABELS, scrap="")
    assert_holds(load(path, views="b+a.csv", labels="diet", ignore="scrap"))


def test_a_column_can_be_declared_a_feature(folder):
    path = folder(a=LEFT.assign(legs=Y))
    assert "features=a.csv:legs" in refusal(path, need_labels=False)
    data = load(path, features="legs", need_labels=False)
    assert_holds(data, [np.column_stack([A, Y])], None)


@pytest.mark.parametrize(
    ("table", "column"),
    [
        (text(pd.DataFrame(np.c_[Y, np.round(100 * B)]), header=False), "1"),
        (RIGHT.round().assign(digit=Y), "digit"),
    ],
    ids=["by its few values", "by its heading"],
)
def test_labels_among_whole_numbers_are_noticed(folder, table, column):
    assert f"labels=a.csv:{column}" in refusal(path := folder(a=table), need_labels=False)
    assert load(path, labels=column).view_dims == (7,)


def test_sorted_measurements_are_not_a_header(folder):
    rising = np.cumsum(abs(np.c_[A, B]), axis=1)
    data = load(folder(a=text(pd.DataFrame(rising), header=False)), need_labels=False)
    assert_holds(data, [rising], None)


def test_labels_stay_out_of_the_features_when_not_needed(folder):
    path = folder(a=LEFT.assign(label=Y), b=RIGHT)
    assert_holds(load(path, need_labels=False))
    assert_holds(load(path, labels="none", need_labels=False), labels=None)


def test_a_row_of_empty_cells_is_a_missing_view(folder):
    path = folder(a=LEFT[PRESENT[:, 0]].reindex(range(N)), b=RIGHT[PRESENT[:, 1]].reindex(range(N)))
    data = load(path, need_labels=False)
    assert_holds(data, ZEROED, None)
    np.testing.assert_array_equal(data.present, PRESENT)


def test_a_view_of_one_column_with_decimal_commas(folder):
    path = folder(a=text(LEFT[["mass"]], sep=";", decimal=","), b=RIGHT, diet=LABELS)
    assert_holds(load(path), [A[:, 1:2], B])


def test_a_mask_file(folder):
    mask = pd.DataFrame(PRESENT[:, ::-1].astype(int), columns=["b", "a"])
    data = load(folder(a=LEFT, b=RIGHT, mask=mask, diet=LABELS))
    assert_holds(data, ZEROED)


def test_another_encoding_is_an_option(tmp_path):
    (path := tmp_path / "a.CSV").write_text(CLEAN, encoding="utf-16")
    assert "encoding=utf-16" in refusal(path)
    assert_holds(load(path, encoding="utf-16"))


@pytest.mark.parametrize(("once", "usually"), [("b\xa0fly", "b fly"), ("cafe\u0301", "café")])
def test_text_that_looks_the_same_is_one_class(folder, once, usually):
    content = CLEAN.replace("bee", once, 1).replace("bee", usually)
    assert_holds(load(folder(a=content)))


@given(
    values=st.lists(st.floats(-1e12, 1e12).filter(lambda x: x % 1), min_size=24, max_size=24),
    marks=st.sampled_from([",.", ";,", ";.", "\t.", "|."]),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    index=st.booleans(),
    header=st.booleans(),
)
def test_round_trip(tmp_path_factory, values, marks, ending, index, header):
    view = np.reshape(values, (8, 3))
    frame = pd.DataFrame(view, columns=["p", "q", "r"]).assign(kind=["one", "two"] * 4)
    path = tmp_path_factory.mktemp("trip") / "a.csv"
    sep, decimal = marks
    frame.to_csv(path, sep=sep, decimal=decimal, lineterminator=ending, index=index, header=header)
    assert_holds(load(path), [view], [0, 1] * 4)
