import json
import re

import pytest

from mvbench_datasets import mvbench_datasets
from tests.support.real_data import data_file

DATASETS = mvbench_datasets()
FILES = {file.path: file for dataset in DATASETS for file in dataset.files}


def test_hashes_and_urls_agree_with_the_record_beside_the_data():
    parts = ("", "-omics", "-test", "-development-2", "-test-2")
    records = (data_file(f"sources{part}.json") for part in parts)
    record = [entry for path in records for entry in json.loads(path.read_text(encoding="utf-8"))]
    expected = {entry["file"]: (entry["sha256"], tuple(entry["urls"])) for entry in record}
    assert {f.path: (f.sha256, f.urls) for f in FILES.values() if f.sha256} == expected


@pytest.mark.parametrize("dataset", DATASETS, ids=lambda dataset: dataset.name)
def test_every_dataset_is_credited_and_pinned(dataset):
    assert dataset.credit
    assert dataset.terms
    assert dataset.version
    for file in dataset.files:
        assert file.on_request or re.fullmatch("[0-9a-f]{64}", file.sha256)
