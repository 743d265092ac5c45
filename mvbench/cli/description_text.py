"""What ``describe`` prints."""

from mvbench.evaluation.description import Description
from mvbench.reports.text_table import TextTable, layout, printable

#: Beyond this many classes, only the smallest and the largest are shown.
CLASSES_LISTED = 12


def render_description(found: Description) -> str:
    sizes = found.class_sizes
    balance = ", ".join(f"{name}: {size}" for name, size in sizes.items())
    if len(sizes) > CLASSES_LISTED:
        balance = f"from {min(sizes.values())} to {max(sizes.values())} samples each"
    headers = ["view", "kind", "features", "stored", "zeros", "missing for"]
    headers += ["constant columns", "zero rows", "duplicate rows", "graph quality"]
    rows = [
        [
            view.name,
            view.kind,
            str(view.width),
            "sparse" if view.sparse else "dense",
            f"{view.zero_share:.1%}",
            str(view.missing_samples),
            str(view.constant_columns),
            str(view.zero_rows),
            str(view.duplicate_rows),
            "–" if view.graph_quality is None else f"{view.graph_quality:.0%}",
        ]
        for view in found.views
    ]
    lines = [
        f"{found.name}: {found.n_samples} samples, {len(rows)} view{'s' * (len(rows) > 1)}",
        *found.notes,
        "",
        layout(TextTable("", headers, rows, ["view", "kind", "stored"])),
        "Graph quality estimates, without labels, the share of neighbours that are of one class.",
        "",
        f"Classes: {found.n_classes} ({balance})" if sizes else "Classes: no labels",
        *([f"Sorted by class: {'yes' if found.sorted_by_class else 'no'}"] if sizes else []),
        f"Samples that repeat another in every view: {found.duplicate_samples}",
        f"Content hash: {found.content_hash}",
        *([f"Credit: {found.credit}"] if found.credit else []),
        *([f"Terms: {found.terms}"] if found.terms else []),
    ]
    return printable("\n".join(lines))
