"""Multi-view low-rank sparse subspace clustering."""

from dataclasses import asdict, dataclass, replace
from typing import Any, ClassVar, Literal, TypeAlias

import numpy as np
from scipy.stats import loguniform, uniform

import mvbench
from mvbench.numerics.arrays import Array, to_host
from mvbench.numerics.parameters import Count, Positive, Share, Switch, Weight
from mvbench.numerics.spectral import normalise_affinity, spectral_embedding
from mvbench_methods.device_method import KMeansMethod
from mvbench_methods.kernels import gaussian_kernel
from mvbench_methods.lrssc.solver import Agreement, Settings, decomposed, linear_gram, solve

Variant: TypeAlias = Literal["pairwise", "centroid", "kernel-pairwise", "kernel-centroid"]

#: The authors' settings for the 3-sources news stories.
VARIANTS: dict[Variant, Settings] = {
    "pairwise": Settings(1e2, 0.3, 0.3, tol=1e-3, max_iter=300),
    "centroid": Settings(1e2, 0.1, 0.7, tol=1e-3, max_iter=100),
    "kernel-pairwise": Settings(1e3, 0.3, 0.3, tol=1e-5, max_iter=300),
    "kernel-centroid": Settings(1e4, 0.3, 0.7, tol=1e-5, max_iter=100),
}
#: The root mean square length of a story's word counts there, which those weights presume.
STORY_LENGTH = 25.0


@dataclass(eq=False, repr=False, kw_only=True)
class LRSSC(KMeansMethod):
    """Spectral clustering of the coefficients that write each sample in terms of the others.

    min Σ_v ½ tr((I − C_v)ᵀ K_v (I − C_v)) + λ₁‖C_v‖_* + (1 − λ₁)‖C_v‖₁ + λ₃ · disagreement

    with diag(C_v) = 0. The disagreement is Σ_{v<w} ‖C_v − C_w‖² in the pairwise variants and
    Σ_v ‖C_v − C*‖² in the centroid ones. A setting left at None is the variant's own
    (Brbić and Kopriva, 2018).

    >>> views = list(np.random.RandomState(0).rand(2, 40, 5))
    >>> LRSSC(3, max_iter=5).fit(views).affinity_matrix_.shape
    (40, 40)
    """

    name = "lrssc"
    citation = (
        "Brbić and Kopriva, Multi-view low-rank sparse subspace clustering, "
        "Pattern Recognition 73, 2018"
    )
    quick_params: ClassVar[dict[str, Any]] = {"max_iter": 3, "n_init": 5}
    dataset_params: ClassVar[dict[str, dict[str, Any]]] = {
        "3sources": {"kernel_width": (50, 5, 10)}
    }
    developed_on = ("3sources", "bbc-guardian")
    search_space: ClassVar[dict[str, Any]] = {
        "variant": ["centroid", "pairwise"],
        "row_length": loguniform(2.5, 30),
        "penalty": [10.0, 100.0, 1000.0],
        "rank_weight": uniform(0.1, 0.8),
    }

    variant: Variant = "centroid"
    #: Solve the other three variants too, and offer their labels to the oracle.
    all_variants: Switch = False
    #: ``exact`` replaces the first term by the constraint X_v = X_v C_v.
    form: Literal["noisy", "exact"] = "noisy"
    centroid_rule: Literal["mean", "released"] = "mean"
    #: σ in units of the median distance: one number, or one per view.
    kernel_width: Positive | tuple[Positive, ...] = 10.0
    penalty: Positive | None = None
    rank_weight: Share | None = None
    agreement_weight: Weight | None = None
    tol: Weight | None = None
    max_iter: Count | None = None
    n_init: Count = 20
    #: Decompose in float32 in the low-rank step, which is most of the work.
    mixed_precision: Switch = False
    #: If set, the linear variants scale each view to this root mean square row length.
    row_length: Positive | None = None

    def precision_in_use(self) -> str:
        return "mixed" if self.mixed_precision else self.precision

    def prepare(self, views: list[mvbench.View]) -> None:
        others = [name for name in VARIANTS if self.all_variants and name != self.variant]
        for variant in (self.variant, *others):
            self._check_variant(variant, len(views))

        tables = [self.placed(view.astype(float, copy=False)) for view in views]
        self._offered = {name: self._embed(self._affinity(tables, name)[0]) for name in others}
        affinity, residuals = self._affinity(tables, self.variant)
        self.embeddings_ = [to_host(self._embed(affinity))]
        self.affinity_matrix_ = to_host(affinity)
        self.history_ = {"residual": residuals}
        self.n_iter_ = len(residuals)

    def finish(self) -> None:
        self.labels_ = self.cluster(self.embeddings_[0], self.n_init)
        self.candidates_ = {name: self.cluster(x, self.n_init) for name, x in self._offered.items()}

    def settings(self, variant: Variant) -> Settings:
        """The variant's own settings, except for those that were given."""
        given = {name: getattr(self, name) for name in asdict(VARIANTS[variant])}
        return replace(VARIANTS[variant], **{k: v for k, v in given.items() if v is not None})

    def work(self, shape: mvbench.DataShape) -> float:
        iterations = min(self.settings(self.variant).max_iter, 20) * (4 if self.all_variants else 1)
        return 5 * iterations * len(shape.view_dims) * shape.n_samples**3

    def memory_bytes(self, shape: mvbench.DataShape) -> int:
        n = shape.n_samples
        kernel = self.all_variants or self.variant.startswith("kernel")
        factors = sum(n if kernel else min(n, d) for d in shape.view_dims)
        factors *= 2 if self.form == "exact" else 1
        # Seven matrices per view, and the joint one with the eigensolver's working space.
        squares = 7 * len(shape.view_dims) + 8
        return 8 * n * (squares * n + factors + 2 * max(shape.view_dims))

    def _check_variant(self, variant: Variant, n_views: int) -> None:
        if variant.startswith("kernel"):
            if self.form == "exact" and variant == self.variant:
                raise mvbench.InputError(
                    f"{self.name}: form='exact' needs a linear variant, pairwise or centroid."
                )
            if np.ndim(self.kernel_width) and np.size(self.kernel_width) != n_views:
                raise mvbench.InputError(
                    f"{self.name}: kernel_width={self.kernel_width!r} does not fit {n_views} "
                    "views. Give one number, or one per view."
                )
        weight = self.settings(variant).agreement_weight
        if self._agreement(variant) == "released" and n_views * weight <= 1:
            raise mvbench.UnsupportedError(
                f"{self.name}'s released centroid rule diverges unless views × agreement_weight "
                f"exceeds 1, and it is {n_views * weight:g}; use centroid_rule='mean'"
            )

    def _agreement(self, variant: Variant) -> Agreement:
        return "pairwise" if variant.endswith("pairwise") else self.centroid_rule

    def _affinity(self, views: list[Array], variant: Variant) -> tuple[Array, list[float]]:
        if kernel := variant.startswith("kernel"):
            widths = np.broadcast_to(self.kernel_width, len(views)).tolist()
            grams = list(map(decomposed, map(gaussian_kernel, views, widths)))
        else:
            grams = list(map(linear_gram, views))
            if self.row_length:
                grams = [gram.scaled(self.row_length) for gram in grams]
        exact = self.form == "exact" and not kernel
        dtype = "float32" if self.mixed_precision else "float64"
        arguments = self.settings(variant), self._agreement(variant), exact, dtype
        joint, residuals = solve(grams, *arguments)
        if not (kernel or self.row_length) and not joint.any():
            # The penalties outweigh the whole fit of samples that are this short.
            joint, residuals = solve([gram.scaled(STORY_LENGTH) for gram in grams], *arguments)
        return abs(joint) + abs(joint).T, residuals

    def _embed(self, affinity: Array) -> Array:
        if not affinity.any():
            raise mvbench.UnsupportedError(
                f"{self.name} found no sample that helps to express another: the rows share no "
                "feature, or the kernel is too narrow"
            )
        return spectral_embedding(normalise_affinity(affinity), self.n_clusters)
