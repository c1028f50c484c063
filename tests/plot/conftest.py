import matplotlib as mpl
import matplotlib.pyplot as plt
import pytest

import eigenlens

mpl.use("Agg")


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")


@pytest.fixture(scope="session")
def penguins():
    """The birds that were measured."""
    return eigenlens.example("penguins").drop(columns="year").dropna(subset="body_mass_g")


@pytest.fixture(scope="session")
def measured(penguins):
    return penguins.select_dtypes("number")


@pytest.fixture(scope="session")
def result(penguins):
    return eigenlens.pca(penguins, scale=True)
