"""The files and the table that tuning ends with."""

from collections.abc import Sequence
from functools import partial
from io import StringIO
from pathlib import Path

import pandas as pd

from mvbench.errors import InputError
from mvbench.reports.quantities import percent
from mvbench.reports.spreadsheet import to_csv
from mvbench.reports.text_table import TextTable
from mvbench.store.inherited import inherited
from mvbench.store.outputs import Output
from mvbench.study import Tuning

TRIALS = "tuning.csv"
FIGURES = ("default", "tuned", "label-free", "oracle")


def spare_foreign_table(out: Path) -> None:
    _output(out).check(TRIALS)


def _output(out: Path) -> Output:
    remedy = "Move it away, or use another --out. The trials behind it are stored."
    return Output(out, "tune", remedy=remedy, inherited=partial(inherited, out))


def write_trials(out: Path, scores: pd.DataFrame) -> None:
    """These methods' lines replace their earlier ones. Call it with the folder locked."""
    tables = [_as_text(to_csv(scores))]
    spare_foreign_table(out)
    if (file := out / TRIALS).is_file() and file.stat().st_size:
        try:
            earlier = _as_text(file.read_text(encoding="utf-8"))
        except ValueError as error:
            raise InputError(
                f"{file} is damaged. Move it away, and give `mvbench tune` again: its trials are "
                "stored."
            ) from error
        tables.append(earlier[~earlier["method"].isin(tables[0]["method"])])
    _output(out).write({TRIALS: to_csv(pd.concat(tables).sort_values("method", kind="stable"))})


def _as_text(table: str) -> pd.DataFrame:
    return pd.read_csv(StringIO(table), dtype=str, keep_default_na=False)


def figures_table(tunings: Sequence[Tuning]) -> TextTable:
    rows = [
        [
            tuning.method,
            *(percent(tuning.figures[name].mean()) for name in FIGURES),
            str(len(tuning.figures)),
            f"{tuning.trial} of 0–{tuning.n_trials - 1}",
        ]
        for tuning in tunings
    ]
    notes = [
        "The setting is the authors' (default), one for all these datasets (tuned), or one for",
        "each, chosen without labels (label-free) or with them (oracle).",
        *(f"{tuning.method}: {tuning.params}" for tuning in tunings),
    ]
    headers = ["method", *FIGURES, "datasets", "best trial"]
    return TextTable("Mean AMI in percent, with seed 0", headers, rows, notes=notes)
