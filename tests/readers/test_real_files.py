import pytest

from mvbench.readers import read_files
from tests.support.real_data import data_file, sample_file

FILES = [
    (sample_file, "BBCSport.mat", 544, (3183, 3203), 5),
    (sample_file, "my_UCI.mat", 2000, (240, 76, 6), 10),
    (sample_file, "synthetic_data.mat", 200, (2, 2), 4),
    (sample_file, "TwoMoon.mat", 200, (2, 2), 2),
    (sample_file, "BBC4view.mat", 685, (4659, 4633, 4665, 4684), 5),
    (sample_file, "NGs_Per0.5.mat", 500, (2000, 2000, 2000), 5),
    (sample_file, "Data_3Sources.mat", 416, (3560, 3631, 3068), 6),
    (sample_file, "blobs_overlap.npz", 3000, (2, 2), 3),
    (sample_file, "htad.csv", 1386, (36, 16), 7),
    (sample_file, "nutrimouse", 40, (120, 21), 5),
    (data_file, "3sources/3-sources.mat", 169, (3560, 3631, 3068), 6),
    (data_file, "bbcsport/BBCSport.mat", 544, (3183, 3203), 5),
    (data_file, "ngs/NGs.mat", 500, (2000, 2000, 2000), 5),
    (data_file, "citeseer/CiteSeer.mat", 3312, (3312, 3703), 6),
    (data_file, "handwritten/HW.mat", 2000, (216, 76, 64, 6, 240, 47), 10),
    (data_file, "msrc-v1/MSRC.mat", 210, (24, 576, 512, 256, 254), 7),
    (data_file, "100leaves/100leaves.mat", 1600, (64, 64, 64), 100),
    (data_file, "scene15/Scene-15.mat", 4485, (20, 59, 40), 15),
    (data_file, "landuse21/LandUse-21.mat", 2100, (20, 59, 40), 21),
]
PRESENT = {"NGs_Per0.5.mat": [374, 372, 378], "Data_3Sources.mat": [352, 302, 294]}


@pytest.mark.parametrize(("find", "name", "n", "widths", "k"), FILES, ids=[f[1] for f in FILES])
def test_public_files_need_no_option(find, name, n, widths, k):
    data = read_files([find(name)], {}, "score").data
    assert (data.n_samples, data.view_dims, data.n_classes) == (n, widths, k)
    counts = None if data.present is None else data.present.sum(axis=0).tolist()
    assert counts == PRESENT.get(name)


def test_the_mask_follows_a_choice_of_views():
    options = {"views": "V3+V1+V2", "labels": "label"}
    data = read_files([sample_file("Data_3Sources.mat")], options, "score").data
    assert data.present.sum(axis=0).tolist() == [294, 352, 302]
