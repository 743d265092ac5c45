"""``list``, ``check`` and ``debug``."""

import json
import pdb
import sys
import traceback
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mvbench.cli import options
from mvbench.errors import unknown_name

if TYPE_CHECKING:
    from mvbench.selection.registry import Entry

TunedIn = Annotated[
    Path | None, typer.Option("--out", metavar="DIR", help="Where NAME@tuned was tuned.")
]


def list_plugins(
    what: Annotated[
        str, typer.Argument(metavar="datasets|collections|encoders|methods|metrics|readers|studies")
    ],
    as_json: options.Json = False,
    plugins: options.Plugins = None,
) -> None:
    """List what the plugins offer."""
    from mvbench.reports.text_table import TextTable, layout, printable
    from mvbench.selection.registry import PLURALS, Registry

    kinds = {plural: kind for kind, plural in PLURALS.items()}
    if what not in (known := [*kinds, "collections"]):
        raise unknown_name("list", what, known)
    registry = Registry(plugins or ())
    facts: list[dict[str, Any]]
    if what == "collections":
        collections = registry.collections()
        facts = [{"name": name, "datasets": datasets} for name, datasets in collections.items()]
        headers = ["name", "datasets"]
        rows = [[name, ", ".join(datasets)] for name, datasets in collections.items()]
    else:
        facts = [
            {"name": entry.name, **_particulars(what, entry), "summary": entry.summary}
            for entry in registry.entries(kinds[what]).values()
        ]
        headers = ["name", *["status"] * (what == "datasets"), "summary"]
        rows = [[fact[header] for header in headers] for fact in facts]
    if as_json:
        print(json.dumps(facts, indent=2))
    else:
        print(printable(layout(TextTable("", headers, rows, headers))))


def _particulars(what: str, entry: "Entry") -> dict[str, Any]:
    from mvbench.provenance.fingerprint import plain
    from mvbench.selection.constructors import REQUIRED, defaults

    offered = entry.offered
    params = {k: None if v is REQUIRED else plain(v) for k, v in defaults(entry.owner).items()}
    if what == "methods":
        return {"parameters": params, "citation": getattr(offered, "citation", "")}
    if what != "datasets":
        return {}
    missing = [file for file in offered.files if not file.location.is_file()]
    status = "not downloaded" if missing else "available"
    if any(file.on_request for file in missing):
        status = "unavailable until fetched"
    return {
        "available": not missing,
        "status": status,
        "parameters": params,
        "credit": offered.credit,
        "terms": offered.terms,
    }


def check(
    method: Annotated[str, typer.Argument(help="A name or module:Class, with [params].")],
    plugins: options.Plugins = None,
    out: TunedIn = None,
) -> None:
    """Test a method against the plugin contract."""
    from mvbench.selection.chooser import choose_method
    from mvbench.selection.registry import Registry
    from mvbench.workflows.check import Examination

    choice, failures = choose_method(method, Registry(plugins or ()), out), 0
    for finding in Examination(choice).findings():
        failures += finding.verdict == "failed"
        print(f"{finding.verdict:15} {finding.check}: {finding.explanation}".removesuffix(": "))
    print(f"{choice.label} {'breaks' if failures else 'keeps'} the plugin contract.")
    raise typer.Exit(int(failures > 0))


def debug(
    dataset: Annotated[str, typer.Option("--dataset", "-d", metavar="NAME")],
    method: Annotated[str, typer.Option("--method", "-m", metavar="NAME")],
    seed: options.Seed = 0,
    profile: options.Profile = None,
    device: options.Device = None,
    threads: options.Threads = None,
    plugins: options.Plugins = None,
    out: TunedIn = None,
    track: options.Track = None,
    rate: Annotated[float | None, typer.Option(metavar="SHARE", help="The track's damage.")] = None,
    masks: options.Masks = None,
    post_mortem: Annotated[bool, typer.Option("--pdb", help="Open pdb where it raises.")] = False,
) -> None:
    """Run one cell in this process, where breakpoints work. Nothing is stored."""
    from mvbench.evaluation.scoring import Scorer
    from mvbench.execution.foreground import fit_here
    from mvbench.planning.jobs import FitOptions
    from mvbench.planning.loading import prepare
    from mvbench.selection.chooser import choose_method
    from mvbench.selection.datasets import choose_dataset
    from mvbench.selection.registry import Registry
    from mvbench.settings import PROFILES, Settings
    from mvbench.workflows.fits import Fitter

    task = {"track": track, "rates": rate, "masks": masks}
    settings = Settings.of(profile=profile, device=device, threads=threads, **task)
    registry = Registry(plugins or ())
    chosen, source = choose_method(method, registry, out), choose_dataset(dataset, registry)
    data, _ = prepare(source, PROFILES[settings.profile])
    fitter = Fitter(data, chosen, settings, (source.label, source.name))
    job = fitter.job(run := fitter.plan(data.n_classes, seed, FitOptions()))
    try:
        outcome = fit_here(job, settings.threads)
    except Exception as error:
        traceback.print_exc()
        if post_mortem:
            pdb.post_mortem(error.__traceback__)
        sys.exit(1)
    assert outcome.labels is not None
    for remark in filter(None, [run.record.remark, outcome.remark]):
        print(f"{chosen.name}: {remark}", file=sys.stderr)
    for metric, value in Scorer.of(registry).scores(data.labels, outcome.labels).items():
        print(f"{metric}: {100 * value:.1f}")
