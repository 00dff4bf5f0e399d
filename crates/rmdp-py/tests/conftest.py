from pathlib import Path

import matplotlib as mpl
import numpy as np
import pytest
import rmdp

ROOT = Path(__file__).parents[3]
mpl.use("agg")


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def pump():
    return rmdp.Model.read(ROOT / "docs/examples/pump.csv")


@pytest.fixture
def arrays():
    """Rewards R[s, a] and a kernel Q[s, a, t] with about half its entries zero."""
    rng = np.random.default_rng(0)
    weights = rng.random((12, 3, 12)) * (rng.random((12, 3, 12)) < 0.5)
    weights[:, :, 0] += 0.1
    return rng.normal(size=(12, 3)), weights / weights.sum(axis=2, keepdims=True)
