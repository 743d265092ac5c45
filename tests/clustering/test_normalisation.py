"""Which views get which normalisation, and how a user says otherwise."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import mvbench
from mvbench.clustering.normalisation import normalised
from mvbench.clustering.samples import read_samples
from mvbench.numerics.counts import normalise_protein, normalise_rna
from mvbench.selection.registry import Registry

RNG = np.random.RandomState(0)
WIDE, NARROW = RNG.poisson(6, (40, 210)).astype(float), RNG.poisson(30, (40, 6)).astype(float)
BARCODES = ["".join(RNG.choice(list("ACGT"), 16)) + "-1" for _ in range(40)]


def named(ids=None, **views):
    data = mvbench.MultiViewData(list(views.values()), view_names=list(views), ids=ids)
    return read_samples(data, Registry())


@pytest.mark.parametrize(
    ("samples", "ways"),
    [
        ({"RNA": WIDE, "ADT": NARROW, "atac": WIDE.clip(0, 1)}, ["rna", "protein", "peaks"]),
        ({"RNA": sparse.csr_matrix(WIDE), "other": NARROW}, ["rna", "none"]),
        ({"RNA": np.log1p(WIDE), "protein": NARROW - 30}, ["none", "none"]),
        ({"words": WIDE, "links": NARROW}, ["none", "none"]),
        ({"X": WIDE, "protein": NARROW}, ["rna", "protein"]),
        ({"X": WIDE, "ids": BARCODES}, ["rna"]),
        ({"mrna": WIDE, "copies": WIDE % 4}, ["rna", "none"]),
    ],
)
def test_counts_are_known_by_their_values_and_what_is_said_of_them(samples, ways):
    assert normalised(named(**samples), "auto").ways == ways


@pytest.mark.parametrize(
    ("pattern", "way"),
    [("chr1:{0}000-{0}500", "peaks"), ("chrX_{0}000_{0}500", "peaks"), ("ENSMUSG0{}", "rna")],
)
def test_the_features_names_say_what_was_counted(pattern, way):
    frame = pd.DataFrame(NARROW, columns=[pattern.format(i + 1) for i in range(6)])
    assert normalised(read_samples([frame], Registry()), "auto").ways == [way]


@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix])
def test_counts_with_empty_cells_are_still_counts(form):
    gapped, broken = NARROW.copy(), NARROW.copy()
    gapped[:5], gapped[[7, 8, 9], [0, 0, 3]], broken[7, 0] = np.nan, np.nan, 0.5
    samples = named(rna=WIDE, adt=form(gapped), protein=form(broken))
    assert normalised(samples, "auto").ways == ["rna", "protein", "none"]


def test_it_says_what_it_did_and_what_it_left():
    notes = normalised(named(ADT=NARROW, rna=np.log1p(WIDE), tags=NARROW), "auto").notes
    assert notes[0].startswith("ADT: normalised as protein counts")
    assert "rna: left as it is, since its values are not counts" in notes[1]
    assert "--normalise 3=rna" in notes[2]


@pytest.mark.parametrize(
    ("asked", "ways"),
    [
        ("none", ["none", "none"]),
        (None, ["none", "none"]),
        ("Peaks", ["peaks", "peaks"]),
        ({"rna": "none"}, ["none", "protein"]),
        ({2: "rna", "*": "none"}, ["none", "rna"]),
    ],
)
def test_it_can_be_told_otherwise(asked, ways):
    assert normalised(named(**{"RNA.csv.gz": WIDE, "adt.csv": NARROW}), asked).ways == ways


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ("log", "Choose from: auto, none, rna"),
        ({"rnaa": "none"}, "Did you mean 'rna'"),
        ({"z": "protein"}, "z cannot be normalised as protein.*normalised already"),
    ],
)
def test_what_cannot_be_done_is_refused(asked, message):
    with pytest.raises(mvbench.InputError, match=message):
        normalised(named(rna=WIDE, z=NARROW - 30), asked)


def test_samples_without_a_view_take_no_part_in_its_normalisation():
    gapped = np.where(np.arange(40)[:, None] < 10, np.nan, NARROW)
    data = normalised(named(rna=WIDE, protein=gapped), "auto").data
    np.testing.assert_allclose(data.views[0], normalise_rna(WIDE))
    np.testing.assert_allclose(data.views[1][10:], normalise_protein(NARROW[10:]))
    assert data.present[:, 1].tolist() == [False] * 10 + [True] * 30
