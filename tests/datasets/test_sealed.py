"""The sealed collection, by its shapes and class sizes alone. Nothing is fitted or encoded."""

import numpy as np
import pytest

from mvbench import encoding
from mvbench.selection.references import filed_references
from mvbench.selection.registry import Registry
from mvbench_datasets import sealed
from mvbench_datasets.sealed.encoded import Emoji, ReutersR8
from mvbench_datasets.sealed.series import series_views
from mvbench_datasets.sealed.tables import ParkinsonSpeech
from tests.support.real_data import load_real

#: Widths and class sizes.
FACTS = {
    "cifar-10": ((384, 2048), [1000] * 10),
    "coil-20": ((1024, 384, 2048), [72] * 20),
    "reuters-r8": ((384, 384, 5000), [2292, 374, 3923, 51, 271, 293, 144, 326]),
    "emoji": ((384,) * 4, [138, 234, 114, 101, 200, 66, 197, 204, 249]),
    "dblp-4057": ((334, 4057, 4057), [1197, 745, 1109, 1006]),
    "freebase-3492": ((3492,) * 3, [1327, 618, 1547]),
    "tcga-kipan": ((200, 100, 400), [66, 317, 250]),
    "tcga-lgg": ((200, 100, 400), [193, 127, 191]),
    "pendigits": ((8, 8), [1143, 1143, 1144, 1055, 1144, 1055, 1056, 1142, 1055, 1055]),
    "landsat": ((9,) * 4, [1533, 703, 1358, 626, 707, 1508]),
    "japanese-vowels": ((48, 96, 48), [61, 65, 118, 74, 59, 54, 70, 80, 59]),
    "spoken-digits": ((52, 104, 52), [300] * 10),
    "cell-segmentation": ((28, 2, 13, 13), [1300, 719]),
    "parkinson-speech": ((52, 84, 182, 432), [188, 64]),
}


@pytest.fixture(autouse=True)
def _nothing_is_encoded(monkeypatch):
    monkeypatch.setattr(encoding, "encode", lambda *_: pytest.fail("That takes minutes."))


@pytest.mark.parametrize("dataset", sealed.DATASETS, ids=lambda dataset: dataset.name)
def test_has_its_published_shape(dataset):
    data = load_real(dataset(), "outline").data
    assert (data.view_dims, np.bincount(data.labels).tolist()) == FACTS[dataset.name]
    assert (data.present, data.notes) == (None, ())


def test_the_news_has_as_many_words_as_its_outline_says():
    assert load_real(ReutersR8(), "outline").finished(np.arange(3), [2]).view_dims[2] == 5000


def test_no_emoji_is_blank_or_named_by_its_class():
    items, _ = load_real(Emoji(), "items")
    assert all(
        x.shape == (64, 64, 4) and x[..., 3].any() for x in items["google"] + items["twitter"]
    )
    assert not [x for x in items["english"] + items["german"] if x.startswith(("flag:", "Flagge:"))]
    assert items["german"][items["english"].index("Germany")] == "Deutschland"


def test_no_column_of_the_voices_is_too_small_to_be_scaled():
    table = np.hstack(load_real(ParkinsonSpeech()).views)
    np.testing.assert_allclose(table.std(axis=0, ddof=1), 1)


def test_a_series_has_its_summary_curve_and_spectrum():
    ramp, wave = np.arange(15.0), np.cos(2 * np.pi * 3 * np.arange(32) / 32)
    frames = np.concatenate([ramp, wave])[:, None]
    mean, deviation = frames.mean(), frames.std(ddof=1)
    summary, curve, spectrum = (deviation * x for x in series_views(frames, [15, 32]))
    np.testing.assert_allclose(summary[0], [7 - mean, ramp.std(), -mean, 14 - mean])
    np.testing.assert_allclose(curve[0] + mean, ramp[::2], atol=1e-12)
    np.testing.assert_allclose(spectrum[1], [0, 0, 16, 0], atol=1e-9)


def test_they_are_a_collection_that_nothing_is_tuned_on():
    registry = Registry()
    assert list(registry.collections()["test-2"]) == list(FACTS)
    assert all(filed_references(registry.entry("dataset", name)) for name in FACTS)
    assert FACTS.keys().isdisjoint(registry.collections()["tuning"])
