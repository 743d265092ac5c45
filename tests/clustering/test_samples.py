"""What ``cluster`` takes as the views, from objects and from folders."""

import logging

import numpy as np
import pandas as pd
import pytest

from mvbench.clustering.samples import read_samples
from mvbench.selection.registry import Registry
from tests.support.blobs import blobs

(FIRST, SECOND), TRUTH = blobs()
COUNTS = np.random.RandomState(0).poisson(2, (60, 5))


def read(given):
    return read_samples(given, Registry())


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame(COUNTS, columns=["the", "class", "name", "no", "cat"]),
        pd.DataFrame(COUNTS[:, :3], columns=list("xyz")),
        pd.DataFrame(COUNTS + 0.5, columns=["x", "y", "a1", "a2", "target"]),
    ],
)
def test_a_name_alone_takes_no_column_from_a_list_of_frames(frame):
    samples = read([frame, SECOND])
    assert samples.data.views[0].tolist() == frame.to_numpy().tolist()
    assert (samples.features[0], samples.data.ids) == (list(frame), None)


def test_labels_in_a_list_of_frames_are_set_aside_with_a_warning(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("mvbench"), "propagate", True)
    samples = read([pd.DataFrame(FIRST).add_prefix("f").assign(label=TRUTH), SECOND])
    assert samples.data.views[0].tolist() == FIRST.tolist()
    assert "Not taken as features: label." in caplog.text


def test_whole_numbers_as_ids_pair_the_frames():
    frames = [pd.DataFrame(x).add_prefix("f").assign(id=range(100, 160)) for x in (FIRST, SECOND)]
    views = read([frames[0], frames[1][::-1].reset_index(drop=True)]).data.views
    assert views[1].tolist() == SECOND.tolist()


def test_the_missing_cells_of_a_nullable_frame_are_filled():
    frame = pd.DataFrame({"a": pd.array([1, None, 3], dtype="Int64"), "b": [0.5, 1, 2]})
    assert read([frame]).data.views[0].tolist() == [[1, 0.5], [2, 1], [3, 2]]


def test_earlier_clusters_in_the_folder_are_no_view(tmp_path):
    ids = pd.Index([f"s{i}" for i in range(60)], name="id")
    pd.DataFrame(FIRST, ids).add_prefix("f").to_csv(tmp_path / "a.csv")
    earlier = {"cluster": TRUTH, "confidence": np.linspace(0.3, 1, 60)}
    pd.DataFrame(earlier, ids).to_csv(tmp_path / "out.csv")
    samples = read(tmp_path)
    assert (samples.data.view_dims, list(samples.aside)) == ((FIRST.shape[1],), [])
    samples = read(f"{tmp_path}[ignore=confidence]")
    assert (samples.data.view_dims, list(samples.aside)) == ((FIRST.shape[1],), ["cluster"])
