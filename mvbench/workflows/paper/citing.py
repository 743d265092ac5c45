"""``cite``: BibTeX for the methods and datasets of a table."""

import logging
from collections.abc import Sequence

import pandas as pd

from mvbench.evaluation.names import method_of, plain_name
from mvbench.evaluation.published import published_version
from mvbench.reports.paper import bibtex
from mvbench.reports.verdict import KEY, citation
from mvbench.selection.chooser import choose_method
from mvbench.selection.references import Reference, filed_references, plain_reference
from mvbench.selection.registry import Kind, Registry
from mvbench.workflows.paper.material import Material, Wanted

log = logging.getLogger("mvbench")


def bibliography(wanted: Wanted) -> str:
    """For what ``table`` shows with these options. What is installed needs no runs to be named."""
    material = Material(wanted)
    registry, members = material.registry, material.members()

    def installed(kind: Kind, name: str) -> bool:
        return _cited_name(kind, name) in registry.entries(kind)

    ran, datasets = material.known_datasets, [*wanted.datasets, *members]
    excerpt = material.excerpt(
        [x for x in wanted.methods if x in material.known_methods or not installed("method", x)],
        [x for x in datasets if x in ran or not installed("dataset", x)],
    )
    names: dict[Kind, Sequence[str]] = {
        "method": wanted.methods or excerpt.methods,
        "dataset": datasets or excerpt.datasets,
    }
    version = published_version(excerpt.results["cell"].dropna())
    found = {KEY: [Reference(key=KEY, entry=citation(version))]}
    for kind, own in names.items():
        for name in own:
            references = references_of(kind, name, registry, excerpt.results)
            found.setdefault(_cited_name(kind, name), []).extend(references)
    if lacking := [name for name, references in found.items() if not references]:
        log.warning(f"There is no citation or credit for: {', '.join(lacking)}.")
    return bibtex.render(found)


def references_of(
    kind: Kind, label: str, registry: Registry, results: pd.DataFrame
) -> list[Reference]:
    """From the plugin, or where that is not installed, from what the runs recorded."""
    name = _cited_name(kind, label)
    if entry := registry.entries(kind).get(name):
        if filed := filed_references(entry):
            return filed
        texts = [
            choose_method(name, registry).citation if kind == "method" else entry.offered.credit
        ]
    elif kind == "method":
        cells = results["cell"].dropna()
        texts = [x.citation for x in cells if _cited_name(kind, x.cell.method) == name]
    else:
        texts = [data.credit for data in results.loc[results["dataset"] == label, "data"].dropna()]
    return [plain_reference(kind, name, text) for text in texts if text][:1]


def _cited_name(kind: Kind, label: str) -> str:
    return method_of(label) if kind == "method" else plain_name(label)
