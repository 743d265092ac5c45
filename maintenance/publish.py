"""Derive what is committed beside the published records: the package's data, the README's figure.

    python -m maintenance.publish [--check]

It needs no data. Runs that are new among the records join the installed release. With ``--check``
nothing is written, and it fails unless the scores are current.
"""

import argparse
import lzma
import shutil
import sys
import tempfile
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from mvbench.evaluation import published
from mvbench.evaluation.cells import ScoredCell
from mvbench.planning.staleness import staleness
from mvbench.provenance.versions import release_of
from mvbench.selection.registry import Registry
from mvbench.selection.tuned import HELD_OUT
from mvbench.settings import Settings
from mvbench.store import tuned
from mvbench.store.editing import rewrite
from mvbench.store.folder import Store
from mvbench.store.score_cache import read_scores, write_scores
from mvbench.workflows.report import write_report

ROOT = Path(__file__).parents[1]
#: The installed release's records. Those of earlier ones lie beside them, under their numbers.
RECORDS = ROOT / "leaderboards" / "published"
EARLIER = sorted(RECORDS.parent.glob("[0-9]*"), key=lambda x: [*map(int, x.name.split("."))])
#: The trials behind the package's tuned settings.
TRIALS = ROOT / "leaderboards" / "tuning"
#: The installed release's runs of the thesis. The package's board has those datasets from 0.2.
THESIS = ROOT / "leaderboards" / "thesis"
FIGURE = ROOT / "docs" / "leaderboard.svg"
MAX_BYTES, MAX_FILES = 40e6, 500


def _with_shipped_metrics(cells: list[ScoredCell], registry: Registry) -> list[ScoredCell]:
    """Whatever other plugins are installed."""
    entries = registry.entries("metric").values()
    names = [entry.name for entry in entries if entry.distribution == "mvbench"]

    def kept(scores: dict[str, float]) -> dict[str, float]:
        return {name: scores[name] for name in names if name in scores}

    return [
        replace(
            cell,
            seeds=tuple(replace(x, blind=kept(x.blind), oracle=kept(x.oracle)) for x in cell.seeds),
            sweep=tuple(replace(x, scores=kept(x.scores)) for x in cell.sweep),
            one_cluster=kept(cell.one_cluster),
        )
        for cell in cells
    ]


def adopt_new_runs(registry: Registry) -> None:
    """From then on nothing outdates them, so this is the last time that they are held to code."""
    store, release = Store(RECORDS), release_of(version("mvbench"))
    for earlier in {run.release for run in store.records} - {"", release}:
        sys.exit(f"Move release {earlier}'s records to {RECORDS.with_name(earlier)} first.")
    stale = staleness(store.cells(), registry, RECORDS)
    if outdated := sorted({cell.method for cell in stale.outdated}):
        sys.exit(f"New, and outdated already: {', '.join(outdated)}. Run them again.")
    for folder in (RECORDS, TRIALS, THESIS):
        rewrite(folder, lambda run: run if run.release else replace(run, release=release))


def reported(records: Path, site: Path, registry: Registry, *, afresh: bool) -> list[ScoredCell]:
    """One release's cells, from a report of its records in ``site``."""
    shutil.copytree(records / "runs", site / "runs", ignore=shutil.ignore_patterns(".*"))
    for file in records.glob("*.json"):
        shutil.copy(file, site)
    sizes = [file.stat().st_size for file in site.rglob("*") if file.is_file()]
    if not afresh:
        write_scores(site, read_scores(records))
    report = write_report(Settings(out=site, no_published=True), registry)
    if not afresh:
        write_scores(records, read_scores(site))

    problems = list(report.displaced)
    if loose := sorted({x.cell.method for x in report.cells if not x.release}):
        problems.append(f"Of no release: {', '.join(loose)}. Run without --check.")
    if imported := sorted({x.cell.method for x in report.cells if x.imported}):
        problems.append(f"Imported, and so without code to vouch for them: {', '.join(imported)}.")
    if report.n_left_out:
        problems.append("Some records were left out.")
    if sum(sizes) > MAX_BYTES or len(sizes) > MAX_FILES:
        problems.append(f"The records take {sum(sizes):,} bytes in {len(sizes)} files.")
    if problems:
        sys.exit("\n".join([f"In {records}:", *problems]))
    print(f"{len(report.cells)} cells follow from {len(sizes)} files of {sum(sizes):,} bytes.")
    return _with_shipped_metrics(list(report.cells), registry)


def main() -> None:
    parser = argparse.ArgumentParser("python -m maintenance.publish", description=__doc__)
    parser.add_argument("--check", action="store_true")
    check, registry = parser.parse_args().check, Registry()
    settings = tuned.read_tuned(RECORDS) | tuned.read_tuned(TRIALS)
    if not check:
        for folder in (tuned.PUBLISHED, RECORDS):
            tuned.add_tuned(folder, settings)
        adopt_new_runs(registry)
    elif any(tuned.read_tuned(folder) != settings for folder in (tuned.PUBLISHED, RECORDS)):
        sys.exit("The package's tuned settings are not the published ones.")
    cells = []
    with tempfile.TemporaryDirectory() as scratch:
        for records in (*EARLIER, RECORDS):
            cells += reported(records, site := Path(scratch, records.name), registry, afresh=check)
        [figure] = site.glob(f"report/figures/full-ranking_{HELD_OUT}_tuned_ami*-time.svg")
        if not check:
            shutil.copy(figure, FIGURE)
    scores = published.CELLS.dump_json(cells)
    if not published.FILE.exists() or lzma.decompress(published.FILE.read_bytes()) != scores:
        if check:
            sys.exit("The package's scores are not those of the records. Run without --check.")
        published.FILE.write_bytes(lzma.compress(scores))


if __name__ == "__main__":
    main()
