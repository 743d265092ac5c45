import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from tests.readers.writing import (
    IDS,
    OTHER,
    PRESENT,
    WORDS,
    A,
    B,
    N,
    Y,
    assert_holds,
    cell,
    load,
    refusal,
    save_v5,
    save_v73,
)

SQUARE = np.random.default_rng(1).normal(size=(N, N))
SHUFFLE = np.random.default_rng(2).permutation(N) + 1
ZEROED = [A * PRESENT[:, :1], B * PRESENT[:, 1:]]


@pytest.fixture(params=[save_v5, save_v73])
def mat(request, tmp_path):
    return lambda **variables: request.param(tmp_path / "data.MAT", variables)


LAYOUTS = {
    "cell in a row": {"X": cell(A, B), "Y": Y},
    "cell in a column": {"X": cell(A.T, B.T, column=True), "Y": Y[:, None] + 1.0},
    "mixed directions": {"X": cell(A, B.T), "Y": Y},
    "numbered": {"X10": B, "X2": A, "gt": Y},
    "named": {"colour": A, "shape": B, "answer": Y},
    "X and Y are views": {"X": A, "Y": B, "gnd": Y},
    "struct": {"set": {"views": cell(A, B), "labels": Y}},
    "struct of views": {"views": {"a": A, "b": B}, "labels": Y},
    "nested cell": {"all": cell(cell(A, B), Y)},
    "sparse": {"X": cell(sparse.csc_matrix(A.T), sparse.csc_matrix(B.T)), "Y": Y},
    "cell of strings": {"X": cell(A, B), "Y": cell(*map(str, WORDS))},
    "char matrix": {"X": cell(A, B), "Y": WORDS},
    "cell of numbers": {"X": cell(A, B), "Y": cell(*Y)},
    "one-hot": {"X1": A, "X2": B, "T": np.eye(3)[Y]},
    "one-hot of signs": {"X1": A, "X2": B, "Y": 2 * np.eye(3)[Y].T - 1},
    "sparse one-hot": {"X1": A, "X2": B, "Y": sparse.csc_matrix(np.eye(3)[Y])},
    "labels twice": {"a": A, "b": B, "gt": Y, "hot": np.eye(3)[Y], "y": Y + 1},
    "labels in a cell": {"X": cell(A, B), "truth": cell(Y, Y)},
    "labels in columns": {"X1": A, "X2": B, "y0": np.column_stack([Y, Y])},
    "labels among the views": {"X": cell(A, B, Y[:, None])},
    "labels in a view": {"X": cell(np.column_stack([A, Y]), B), "Y": Y + 1},
    "row numbers in a view": {"X": cell(np.column_stack([np.arange(N), A]), B), "Y": Y},
    "order among the views": {"X": cell(A, B, SHUFFLE), "Y": Y},
    "bystanders": {
        "X1": A, "X2": B, "Y": Y, "perm": SHUFFLE, "fold": OTHER, "k": 3, "about": "text",
        "centres": A[:3], "weight": A[:, 0], "classes": cell("ant", "bee", "cricket"), "W": SQUARE,
    },
    "labels in a sparse view": {"X": cell(sparse.csc_matrix(np.c_[A, Y]), B), "Y": Y},
    "IDs in a view": {"X": cell(np.c_[3 * SHUFFLE, A], B), "Y": Y, "ids": 3 * SHUFFLE},
    "orders of the rows": {"a": A, "b": B, "Y": Y, "runs": np.stack([SHUFFLE, SHUFFLE[::-1]])},
    "masks of parts": {"a": A, "b": B, "p": Y, "train_mask": OTHER, "val_mask": 1 - OTHER},
    "one view twice": {"a": A, "b": B, "copy": A.T, "Y": Y},
    "the same views twice": {"X": cell(A, B), "X1": A.T, "X2": B.T, "Y": Y},
    "train and test": {
        "X1_train": A[:20], "X1_test": A[20:], "X2_train": B[:20], "X2_test": B[20:],
        "y_train": Y[:20], "y_test": Y[20:],
    },
    "equal halves in columns": {
        "trainX": cell(A[:15].T, B[:15].T), "testX": cell(A[15:].T, B[15:].T),
        "trainLabel": Y[:15], "testLabel": Y[15:],
    },
    "structs of train and test": {
        "train": {"X": cell(A[:20], B[:20]), "Y": Y[:20]},
        "test": {"X": cell(A[20:], B[20:]), "Y": Y[20:]},
    },
}  # fmt: skip


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts_need_no_option(mat, layout):
    data = load(mat(**LAYOUTS[layout]))
    assert_holds(data)
    assert data.present is None


AMBIGUOUS = {
    "two cells": ({"X": cell(A, B), "Z": cell(B, A), "Y": Y}, {"views": "X"}),
    "a stranger": ({"X1": A, "X2": B, "pca": A[:, :2], "Y": Y}, {"views": "X1+X2"}),
    "two named labels": ({"X": cell(A, B), "gt": Y, "label": OTHER}, {"labels": "gt"}),
    "two unnamed labels": ({"X": cell(A, B), "p": Y, "q": OTHER}, {"labels": "p"}),
    "two datasets": (
        {"P": cell(A, B), "Q": cell(A[:20], B[:20]), "y1": Y, "y2": Y[:20]},
        {"views": "P"},
    ),
    "labels in each view": ({"X": cell(np.c_[A, Y], np.c_[Y, B])}, {"labels": "X{1}:5"}),
    "perhaps IDs": ({"a": np.c_[7 * SHUFFLE, A], "b": B, "Y": Y}, {"id": "a:1"}),
    "perhaps a mask": ({"X": cell(A, B), "M": PRESENT, "Y": Y}, {"mask": "none"}),
}


@pytest.mark.parametrize("case", AMBIGUOUS)
def test_the_message_names_the_option_that_settles_it(mat, case):
    variables, options = AMBIGUOUS[case]
    path = mat(**variables)
    ((name, value),) = options.items()
    assert f"{name}={value}" in refusal(path)
    assert_holds(load(path, **options))


@pytest.mark.parametrize(
    ("variables", "options", "cause"),
    [
        ({"X": cell(A, B[:-1]), "Y": Y}, {}, "differ in their number of samples"),
        ({"X": cell(A, B[:-1])}, {}, "differ in their number of samples"),
        ({"X1": A, "X2": B, "X3": B[:9], "Y": Y}, {}, "differ in their number of samples"),
        ({"a": A, "b": B, "c": A[:-1], "Y": Y}, {}, "differ in their number of samples"),
        ({"a": A, "b": B[:-1], "Y": Y}, {"views": "a+b"}, "differ in their number of samples"),
        ({"X": cell(A, B), "Y": Y[:-1]}, {}, "29 labels"),
        ({"X": cell(A, B), "Y": Y[:-1]}, {"labels": "Y"}, "each of the 30 samples"),
        ({"X": cell(A, np.where(B > 1, np.inf, B)), "Y": Y}, {}, "infinite"),
        ({"X": cell(A, B * 1j), "Y": Y}, {}, "complex"),
        ({"X": cell(A, B)}, {}, "labels="),
        ({"X": A}, {"labels": "X:5"}, "no column"),
        ({"k": 3}, {}, "no matrix"),
        ({"fea": cell(A, B), "Y": Y}, {"views": "feat"}, "Unknown variable"),
        ({"X": cell(A, B), "Y": Y}, {"views": "X+Y", "labels": "Y"}, "both"),
        ({"X": cell(A, B), "Y": Y}, {"mask": "Y"}, "0 or 1"),
        ({"X": cell(A, B), "Y": Y}, {"sep": "tab"}, "tables only"),
        ({"X": cell(A, B), "Y": Y}, {"samples": "up"}, "rows, columns"),
        ({"X": cell(A, B), "Y": Y}, {"lables": "Y"}, "'labels'"),
    ],
)
def test_errors_name_the_cause(mat, variables, options, cause):
    assert cause in refusal(mat(**variables), **options)


def test_labels_in_the_last_row_of_a_matrix(mat):
    path = mat(a=np.c_[A, Y].T, b=B.T)
    assert "labels=a:5,samples=columns" in refusal(path, need_labels=False)
    assert_holds(load(path, labels="a:5", samples="columns"))
    assert_holds(load(path, labels="none", need_labels=False), [np.c_[A, Y], B], None)


def test_a_full_bin_of_a_histogram_is_not_an_id(mat):
    counts = np.c_[np.round(abs(A)), 97 * SHUFFLE]
    assert_holds(load(mat(X=cell(counts, B), Y=Y)), [counts, B])


def test_labels_that_are_turned_off_stay_out_of_the_features(mat):
    data = load(mat(X=cell(A, B, Y)), labels="none", need_labels=False)
    assert_holds(data, labels=None)


def test_notes_say_how_the_file_was_read(mat):
    data = load(mat(X1=A.T, X2=B, gt=Y, k=3, names=cell(*IDS)))
    assert data.ids == IDS
    assert data.view_names == ("X1", "X2")
    for fact in ("Views: X1, X2", "in rows: X1.", "Labels: gt", "IDs: names", "Ignored: k"):
        assert fact in " ".join(data.notes)


def test_a_square_view_lies_like_the_others(mat):
    assert_holds(load(mat(X=cell(SQUARE.T, B.T), Y=Y)), (SQUARE, B))
    assert_holds(load(mat(X=cell(SQUARE, B), Y=Y)), (SQUARE, B))


def test_square_views_alone_need_a_direction_unless_symmetric(mat):
    path = mat(X=cell(SQUARE, 2 * SQUARE), Y=Y)
    assert "samples=columns" in refusal(path)
    assert_holds(load(path, samples="columns"), (SQUARE.T, 2 * SQUARE.T))
    kernel = SQUARE + SQUARE.T
    assert_holds(load(mat(X=cell(kernel, -kernel), Y=Y)), (kernel, -kernel))


def test_unlabelled_views_of_one_shape_need_a_direction(mat):
    path = mat(X=cell(SQUARE[:, :12], SQUARE[:, 12:24]))
    assert "samples=rows" in refusal(path, need_labels=False)
    assert load(path, samples="rows", need_labels=False).view_dims == (12, 12)


@pytest.mark.parametrize("axis", [0, 2])
def test_image_stacks_are_flattened(mat, axis):
    images = SQUARE[:, :20].reshape(N, 4, 5)
    data = load(mat(X=cell(np.moveaxis(images, 0, axis), B), Y=Y))
    assert_holds(data, (SQUARE[:, :20], B))
    assert data.image_shapes == ((4, 5), None)


def test_views_stacked_in_one_array(mat):
    assert_holds(load(mat(X=np.stack([B, -B]), Y=Y)), (B, -B))


def test_a_struct_array_holds_one_view_in_each_element(tmp_path):
    views = np.array([(A, "a"), (B, "b")], dtype=[("data", object), ("title", object)])
    assert_holds(load(save_v5(tmp_path / "a.mat", {"view": views, "Y": Y})))


@pytest.mark.parametrize(
    "variables",
    [
        {"X": cell(*(np.where(view == 0, np.nan, view) for view in ZEROED))},
        {"X": cell(*ZEROED), "M": PRESENT},
        {"X": cell(*ZEROED), "M": ~PRESENT.T},
        {"a": ZEROED[0], "b": sparse.csc_matrix(ZEROED[1]), "c": PRESENT},
        {"X": cell(*ZEROED), "rows": cell(*(np.flatnonzero(flags) + 1 for flags in PRESENT.T))},
        {"X": cell(*ZEROED), "has1": PRESENT[:, 0], "has2": PRESENT[:, 1]},
        {"X": cell(*ZEROED, PRESENT)},
        {"X": cell(A, B), "mask": PRESENT},
        {"X": cell(A, B), "missing": ~PRESENT},
    ],
)
def test_missing_views(mat, variables):
    data = load(mat(**variables, Y=Y))
    assert_holds(data, ZEROED)
    np.testing.assert_array_equal(data.present, PRESENT)


def test_zero_rows_without_a_mask_are_data(mat):
    assert load(mat(X=cell(*ZEROED), Y=Y)).present is None


def test_one_of_several_masks_is_chosen_by_name(mat):
    path = mat(X=cell(A, B), Y=Y, folds=cell(PRESENT[::-1], ~PRESENT))
    assert "mask=folds{1}" in refusal(path)
    np.testing.assert_array_equal(load(path, mask="~folds{2}").present, PRESENT)


def test_two_one_hot_classes_are_not_a_mask_of_two_views(mat):
    data = load(mat(X=cell(A, B), gt=OTHER, hot=np.eye(2)[OTHER]))
    assert_holds(data, labels=OTHER)
    assert data.present is None


def test_a_binary_view_is_not_a_mask(mat):
    bits = SQUARE[:, :5] > 0
    assert_holds(load(mat(a=A, b=B, c=bits, Y=Y)), (A, B, bits))


def test_npz_keeps_samples_in_rows(tmp_path):
    views = SQUARE[:, :12], SQUARE[:, 12:24]
    np.savez(tmp_path / "a.npz", *views, ids=np.array(IDS, dtype="S"))
    data = load(tmp_path / "a.npz", need_labels=False)
    assert_holds(data, views, None)
    assert data.ids == IDS


@given(
    n=st.integers(12, 40),
    widths=st.lists(st.integers(2, 60), min_size=2, max_size=11),
    form=st.sampled_from(["v5", "v7.3", "npz"]),
    turned=st.booleans(),
    in_cell=st.booleans(),
    base=st.integers(-1, 1),
)
def test_round_trip(tmp_path_factory, n, widths, form, turned, in_cell, base):
    rng = np.random.default_rng(n)
    views = [rng.normal(size=(n, width + (width == n))) for width in widths]
    labels = rng.permutation(np.arange(n) % 3)
    stored = {f"v{i + 1}": view.T if turned else view for i, view in enumerate(views)}
    path = tmp_path_factory.mktemp("trip") / ("a.npz" if form == "npz" else "a.mat")
    if form == "npz":
        np.savez_compressed(path, **stored, c=labels + base)
    else:
        stored = {"v": cell(*stored.values())} if in_cell else stored
        (save_v5 if form == "v5" else save_v73)(path, {**stored, "c": labels + base})
    assert_holds(load(path), views, labels)
