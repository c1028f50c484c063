"""Every step that a recipe can hold. A new one is a module here, a line below, and its sentence."""

from eigenlens._prepare.step import Step
from eigenlens._prepare.steps import (
    categories,
    cellwise,
    clr,
    msc,
    per,
    savgol,
    size_factors,
    snv,
    top,
    total,
)

OFFERED: tuple[type[Step], ...] = (
    cellwise.Log,
    cellwise.Log1p,
    cellwise.Sqrt,
    snv.Snv,
    msc.Msc,
    savgol.Smooth,
    savgol.FirstDerivative,
    savgol.SecondDerivative,
    total.Total,
    size_factors.SizeFactors,
    total.Hellinger,
    clr.Clr,
    top.Top,
    per.Per,
)
"""Those that ``prepare=`` takes."""

STORED = {step.name: step for step in OFFERED} | {categories.Categories.name: categories.Categories}
"""With the one that ``mixed`` puts in."""
