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


def named(**views):
    data = mvbench.MultiViewData(list(views.values()), view_names=list(views))
    return read_samples(data, Registry()).data


def test_each_kind_has_its_way_and_then_is_plain_features():
    kinds = ["rna", "protein", "peaks", "abundances", "categories", "words", "embedding"]
    found = normalised(mvbench.MultiViewData([WIDE] * 7, kinds=kinds), "auto")
    assert found.ways == [*kinds[:5], "none", "none"]
    assert found.data.kinds == ("features",) * 5 + ("words", "embedding")


def test_the_names_of_views_and_of_features_reach_the_guess():
    assert named(RNA=sparse.csr_matrix(WIDE), ADT=NARROW).kinds == ("rna", "protein")
    frame = pd.DataFrame(NARROW, columns=[f"chr1:{i + 1}000-{i + 1}500" for i in range(6)])
    assert read_samples([frame], Registry()).data.kinds == ("peaks",)


def test_it_says_what_it_did():
    notes = normalised(named(ADT=NARROW, logs=np.log1p(WIDE), rna=WIDE), {"rna": "none"}).notes
    assert notes[0].startswith("ADT: normalised as protein counts")
    assert notes[1:] == ["rna: left as it is, as asked."]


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
