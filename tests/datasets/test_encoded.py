"""Datasets with slow views. A stand-in takes the encoders' place, and counts its items."""

from dataclasses import replace

import numpy as np
import pytest

from mvbench import encoding
from mvbench.errors import MissingExtraError
from mvbench.planning.loading import cut_to
from mvbench.selection.chooser import choose_method
from mvbench.selection.datasets import choose_dataset
from mvbench.selection.registry import Registry
from mvbench.settings import PROFILES, Settings
from mvbench.workflows.runner import running
from mvbench_datasets import encoded
from tests.support.real_data import data_file


@pytest.fixture
def calls(monkeypatch):
    """The encoder and the items of each call. A row's first value is its item's size."""
    seen = []

    def encode(items, encoders):
        [encoder] = encoders
        seen.append((encoder.name, len(items)))
        sizes = [len(item) if isinstance(item, str) else item.sum() for item in items]
        return [np.outer(sizes, np.ones(encoded.ENCODERS[encoder.name][0]))]

    monkeypatch.setattr(encoding, "encode", encode)
    monkeypatch.setenv("MVBENCH_DATA", str(data_file("fashion-mnist").parent))
    return seen


def cut(name):
    return cut_to(choose_dataset(name, Registry()), PROFILES["tuning"])


def test_rows_are_drawn_and_views_are_dropped_before_encoding(calls):
    found = cut("fashion-mnist[views=3+1]")
    assert (found.record.n_rows, found.record.view_dims, calls) == (10_000, (2048, 784), [])
    data = found.finish()
    assert calls == [("resnet", 600)]
    assert (data.view_names, data.image_shapes) == (("resnet", "pixels"), (None, (28, 28)))
    assert np.bincount(data.labels).tolist() == [60] * 10
    np.testing.assert_allclose(data.views[0][:, 0], 255 * data.views[1].sum(axis=1))


def test_the_posts_have_their_classes_and_the_words_of_the_whole_corpus(calls):
    outline = encoded.TwentyNewsgroups().outline()
    sizes = dict(zip(outline.data.class_names, np.bincount(outline.data.labels), strict=True))
    assert (sum(sizes.values()), len(sizes), sizes["talk.religion.misc"]) == (7528, 20, 251)
    data = outline.finished(np.arange(5))
    assert data.view_dims == outline.data.view_dims == (384, 384, 5000)
    assert data.kinds == ("embedding", "embedding", "words")
    assert data.views[2].getnnz(axis=1).min() > 5


def test_it_is_known_by_its_encoders_recipes(calls, monkeypatch):
    before = cut("20newsgroups").record.identity
    monkeypatch.setitem(encoded.ENCODERS, "e5", (384, {"tokens": 64}))
    assert cut("20newsgroups").record.identity != before
    assert not calls


@pytest.mark.slow
def test_only_a_run_that_must_be_trained_needs_the_encoders(calls, tmp_path, monkeypatch):
    registry, working = Registry(), encoding.encode
    dataset = replace(choose_dataset("20newsgroups[views=1]", registry), optional=True)

    def absent(*_):
        raise MissingExtraError("Install the extra.")

    def statuses(*names):
        with running(Settings(out=tmp_path, jobs=1), None) as runner:
            cells = [runner.plan(dataset, choose_method(x, registry), [0]) for x in names]
            records = runner.carry_out(cells)
        assert runner.summary.succeeded
        return [record.outcome.status for [record] in records]

    monkeypatch.setattr(encoding, "encode", absent)
    assert statuses("one-cluster") == ["unavailable"]
    monkeypatch.setattr(encoding, "encode", working)
    assert statuses("one-cluster") == ["ok"]
    monkeypatch.setattr(encoding, "encode", absent)
    assert statuses("gmc", "one-cluster") == ["unavailable", "ok"]
    assert len(calls) == 1
