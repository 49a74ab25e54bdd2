"""The sparse prior on the weights, and the budget of steps."""

import numpy as np
import pytest
from toy import read, save, simulate, table, train


def test_the_sparse_prior_helps_where_most_parameters_do_nothing(tmp_path):
    theta, data, _ = simulate(500)
    idle = np.random.default_rng(2).uniform(-1, 1, (500, 12))
    source = save(tmp_path / "table.h5", np.hstack([theta, idle]), data)
    losses = {}
    for sparsity, penalty in (0, 1), (0, 50), (1, 1):
        model = tmp_path / f"{sparsity}_{penalty}.h5"
        train(source, model, estimator="varying-cov", sparsity=sparsity, weight_penalty=penalty)
        losses[sparsity, penalty] = read(model, "validation_loss")
    assert losses[1, 1] < min(losses[0, 1], losses[0, 50]) - 0.1
    assert np.mean(abs(read(model, "weights")) < 0.01) > 0.7


def test_a_budget_of_steps_ends_training_on_a_falling_rate(tmp_path):
    model = tmp_path / "m.h5"
    done = train(table(tmp_path), model, max_steps=200, batch=57)  # ten steps an epoch
    assert "max_epochs" not in done.stderr
    assert read(model, "history/learning_rate") == pytest.approx(
        0.004 * np.minimum(1, 2 - np.arange(20) / 10)
    )


def test_a_ratio_is_spared_the_sparse_prior(tmp_path):
    source, models = table(tmp_path), [tmp_path / "plain.h5", tmp_path / "sparse.h5"]
    for sparsity, model in enumerate(models):
        train(source, model, method="ratio", sparsity=sparsity, max_steps=50)
    assert np.array_equal(*(read(model, "weights") for model in models))
