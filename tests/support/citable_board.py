"""A small board with all that the published one has: collections, tuned rows and a track."""

from dataclasses import replace

from mvbench.evaluation.cells import Gap
from mvbench.evaluation.findings import Findings
from mvbench.evaluation.frame import results_frame
from mvbench.selection.catalogue import Catalogue, MethodFacts
from mvbench.selection.choices import Fallbacks
from mvbench.settings import COMPLETE, Task
from mvbench.store.tuned import TunedSetting
from mvbench_metrics.information import NMI
from mvbench_metrics.matching import Accuracy
from tests.support.scored_cells import scored

TEST = [f"t{number}" for number in range(8)]
_TUNED = {"trial": 1, "n_trials": 24, "profile": "tuning", "mean_ami": 0.5, "version": ""}
_UNABLE = Gap(seed=0, setting="", status="skipped", reason="it takes no mask")
CATALOGUE = Catalogue(
    fallbacks=Fallbacks("floor", "plain"),
    collections={"test": TEST, "development": ["d0", "d1"], "part": TEST[:2]},
    methods={
        "ours": MethodFacts(shipped=True, ours=True),
        "slow": MethodFacts(
            family="Tortoises",
            description=["min Σ steps", "It takes its time."],
            defaults={"depth": 9},
            tuned=TunedSetting(params={"depth": 2}, datasets=["d0"], **_TUNED),
        ),
    },
)


def cell(dataset, method, nmi, task=COMPLETE, **fields):
    """Accuracy runs against NMI, but for the floor, so that each metric has another leader."""
    made = scored(dataset, method, [nmi] * 5, **fields)
    scores = {"nmi": nmi, "accuracy": nmi and 1 - nmi}
    return replace(
        made,
        cell=replace(made.cell, task=task),
        data=replace(made.data, block="Early" if dataset < "t4" else "Late"),
        seeds=tuple(replace(seed, blind=scores, oracle=scores) for seed in made.seeds),
    )


def cells():
    """``ours@tuned`` beats ``slow@tuned`` everywhere, and ``plain@tuned`` but on t5 to t7."""
    found = []
    for number, name in enumerate(TEST):
        step = number / 100
        rows = {"ours@tuned": 0.7, "plain@tuned": 0.6 + step + 0.1 * (number > 4)}
        rows |= {"slow@tuned": 0.2 + step, "ours": 0.3, "slow": 0.5, "plain": 0.4, "floor": 0.0}
        found += [cell(name, method, nmi) for method, nmi in rows.items()]
    late = scored("t7", "slow@tuned", [], status="timeout", origin=None)
    late = replace(
        late, gaps=(Gap(seed=0, setting="", status="timeout", reason="took over 600 s"),)
    )
    found = [
        x
        for x in found
        if x.cell != late.cell and (x.cell.dataset, x.cell.method) != ("t0", "slow@tuned")
    ]
    found.append(replace(late, data=found[-1].data))
    for name in ("d0", "d1"):
        found += [cell(name, "ours", 0.9, marks=("developed",)), cell(name, "slow", 0.8)]
    for name in TEST[:2]:
        masks = Task("missing", "dcp", 0.5)
        found += [cell(name, "ours@tuned", 0.1, masks), cell(name, "slow@tuned", 0.2, masks)]
    for name in TEST[:2]:
        found.append(cell(name, "plain", 0.0, Task("missing", "dcp", 0.5), ineligible=True))
        found[-1] = replace(found[-1], seeds=(), status="skipped", origin=None, gaps=(_UNABLE,))
    return found


def findings(cells):
    metrics = [NMI(), Accuracy()]
    return Findings(results_frame(cells, metrics, {}), metrics, CATALOGUE)
