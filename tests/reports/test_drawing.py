"""Each format, from scored cells and without a store."""

import csv
import io
import math
import re
from dataclasses import replace
from xml.etree import ElementTree

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tabulate import tabulate

from mvbench import InputError
from mvbench.evaluation.cells import SettingScores
from mvbench.evaluation.findings import evaluate
from mvbench.evaluation.rows import Spread
from mvbench.reports import charts
from mvbench.reports.markdown import render_table
from mvbench.reports.publish import publish
from mvbench.reports.spreadsheet import rows_to_csv, to_csv
from mvbench.reports.text_table import TextTable, layout
from tests.support.scored_cells import METRICS, scored

SVG = "{http://www.w3.org/2000/svg}"


def draw(out, cells):
    publish(out, cells, evaluate(cells, METRICS, {}))


@given(st.lists(st.tuples(*[st.text("ab1.±", max_size=9)] * 2), min_size=1, max_size=4))
def test_tables_are_laid_out_as_tabulate_does(rows):
    table, options = TextTable("", ["method", "x"], rows), {"colalign": ["left", "right"]}
    for style, ours in (("simple", layout), ("pipe", render_table)):
        assert ours(table) == tabulate(rows, table.headers, style, disable_numparse=True, **options)


@given(st.lists(st.tuples(st.text('a,"\n=-1 ', max_size=5), st.floats(), st.integers(0, 9))))
def test_rows_give_the_csv_that_pandas_gives(rows):
    headers = ["text", "=value", "count"]
    rows = [(text, value + 0.0, count) for text, value, count in rows]
    assert rows_to_csv(headers, rows) == to_csv(pd.DataFrame(rows, columns=headers))


def test_a_carriage_return_stays_inside_its_field():
    text = rows_to_csv(["a", "b"], [("x\r=1", None)])
    assert list(csv.reader(io.StringIO(text, newline=""))) == [["a", "b"], ["x\r=1", ""]]


@given(st.lists(st.floats(-5, 500).map(lambda x: round(x, 3)), min_size=1, max_size=4))
def test_each_bar_ends_at_its_value_on_the_axis(means):
    rows = [("m", Spread(1, [mean], [math.nan])) for mean in [*means, math.nan, math.inf]]
    root = ElementTree.fromstring(charts.bars("t\x07", [], ["nmi"], rows))
    ticks = {
        float(text.text): float(text.get("x"))
        for text in root.iter(f"{SVG}text")
        if re.fullmatch(r"[-\d.e+]+", text.text)
    }
    (low, left), *_, (high, right) = sorted(ticks.items())
    [outline] = (p.get("d") for p in root.iter(f"{SVG}path") if p.get("fill") == charts.SHADES[0])
    ends = [float(x) for x in re.findall(r"H([\d.]+)v", outline)]
    expected = [left + (right - left) * (100 * mean - low) / (high - low) for mean in means]
    assert ends == pytest.approx(expected, abs=0.5)
    assert all(0 < end < float(root.get("width")) for end in ends)


def test_bars_from_one_seed_say_so():
    rows = [("once", Spread(1, [0.5], [math.nan])), ("often", Spread(5, [0.5], [0.1]))]
    texts = [x.text for x in ElementTree.fromstring(charts.bars("t", [], ["nmi"], rows)).iter()]
    assert {"once (1 seed)", "often"} <= set(texts)


@pytest.mark.slow
def test_published_and_outdated_rows_are_marked_in_every_file(tmp_path):
    methods = {
        "own": (0.9, {}),
        "old": (0.6, {"outdated": True}),
        "far": (0.3, {"published": True}),
    }
    cells = [
        scored(f"d{number}", method, [value] * 5, oracle=0.05, **flags)
        for number in range(5)
        for method, (value, flags) in methods.items()
    ]
    draw(tmp_path, cells)
    files = [tmp_path / "README.md", tmp_path / "index.html", *tmp_path.glob("report/**/*.*")]
    assert {f.stem.rpartition("-")[2] for f in files} >= {"ranks", "time", "heat"}
    for file in files:
        text = file.read_text().replace(r"\textdegree{}", "°")
        if file.suffix == ".csv":
            table = pd.read_csv(file).fillna("")
            marks = set(zip(table.method, table.marks, strict=True))
            assert marks == {("own", ""), ("old", "!"), ("far", "°")}, file
        elif file.name.startswith("full-method"):
            [sign] = (
                s for name, s in (("far", " °"), ("old", " !"), ("own", "<")) if name in file.name
            )
            assert re.search(rf">(far|old|own){sign}", text), file
            assert ("° a published row" in text) == ("far °" in text)
            assert ("! made by another version" in text) == ("old !" in text)
        else:
            assert re.search(r"(far|30\.0) °", text), file
            assert re.search(r"(old|60\.0) !", text), file
            assert "° a published row" in text, file
            assert "! made by another version" in text, file
    assert set(pd.read_csv(tmp_path / "results.csv").method) == {"own", "old"}


def test_the_file_of_sweeps_comes_and_goes_with_them_and_spares_the_users(tmp_path):
    run = {"seed": 0, "status": "ok", "fit_seconds": 2.0}
    runs = [SettingScores(number=i, setting=f"x={i}", scores={"nmi": i / 4}, **run) for i in (0, 1)]
    sweep, file = scored("d", "a[x=0|1]", [0.0], sweep=tuple(runs)), tmp_path / "sweeps.csv"
    draw(tmp_path, [sweep])
    assert file.read_text().splitlines() == [
        "dataset,method,setting,seed,profile,metric,value,status,fit_seconds",
        "d,a[x=0|1],x=0,0,full,nmi,0,ok,2",
        "d,a[x=0|1],x=1,0,full,nmi,0.25,ok,2",
    ]
    draw(tmp_path, [replace(sweep, published=True)])
    assert not file.exists()

    file.write_text("mine")
    draw(tmp_path, [])
    with pytest.raises(InputError, match=r"sweeps\.csv is not mvbench's"):
        draw(tmp_path, [sweep])
    assert file.read_text() == "mine"
