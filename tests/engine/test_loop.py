import copy

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from mvbench.engine import Average, Optimiser, shuffled_batches
from mvbench_methods.dccae import DCCAE
from tests.support.toy_network import VIEWS, Toy, fitted


def staged(stages, **hooks):
    return fitted(type("Staged", (Toy,), {"stages": lambda self, rng: stages(self), **hooks}))


@given(st.integers(1, 500), st.integers(1, 100))
def test_batches_cover_each_item_once_and_none_is_short(n_items, size):
    batches = shuffled_batches(n_items, size, np.random.RandomState(0))
    assert sorted(np.concatenate(batches)) == list(range(n_items))
    assert all(min(size, n_items) <= len(batch) < 2 * size for batch in batches)


@pytest.mark.parametrize("kind", ["Adam", "RMSprop", "SGD"])
def test_a_fit_is_the_plain_loop(kind, monkeypatch):
    # So that RMSprop updates some weights early, and others with the step.
    monkeypatch.setattr("mvbench.engine.optimisers.FEWEST_WEIGHTS", 20)
    recipe = Optimiser(0.01, kind, options={"weight_decay": 0.1}, schedule=lambda x: 1 / (1 + x))
    model = staged(lambda self: [self.stage(optimiser=recipe)])

    inputs, gaps = [torch.tensor(view).float() for view in VIEWS], []
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed((rng := np.random.RandomState(0)).randint(2**31 - 1))
        encoders = Toy().build([8, 6])
        optimiser = getattr(torch.optim, kind)(encoders.parameters(), 0.01, weight_decay=0.1)
        for epoch in range(4):
            for number, rows in enumerate(shuffled_batches(61, 20, rng)):
                optimiser.param_groups[0]["lr"] = 0.01 / (1 + epoch + number / 3)
                first, second = (f(x[rows]) for f, x in zip(encoders, inputs, strict=True))
                gap = (first - second).square().mean()
                optimiser.zero_grad()
                (gap + (first.var() - 1).square()).backward()
                optimiser.step()
                gaps.append(gap.item())
    assert model.history_["gap"] == pytest.approx(np.reshape(gaps, (4, 3)).mean(axis=1), rel=1e-4)
    torch.testing.assert_close(model.encoders_.state_dict(), encoders.state_dict())


def constant(model, name, value):
    return lambda batch: {name: value + 0 * model.encoders_[0][0].weight.sum()}


def test_the_history_has_all_stages_on_one_axis():
    def stages(self):
        yield self.stage(loss=constant(self, "first", 1), epochs=2)
        yield self.stage(loss=constant(self, "never", 9), epochs=0)
        yield (
            self.stage(loss=constant(self, "main", 2), epochs=4, candidate_every=2),
            self.stage(loss=constant(self, "now and then", 3), epochs=range(1, 4, 2)),
        )

    model, nan = staged(stages), np.nan
    expected = {
        "first": [1, 1, nan, nan, nan, nan],
        "main": [nan, nan, 2, 2, 2, 2],
        "now and then": [nan, nan, nan, 3, nan, 3],
    }
    np.testing.assert_equal(model.history_, expected)
    assert list(model.candidates_) == ["epoch 4"]


def test_stages_that_share_an_optimiser_go_on_where_it_was():
    def halves(self, shared):
        first = self.stage(epochs=2)
        return [first, self.stage(epochs=2, **{"optimiser": first.optimiser} if shared else {})]

    whole = fitted().history_
    assert staged(lambda self: halves(self, True)).history_ == whole
    assert staged(lambda self: halves(self, False)).history_ != whole


def test_candidates_and_refreshes_do_not_disturb_the_training():
    seen = []

    def stages(self):
        def refresh(epoch):
            seen.append((epoch, self.embed()[0].requires_grad))

        yield self.stage(candidate_every=1, refresh=refresh)

    assert staged(stages).history_ == fitted().history_
    assert seen == [(epoch, False) for epoch in range(4)]


def test_a_stage_moves_only_its_optimisers_weights_and_an_average_follows():
    def stages(self):
        self.start, self.follower = copy.deepcopy(self.encoders_), copy.deepcopy(self.encoders_[0])
        self.follower[0].weight.zero_()
        yield self.stage(
            optimiser=Optimiser(0.1, weights=self.encoders_[1]),
            average=Average(self.follower, self.encoders_[0], 0.9),
        )

    model = staged(stages)
    start, end = ([f[0].weight for f in encoders] for encoders in (model.start, model.encoders_))
    assert [*map(torch.equal, start, end)] == [True, False]
    torch.testing.assert_close(model.follower[0].weight, (1 - 0.9**12) * start[0])


@pytest.mark.parametrize(
    ("losses", "kept"), [([3, 1, 2, 2, 0], [3, 1, 2, 2]), ([3, 1, np.nan, 0], [3, 1])]
)
def test_patience_ends_a_stage_at_the_weights_of_its_lowest_loss(losses, kept):
    values, weights = iter(losses), []

    def stages(self):
        def loss(batch):
            weights.append((weight := self.encoders_[0][0].weight).detach().clone())
            return {"loss": next(values) + (weight - weight.detach()).sum()}

        yield self.stage(loss=loss, epochs=9, batch_size=None, patience=2)

    model = staged(stages)
    assert model.history_ == {"loss": kept}
    assert torch.equal(model.encoders_[0][0].weight, weights[1])


def test_a_stage_computes_no_gradient_for_the_weights_of_another():
    def stages(self):
        self.extra, self.tracked = torch.ones(1, requires_grad=True), []

        def loss(batch):
            self.tracked.append(self.extra.requires_grad)
            return {"gap": self.extra.sum() * self.loss(batch)["gap"]}

        own = Optimiser(1, weights=self.extra, schedule=lambda done: 0.5)
        once = {"loss": loss, "epochs": 1, "batch_size": None}
        yield self.stage(optimiser=own, **once), self.stage(**once)

    model = staged(stages)
    assert model.tracked == [True, False]
    assert model.extra.item() == pytest.approx(0.5)


def test_a_loss_that_overflows_is_named():
    with pytest.raises(FloatingPointError, match="the fit loss became nan"):
        staged(lambda self: [self.stage(loss=constant(self, "fit", np.nan))])


def test_seeds_side_by_side_are_lone_fits_and_leave_the_callers_generator():
    before = torch.get_rng_state()
    together = list(Toy(device="cpu").fit_seeds(VIEWS, [2, 0, 1]))
    for seed, model in zip([2, 0, 1], together, strict=True):
        lone = fitted(random_state=seed)
        assert (model.history_, model.labels_.tolist()) == (lone.history_, lone.labels_.tolist())
    assert together[0].history_ != together[1].history_
    assert torch.equal(before, torch.get_rng_state())


def test_seeds_share_a_card_but_not_a_core_and_the_record_names_the_precision():
    card, core = (DCCAE(device=device, tf32=True) for device in ("cuda", "cpu"))
    assert (card.shares_seeds(), card.precision_in_use()) == (True, "tf32")
    assert (core.shares_seeds(), core.precision_in_use()) == (False, "float32")
