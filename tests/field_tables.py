"""Invented tables of the kinds that have steps of their own."""

import numpy as np
import pandas as pd


def labelled(x, row, column):
    index = pd.Index([f"{row}{i}" for i in range(len(x))], name="sample")
    return pd.DataFrame(x, index, [f"{column}{k + 1}" for k in range(x.shape[1])])


def reads(seed=0, n=24, p=120, depths=4.0):
    """Two alternating groups of samples, whose depths lie within a factor ``depths`` of the usual one."""
    rng = np.random.default_rng(seed)
    rates = rng.lognormal(2.5, 1.4, p) * np.where(np.outer(np.arange(n) % 2, rng.random(p) < 0.2), 4, 1)
    return labelled(rng.poisson(rates * depths ** rng.uniform(-1, 1, (n, 1))), "s", "g")


def species(seed=0, n=25, p=30):
    """Each species peaks somewhere along one gradient, and is absent far from there."""
    rng = np.random.default_rng(seed)
    distances = rng.random((n, 1)) - rng.random(p)
    return labelled(rng.poisson(rng.lognormal(2, 0.8, p) * np.exp(-((distances / 0.18) ** 2))), "plot", "sp")


def spectra(seed=0, n=20, p=60):
    """Three bands, on baselines and gains that differ from row to row."""
    rng = np.random.default_rng(seed)
    bands = np.exp(-(((np.linspace(0, 1, p) - rng.random((3, 1))) / 0.08) ** 2))
    x = rng.uniform(0.3, 1, (n, 3)) @ bands * rng.uniform(0.8, 1.2, (n, 1)) + rng.uniform(0.2, 0.5, (n, 1))
    return labelled(x + 0.003 * rng.standard_normal((n, p)), "s", "V")


def oxides(seed=0, n=40):
    """Percentages that add up to 100 but for the error of measurement."""
    rng = np.random.default_rng(seed)
    parts = rng.lognormal(np.log([60, 15, 7, 6, 3, 1, 0.2]), [0.15, 0.2, 0.4, 0.5, 0.6, 1, 1.6], (n, 7))
    shares = 100 * parts / parts.sum(axis=1, keepdims=True) * rng.normal(0.995, 0.005, (n, 1))
    names = ["SiO2", "Al2O3", "FeO", "CaO", "MgO", "TiO2", "MnO"]
    return labelled(shares.round(4), "rock", "").set_axis(names, axis=1)


def answers(seed=0, n=120, scales=4, lowest=1, centre=3.0):
    """Five items for each scale, side by side, answered in five steps."""
    rng = np.random.default_rng(seed)
    latent = np.repeat(rng.standard_normal((n, scales)), 5, axis=1) + 0.6 * rng.standard_normal(
        (n, 5 * scales)
    )
    return labelled(np.clip(np.round(centre + latent), lowest, lowest + 4), "p", "V")


def exam_marks(seed=0, n=60, p=25):
    """Whole marks with a strong general factor, so that PC1 follows the totals for a good reason."""
    rng = np.random.default_rng(seed)
    x = 55 + 18 * rng.standard_normal((n, 1)) + 7 * rng.standard_normal((n, p))
    return labelled(np.clip(x.round(), 0, 100), "pupil", "test")
