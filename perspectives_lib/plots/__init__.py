"""One function a kind of figure. Each takes `ax=None`, returns the axes and shows nothing."""

from perspectives_lib.plots.estimates import (
    plot_comparison,
    plot_estimates,
    plot_scales,
    plot_waterfall,
)
from perspectives_lib.plots.heatmap import agreement_panels, plot_agreement, plot_heatmap
from perspectives_lib.plots.style import panels

__all__ = [
    "agreement_panels",
    "panels",
    "plot_agreement",
    "plot_comparison",
    "plot_estimates",
    "plot_heatmap",
    "plot_scales",
    "plot_waterfall",
]
