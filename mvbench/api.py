"""The functions behind ``mvbench.run``, ``mvbench.load_dataset`` and the rest."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from mvbench.data import MultiViewData
from mvbench.errors import InputError
from mvbench.evaluation.cells import Protocol
from mvbench.evaluation.description import Description, describe_data
from mvbench.interfaces.spaces import needs_k, resolve
from mvbench.planning import loading as preparation
from mvbench.reports.comparison import left_out_lines, with_signs
from mvbench.reports.paper.layout import Style
from mvbench.selection.chooser import Chooser
from mvbench.selection.config import with_config
from mvbench.selection.datasets import InMemory, UserFiles, choose_dataset
from mvbench.selection.methods import Option
from mvbench.selection.registry import Registry
from mvbench.selection.trials import N_TRIALS
from mvbench.settings import Settings
from mvbench.store.outputs import OutputFile
from mvbench.workflows import exporting, importing, study, tuning
from mvbench.workflows import report as reporting
from mvbench.workflows.leaderboard import Leaderboard
from mvbench.workflows.paper.citing import bibliography
from mvbench.workflows.paper.figures import make_figure
from mvbench.workflows.paper.material import Wanted
from mvbench.workflows.paper.tables import TableRequest, make_table

Paths = Sequence[str | Path]
log = logging.getLogger("mvbench")


def run(
    datasets: Any = None,
    methods: Any = None,
    seeds: int | None = None,
    out: str | Path | None = None,
    *,
    config: str | Path | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Run a grid, write its report, and return the folder's results table.

    ``datasets`` holds names, paths, ``Dataset`` objects or one ``MultiViewData``, and ``methods``
    holds names, classes or estimators; None stands for all. The other options are ``collections``,
    ``profile``, ``device``, ``jobs``, ``threads``, ``timeout``, ``memory``, ``plugins``,
    ``baselines``, ``rank_variants``, ``no_published``, ``metric``, ``track``, ``rates``, ``masks``,
    ``scheduler`` and ``force``. They override those in the TOML file ``config``. A run that fails
    does not raise: its row has the status.
    """
    given = {"datasets": datasets, "methods": methods, "seeds": seeds, "out": out, **options}
    summary, written = Leaderboard(with_config(config, given)).run(None)
    for label, problem in summary.problems.items():
        log.warning(f"{label} was not run: {problem}")
    return written.table


def tune(
    methods: Any,
    datasets: Any = None,
    trials: int = N_TRIALS,
    out: str | Path | None = None,
    *,
    budget: float | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Try settings of one method or several, and return their rows of ``tuning.csv``.

    The best for all the datasets then runs as ``NAME@tuned`` in the same ``out``. The arguments
    are those of ``run``, without ``seeds``, ``track`` and what concerns the boards. By default the
    datasets are the published protocol's. ``budget`` is the seconds that a fit may take one core.
    """
    settings = tuning.tuning_settings(methods=methods, datasets=datasets, out=out, **options)
    tuned = tuning.run_tuning(settings, trials, budget, None)
    for label, problem in tuned.summary.problems.items():
        log.warning(f"{label} was not tuned on: {problem}")
    for method in tuned.untuned:
        first = next(x.outcome for x in tuned.summary.records if x.cell.method == method)
        log.warning(f"No trial of {method} gave labels, so it was not tuned: {first.reason}")
    return tuned.scores


def report(
    out: str | Path,
    *,
    plugins: Paths = (),
    rank_variants: bool = False,
    no_published: bool = False,
    metric: str | None = None,
    force: bool = False,
) -> pd.DataFrame:
    """Rebuild a folder's tables and pages from its stored runs, and return the results table.

    With ``rank_variants``, a row with parameters is ranked even beside another of its method.
    ``metric`` orders the boards. ``force`` replaces files that mvbench did not write.
    """
    settings = Settings(
        out=out,
        plugins=plugins,
        rank_variants=rank_variants,
        no_published=no_published,
        metric=metric,
        force=force,
    )
    return reporting.rebuild_report(settings).table


def compare(
    first: str,
    second: str,
    out: str | Path,
    *,
    profile: str | None = None,
    metric: str | None = None,
    protocol: Protocol = "blind",
    plugins: Paths = (),
    no_published: bool = False,
    track: str = "complete",
) -> pd.DataFrame:
    """First minus second among a folder's runs: a row per dataset, and a last one for all.

    ``low`` and ``high`` bound the 95% interval of ``difference``, and are NaN for under 3 pairs.
    The last row has the ``wins``, ``ties`` and ``losses`` over the datasets, and ``wilcoxon p``.
    """
    settings = Settings(
        out=out, metric=metric, plugins=plugins, no_published=no_published, track=track
    )
    pairs, left_out = reporting.compare_methods((first, second), settings, profile, protocol)
    for line in left_out_lines(left_out):
        log.warning(line)
    return with_signs(pairs)


def table(
    out: str | Path | None = None,
    *,
    kind: str = "main",
    format: str | None = None,
    path: str | Path | None = None,
    against: str | None = None,
    labels: Mapping[str, str] | None = None,
    caption: str | None = None,
    digits: int = 1,
    no_sd: bool = False,
    across: int | None = None,
    cite: bool = False,
    force: bool = False,
    **options: Any,
) -> str:
    """A paper's table as text, which is also written to ``path`` if that is given.

    ``kind`` is ``"main"``, ``"ablation"``, ``"times"`` or ``"datasets"``, and ``format`` is
    ``"latex"``, ``"markdown"`` or ``"csv"``. ``against`` marks what differs significantly from
    that method. ``labels`` maps names to what is printed, with ``$…$`` for mathematics. The other
    options choose the scores: ``datasets``, ``collections``, ``methods``, ``metrics``,
    ``profile``, ``protocol``, ``track``, ``masks``, ``rates``, ``plugins``, ``no_published``, and
    the runs' TOML file ``config``. ``force`` replaces a file that is not as ``table`` left it.
    """
    file = None if path is None else Path(path)
    request = TableRequest(kind=kind, format=format, path=file, against=against, cite=cite)
    style = Style(digits, not no_sd, labels or {}, caption, across)
    text = make_table(Wanted.of("table", out=out, **options), request, style)
    if path is not None:
        OutputFile.at(path, "table", force).write(text)
    return text


def figure(
    kind: str,
    path: str | Path,
    out: str | Path | None = None,
    *,
    parameters: Sequence[str] = (),
    terms: Sequence[str] = (),
    labels: Mapping[str, str] | None = None,
    across: int | None = None,
    force: bool = False,
    **options: Any,
) -> str:
    """Draw ``"sensitivity"``, ``"convergence"`` or ``"missing"`` to ``path``; return a caption.

    ``parameters`` chooses among a sweep's, and ``terms`` among a history's. The other options are
    those of ``table``.
    """
    track = options.pop("track", None) or ("missing" if kind == "missing" else None)
    wanted = Wanted.of("figure", out=out, track=track, **options)
    style = Style(labels=labels or {}, across=across)
    parameters, terms = ([x] if isinstance(x, str) else x for x in (parameters, terms))
    drawing, caption = make_figure(kind, Path(path), wanted, style, parameters, terms)
    OutputFile.at(path, "figure", force).write(drawing)
    return caption


def cite(
    out: str | Path | None = None,
    *,
    path: str | Path | None = None,
    force: bool = False,
    **options: Any,
) -> str:
    """BibTeX for the methods and datasets that ``table`` shows with the same options."""
    text = bibliography(Wanted.of("cite", out=out, **options))
    if path is not None:
        OutputFile.at(path, "cite", force).write(text)
    return text


def import_predictions(
    predictions: Any,
    dataset: Any,
    name: str,
    out: str | Path | None = None,
    *,
    order: str | None = None,
    profile: str = "full",
    plugins: Paths = (),
    force: bool = False,
) -> pd.DataFrame:
    """Score predictions made elsewhere as the row ``name``, and return the folder's results table.

    ``predictions`` is a table's path, an array or a data frame: a row per sample and a column
    per seed. ``order`` is ``"shuffled"`` for the rows of an export, or ``"dataset"``; by default it
    is found out. ``force`` replaces what was imported for that cell before.
    """
    settings = Settings(profile=profile, out=out, plugins=plugins, force=force)
    _, written = importing.import_row(predictions, dataset, name, order, settings)
    return written.table


def export(
    dataset: Any,
    path: str | Path,
    *,
    labels: bool = False,
    order: str = "shuffled",
    profile: str = "full",
    plugins: Paths = (),
    force: bool = False,
) -> Path:
    """Write a dataset's views as ``.mat``, ``.npz``, ``.csv`` or a folder.

    ``labels`` adds the classes. The rows are shuffled, unless ``order`` is ``"dataset"``. ``force``
    replaces a file that is not as ``export`` left it, unless it is an input.
    """
    settings = Settings(profile=profile, plugins=plugins, force=force)
    exporting.export_views(dataset, target := Path(path).expanduser(), labels, order, settings)
    return target


def run_study(
    name: str,
    *,
    stored: bool = False,
    labels: Mapping[str, str] | None = None,
    config: str | Path | None = None,
    **options: Any,
) -> dict[str, pd.DataFrame]:
    """Run a study with the options of ``run``, write its files, and return its tables.

    With ``stored``, nothing is trained, and the runs that are missing have the status "not run".
    ``labels`` are as for ``table``.
    """
    return study.run_study(name, with_config(config, options), None, stored, labels or {}).frames


def load_dataset(name_or_path: Any, *, plugins: Paths = ()) -> MultiViewData:
    """A whole dataset in its own order: ``name[params]``, ``PATH[options]`` or a list of paths."""
    return preparation.load(choose_dataset(name_or_path, Registry(plugins), labelled=False))


def describe(name_or_path: Any, *, plugins: Paths = ()) -> Description:
    """How a dataset was read, and what is in it."""
    choice, left_out = choose_dataset(name_or_path, Registry(plugins), labelled=False), {}
    if isinstance(choice.source, UserFiles):
        reading = choice.source.read()
        left_out = dict(reading.left_out)
        # Encoded views are not known by their values.
        choice = choice if reading.raw else replace(choice, source=InMemory(reading.data))
    data, identity = preparation.load_with_identity(choice)
    found = describe_data(data, choice.label, identity, choice.source.credit, choice.source.terms)
    return replace(found, left_out=left_out)


def fetch(name: str, *, plugins: Paths = ()) -> list[Path]:
    """Download and verify a registered dataset's raw files, and return where they are."""
    dataset = Registry(plugins).entry("dataset", name).offered
    return [file.locate(requested=True) for file in dataset.files]


def get_method(
    name: str, /, *, plugins: Paths = (), out: str | Path | None = None, **params: Any
) -> Any:
    """An unfitted estimator, with its full-profile defaults.

    ``NAME@tuned`` has the setting that was tuned in ``out``, by default the folder of ``tune``, or
    else the published one. With ``input``, ``pca`` or ``fill``, it prepares the views that it gets.
    """
    chooser = Chooser(Registry(plugins), None if out is None else Path(out))
    choice = chooser.choose(name)
    if (key := choice.declared.members_in) in params:
        given = Option(key, (params.pop(key),))
        choice = chooser.with_members(replace(choice, options=(*choice.options, given)))
    first, *others = choice.settings()
    choice.check(first | params)
    if others:
        raise InputError(f"{name} is a sweep, not one estimator. Give it to mvbench.run.")
    params = first | params
    params = {key: resolve(value, params.get("n_clusters")) for key, value in params.items()}
    if any(map(needs_k, params.values())):
        raise InputError(f"{name} sizes itself by the number of clusters. Give n_clusters.")
    return choice.build(params)
