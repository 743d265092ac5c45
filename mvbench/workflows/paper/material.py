"""From a folder's runs and the published ones to the part that a table or figure is to show."""

import logging
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self

import pandas as pd

from mvbench.errors import InputError, unknown_name
from mvbench.evaluation.cells import PROTOCOLS, Protocol
from mvbench.evaluation.excerpt import Excerpt, of_methods
from mvbench.evaluation.findings import usual_setting
from mvbench.evaluation.frame import results_frame
from mvbench.evaluation.published import PROFILE, published_cells
from mvbench.evaluation.ranking import has_setting
from mvbench.evaluation.releases import qualified, releases_of
from mvbench.evaluation.scoring import Scorer
from mvbench.interfaces.metric import Metric
from mvbench.planning.staleness import staleness
from mvbench.selection.choices import fallbacks
from mvbench.selection.config import read_config, with_config
from mvbench.selection.constructors import check_names
from mvbench.selection.datasets import each_setting
from mvbench.selection.registry import Registry
from mvbench.selection.syntax import parse_spec
from mvbench.selection.tuned import HEADLINES, SUFFIX
from mvbench.settings import COMPLETE, Settings
from mvbench.store.folder import holding_runs
from mvbench.store.records import Cell
from mvbench.workflows.report import Stored, on_boards, open_store, score_stored, shown_metrics

#: What papers print.
METRICS = ("accuracy", "nmi", "ari")
MORE = "Probes, t-SNE and scores by epoch need training: see `mvbench list studies`."
_LISTS = ("datasets", "collections", "methods", "metrics", "plugins", "rates")
#: What a config file says of where its runs are, and of how they are printed.
_CONFIGURED = ("out", "profile", "plugins", "track", "masks", "rates", "no_published", "labels")

log = logging.getLogger("mvbench")


@dataclass(frozen=True, kw_only=True)
class Wanted:
    """Names keep their order. Where none is given, the folder decides."""

    out: str | Path | None = None
    datasets: Sequence[str] = ()
    collections: Sequence[str] = ()
    methods: Sequence[str] = ()
    metrics: Sequence[str] = ()
    profile: str | None = None
    track: str = COMPLETE.track
    masks: str | None = None
    rates: Sequence[float] = ()
    protocol: Protocol = "blind"
    plugins: Sequence[str | Path] = ()
    no_published: bool = False
    #: Those of a config file.
    labels: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, caller: str, config: str | Path | None = None, **options: Any) -> Self:
        """None stands for the default, and one name for a list of it."""
        check_names(caller, options, [field.name for field in fields(cls)])
        given = {name: value for name, value in options.items() if value is not None}
        if config is not None:
            settings = with_config(config, {"track": given.get("track")})
            stated = read_config(Path(config)).keys() & _CONFIGURED
            given = {name: x for name in stated if (x := getattr(settings, name))} | given
        for name in given.keys() & _LISTS:
            several = isinstance(given[name], Iterable) and not isinstance(given[name], str)
            given[name] = tuple(given[name] if several else [given[name]])
        return cls(**given)

    def __post_init__(self) -> None:
        rates = self.rates or None
        Settings(profile=self.profile or PROFILE, track=self.track, masks=self.masks, rates=rates)
        if self.protocol not in PROTOCOLS:
            raise unknown_name("protocol", self.protocol, PROTOCOLS)
        for name in (*self.datasets, *self.collections, *self.methods, *self.metrics):
            if not isinstance(name, str):
                raise InputError(f"Give the name that the board shows, not {name!r}.")

    @property
    def folder(self) -> Path:
        """Without ``out``, the first of the usual folders that holds runs."""
        profiles = [self.profile] if self.profile else [PROFILE, Settings.profile]
        usual = [Settings(out=self.out, profile=profile).folder for profile in profiles]
        return next((folder for folder in usual if (folder / "runs").is_dir()), usual[0])


class Material:
    """The stored and the published cells of one profile. Only those asked for are scored."""

    def __init__(self, wanted: Wanted, *, for_figure: bool = False) -> None:
        self._for_figure = for_figure
        self.wanted, self.registry = wanted, Registry(wanted.plugins)
        self._scorer, folder = Scorer.of(self.registry), wanted.folder
        at_hand = wanted.out is not None or (folder / "runs").is_dir()
        self._store = open_store(holding_runs(folder), self._scorer) if at_hand else None
        stored = on_boards(self._store) if self._store else {}
        profiles = {cell.profile for cell in stored if cell.task.track == wanted.track}
        self._profile = wanted.profile or min(profiles, default=PROFILE)
        self.stored: Stored = {c: runs for c, runs in stored.items() if c.profile == self._profile}
        published = not wanted.no_published
        self._published = published_cells() if published and self._profile == PROFILE else []
        self._own = [cell for cell in self.stored if self._is_wanted(cell)]
        self._cells = self._own + [x.cell for x in self._published if self._is_wanted(x.cell)]
        if not self._cells:
            raise InputError(self._lack(stored, ", and none is published" * published))
        if stored and not self._own:
            log.warning(self._lack(stored, ", so these are published rows alone"))

    @property
    def known_methods(self) -> set[str]:
        return {cell.method for cell in self._cells}

    @property
    def known_datasets(self) -> set[str]:
        return {cell.dataset for cell in self._cells}

    def excerpt(
        self,
        methods: Sequence[str] | None = None,
        datasets: Sequence[str] | None = None,
        also: Sequence[str] = (),
    ) -> Excerpt:
        """``methods`` and ``datasets`` stand in for those asked for. ``also`` follow them."""
        named = [self.method(x) for x in (self.wanted.methods if methods is None else methods)]
        metrics, members = self._metrics(), self.members() if datasets is None else []
        datasets = self.wanted.datasets if datasets is None else datasets
        chosen = self._datasets(datasets, members) or self._usual_datasets(named)
        results = self.results(chosen, self.wanted.track)
        scored = results[results["state"] == "ok"]
        if not datasets and len(scored):
            results = results[results["board"].isin(scored["board"])]
        _point_to_tuned_rows(named, Counter(scored["method"]))
        shown = list(dict.fromkeys([*(named or _usual_methods(results, self.registry)), *also]))
        _point_to_earlier_code(shown, scored)
        return Excerpt(of_methods(results, shown), metrics, self.wanted.protocol)

    def method(self, text: str) -> str:
        return self._known("method", text, self.known_methods)

    def results(self, datasets: Sequence[str], track: str) -> pd.DataFrame:
        def shown(cell: Cell) -> bool:
            fits = self._is_wanted(cell) if track == self.wanted.track else cell.task.track == track
            return fits and cell.dataset in datasets

        cells = [scored for scored in self._published if shown(scored.cell)]
        if self._store:
            rows = {cell.method for cell in self.stored if shown(cell)}
            # A row whose plugin is not at hand is held against its cells on other boards too.
            whole = {cell: runs for cell, runs in self.stored.items() if cell.method in rows}
            stale = staleness(whole, self.registry, self.wanted.folder)
            stored = {cell: runs for cell, runs in whole.items() if shown(cell)}
            cells += score_stored(stored, stale, self._store, self._scorer)
        lineage = self._store.lineage if self._store else {}
        results = results_frame(cells, self._scorer.metrics, lineage)
        return results.sort_values("dataset", key=lambda x: x.map(datasets.index), kind="stable")

    def members(self) -> list[str]:
        """Of the collections that were asked for."""
        known, found = self.registry.collections(), []
        for name in self.wanted.collections:
            if name not in known:
                raise unknown_name("collection", name, known)
            if not known[name]:
                raise InputError(f"The collection {name} has no datasets.")
            found += [one for text in known[name] for one in each_setting(text, self.registry)]
        return found

    def _is_wanted(self, cell: Cell) -> bool:
        task, wanted = cell.task, self.wanted
        rated = not wanted.rates or task.rate in (round(rate, 9) for rate in wanted.rates)
        return task.track == wanted.track and wanted.masks in (None, task.convention) and rated

    def _datasets(self, texts: Sequence[str], members: Sequence[str]) -> list[str]:
        known = self.known_datasets
        named = [self._known("dataset", text, known) for text in texts]
        found = list(dict.fromkeys([*named, *(name for name in members if name in known)]))
        if members and not found:
            raise InputError(f"No dataset of {' or '.join(self.wanted.collections)} has runs.")
        if lacking := [name for name in members if name not in known]:
            log.warning(f"Left out for having no runs: {', '.join(lacking)}.")
        return found

    def _usual_datasets(self, methods: Collection[str]) -> list[str]:
        """Where the folder has run the named methods, or any; else those of the headline."""
        own = [cell for cell in self._own if cell.method in methods] or self._own
        known, collections = self.known_datasets, self.registry.collections()
        headlines = ([x for x in collections.get(name, ()) if x in known] for name in HEADLINES)
        headline = next(filter(None, headlines), sorted(known))
        return sorted({cell.dataset for cell in own}) or headline

    def _metrics(self) -> list[Metric]:
        known = {metric.name: metric for metric in self._scorer.metrics}
        for name in (name for name in self.wanted.metrics if name not in known):
            raise unknown_name("metric", name, known)
        usual = [name for name in METRICS if name in known]
        if self.wanted.track == "unknown-k":
            # More clusters would buy the others.
            usual = [name for name, metric in known.items() if metric.adjusted]
        if self._for_figure:
            # A figure may have room for the first alone.
            usual.insert(0, shown_metrics(self._scorer, self.registry, None)[0].name)
        return [known[name] for name in dict.fromkeys(self.wanted.metrics or usual or known)]

    def _lack(self, stored: Iterable[Cell], clause: str) -> str:
        wanted = self.wanted
        masks = " with such masks and rates" * bool(wanted.masks or wanted.rates)
        scopes = sorted({f"--profile {cell.profile} --track {cell.task.track}" for cell in stored})
        hint = f"It has {' and '.join(scopes)}." if scopes else "Give the --out of `mvbench run`."
        cells = [*self.stored, *(scored.cell for scored in self._published)]
        offered = sorted({cell.task.masks for cell in cells if cell.task.track == wanted.track})
        if masks and offered:
            hint = f"There are runs with {', '.join(offered)}."
        return (
            f"{wanted.folder} holds no runs of the {self._profile} profile and the {wanted.track} "
            f"track{masks}{clause}. {hint}"
        )

    def _known(self, kind: str, text: str, known: Collection[str]) -> str:
        if text in known:
            return text
        spec = parse_spec(text)
        if (label := spec.label(spec.name)) not in known:
            where = f"runs of {self.wanted.folder}" if self._own else "published runs"
            track = f" in the track {self.wanted.track}" * (self.wanted.track != COMPLETE.track)
            raise unknown_name(f"{kind} among the {where}{track}:", text, known)
        return label


def names_in(excerpt: Excerpt) -> list[str]:
    return [*excerpt.methods, *excerpt.datasets, *(metric.name for metric in excerpt.metrics)]


def _point_to_tuned_rows(methods: Sequence[str], scores: Counter[str]) -> None:
    if fuller := [name + SUFFIX for name in methods if scores[name + SUFFIX] > scores[name]]:
        log.warning(f"The tuned rows have more of these datasets: {', '.join(fuller)}.")


def _point_to_earlier_code(methods: Sequence[str], scored: pd.DataFrame) -> None:
    """Such cells stand apart, as ``gmc[release=0.2]``, and so are gaps in the row of ``gmc``."""
    if apart := [
        x
        for x in scored["cell"]
        if x.cell.method in (qualified(name, f"release={x.release}") for name in methods)
    ]:
        datasets = ", ".join(dict.fromkeys(x.cell.dataset for x in apart))
        log.warning(
            f"A row never mixes two versions of a method, so scores of {releases_of(apart)} are "
            f"left out on {datasets}. Ask for those datasets apart, or run the methods there."
        )


def _usual_methods(results: pd.DataFrame, registry: Registry) -> list[str]:
    """As papers order them: baselines first, and the folder's own methods last."""
    stand_ins, rows = fallbacks(registry), results.dropna(subset="cell")
    usual = has_setting(rows, usual_setting(rows, stand_ins)) | (
        rows["method"] == stand_ins.trivial
    )
    shown = rows[~rows["variant"] & (usual | rows["own"])]
    rows = next(own for own in (shown[shown["present"]], shown, rows) if len(own))
    keys = rows.groupby("method")[["baseline", "own"]].any()
    return list(keys.sort_values(["baseline", "own"], ascending=[False, True], kind="stable").index)
