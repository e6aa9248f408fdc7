"""The handout's figures. Each is plain geometry, or draws numbers that your functions computed."""

from collections.abc import Mapping, Sequence
from itertools import cycle

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle, Polygon
from matplotlib.ticker import PercentFormatter
from numpy.polynomial import Polynomial

# Okabe and Ito's colours stay distinct under colour blindness; line styles repeat the contrast.
BLUE, RED, GREEN, GREY = "#0072B2", "#D55E00", "#009E73", "#777777"
STYLES = [(BLUE, "-"), (RED, "--"), (GREEN, "-.")]


def _panels(columns: int = 1, width: float = 6.4, height: float = 3.4) -> list[Axes]:
    figure = plt.figure(figsize=(width, height), layout="constrained")
    panels = [figure.add_subplot(1, columns, i + 1) for i in range(columns)]
    for ax in panels:
        ax.spines[["top", "right"]].set_visible(False)
    return panels


def _show(ax: Axes, **labels: object) -> None:
    ax.set(**labels)
    ax.legend(frameon=False)
    plt.show()


def hinge(squared: bool = False) -> None:
    """What one wrong class costs, against the correct class's lead over it."""
    (ax,) = _panels()
    ax.plot([-1.5, 1, 3], [2.5, 0, 0], color=BLUE, linewidth=2.5, label="hinge")
    if squared:
        lead = np.linspace(-1.5, 1)
        ax.plot([*lead, 3], [*(1 - lead) ** 2, 0], "--", color=RED, label="squared hinge")
    ax.set_ylim(-0.15, 4 if squared else 2.6)
    ax.axvspan(0, 1, color=GREY, alpha=0.12, linewidth=0)
    for x, zone in [(-0.75, "behind"), (0.5, "ahead by\ntoo little"), (2, "margin met")]:
        ax.text(x, 1.02, zone, ha="center", transform=ax.get_xaxis_transform())
    _show(ax, xlabel="lead: correct score minus wrong score", ylabel="cost", xlim=(-1.5, 3))


def margins(scores: np.ndarray, names: Sequence[str]) -> None:
    """One panel for each row of scores, where row i belongs to an image of class i."""
    panels = _panels(len(names), width=8.4)
    for i, (ax, row) in enumerate(zip(panels, scores, strict=True)):
        limit = row[i] - 1
        ax.axhline(limit, color=GREY, linestyle="--", label="correct score minus 1")
        for j, score in enumerate(row):
            color, marker, role = (BLUE, "*", "correct") if j == i else ("black", "o", "wrong")
            ax.plot(j, score, marker, color=color, ms=14 if j == i else 7, label=f"{role} class")
            ax.annotate(f"{score:g}", (j, score), (0, 9), textcoords="offset points", ha="center")
            if j != i and score > limit:
                ax.vlines(j, limit, score, color=RED, linewidth=4, zorder=1, label="shortfall")
                ax.text(j + 0.1, (limit + score) / 2, f"{score - limit:.1f}", color=RED, va="top")
        ax.set(title=f"image of a {names[i]}", xlim=(-0.5, len(names) - 0.5))
        ax.set(ylim=(scores.min() - 2, scores.max() + 1.5))
        ax.set_xticks(range(len(names)), names)
    panels[0].set_ylabel("score")
    handles, labels = panels[0].get_legend_handles_labels()
    key = dict(zip(labels, handles, strict=True))
    plt.figlegend(key.values(), key.keys(), loc="outside lower center", ncols=4, frameon=False)
    plt.show()


def against_scale(scales: np.ndarray, curves: Mapping[str, Sequence[float]]) -> None:
    """Values against the factor that multiplies W, with a dot wherever a curve is lowest."""
    (ax,) = _panels()
    for (name, values), (color, style) in zip(curves.items(), cycle(STYLES)):
        lowest = np.isclose(values, min(values), rtol=0, atol=1e-9)
        ax.plot(scales, values, style, color=color, label=name)
        ax.plot(scales[lowest], np.asarray(values)[lowest], "o", color=color, markersize=5)
    _show(ax, xlabel="scale $a$", ylabel="value at $aW$", title="Dots mark the lowest values")


def overfitting() -> None:
    """A curve through every training point, and a line that does better on new points."""
    random = np.random.RandomState(3)
    seen, unseen, grid = np.linspace(0, 1, 9), np.linspace(0.03, 0.97, 12), np.linspace(0, 1, 300)
    heights = seen + 0.09 * random.normal(size=seen.size)
    new_heights = unseen + 0.09 * random.normal(size=unseen.size)
    (ax,) = _panels()
    ax.plot(grid, Polynomial.fit(seen, heights, 8)(grid), "--", color=RED, label="perfect fit")
    ax.plot(grid, Polynomial.fit(seen, heights, 1)(grid), color=BLUE, label="simple fit")
    ax.plot(seen, heights, "o", color="black", label="training points")
    ax.plot(unseen, new_heights, "s", color=GREY, fillstyle="none", label="new points")
    _show(ax, xlabel="input", ylabel="output", xticks=[], yticks=[])


def penalty_contours() -> None:
    """Contours of each penalty, growing until they touch the weights that score 1 on (2, 1)."""
    left, right = _panels(2, width=7.6, height=3.9)
    corners = np.array([[0.5, 0], [0, 0.5], [-0.5, 0], [0, -0.5]])
    for size in (1 / 3, 2 / 3, 1):
        left.add_patch(Polygon(size * corners, fill=False, color=BLUE, alpha=size, lw=2 * size))
        right.add_patch(Circle((0, 0), size / 5**0.5, fill=False, ec=BLUE, alpha=size, lw=2 * size))
    for ax, name, best in [(left, "L1", (0.5, 0)), (right, "L2", (0.4, 0.2))]:
        ax.axhline(0, color=GREY, linewidth=0.5)
        ax.axvline(0, color=GREY, linewidth=0.5)
        ax.axline((0.5, 0), slope=-2, color=RED, linestyle="--")
        ax.text(0.25, 0.62, "$2w_1 + w_2 = 1$", color=RED)
        ax.plot(*best, "o", color="black")
        ax.annotate(str(best), best, (7, 5), textcoords="offset points")
        ax.set(title=f"{name} penalty", xlabel="$w_1$", ylabel="$w_2$", aspect="equal")
        ax.set(xlim=(-0.6, 0.9), ylim=(-0.6, 0.8))
    plt.show()


def kink() -> None:
    """Lines that touch a hinge at its kink and never rise above it."""
    (ax,) = _panels()
    ax.plot([-1, 0, 1], [0, 0, 1], color=BLUE, linewidth=3, label="hinge")
    for slope in (0, 0.25, 0.5, 0.75, 1):
        label = "lines that stay below it" if slope == 0 else None
        ax.plot([-1, 1], [-slope, slope], "--", color=RED, linewidth=1, label=label)
        ax.text(1.03, slope, f"slope {slope:g}", va="center")
    _show(ax, xlabel="$m$, the term inside the hinge", ylabel="cost", xlim=(-1, 1.35))


def digits(X: np.ndarray, y: np.ndarray) -> None:
    """The first three images of each digit."""
    _, grid = plt.subplots(3, 10, figsize=(8, 2.8), layout="constrained")
    for (row, digit), ax in np.ndenumerate(grid):
        ax.imshow(X[y == digit][row].reshape(8, 8), cmap="gray_r", vmin=0, vmax=1)
        ax.set(xticks=[], yticks=[], title=str(digit) if row == 0 else "")
    plt.show()


def loss_curve(losses: Sequence[float]) -> None:
    """The objective during training, with the early steps spread out because most happens there."""
    (ax,) = _panels()
    ax.plot(losses, color=BLUE, label=f"from {losses[0]:.3g} to {losses[-1]:.2g}")
    ax.set_xscale("symlog", linthresh=1, linscale=0.3)
    ax.xaxis.set_major_formatter("{x:g}")
    _show(ax, xlabel="step (log scale)", ylabel="objective", xlim=(0, len(losses)), ylim=(0, None))


def cross_validation(fitted: Mapping[float, float], validated: Mapping[float, float]) -> None:
    """Accuracy against reg, on the folds trained on and on the fold left out."""
    (ax,) = _panels()
    ax.plot(list(fitted), list(fitted.values()), "s--", color=RED, label="folds trained on")
    ax.plot(list(validated), list(validated.values()), "o-", color=BLUE, label="fold left out")
    ax.yaxis.set_major_formatter(PercentFormatter(xmax=1))
    _show(ax, xscale="log", xlabel="reg", ylabel="mean accuracy")


def templates(weights: Mapping[str, np.ndarray]) -> None:
    """Each row of each named W as an 8 x 8 picture, with a dot on every exact zero."""
    size = (10, 0.7 + 1.05 * len(weights))
    figure, grid = plt.subplots(len(weights), 10, figsize=size, layout="compressed", squeeze=False)
    # One scale for all the pictures, or they could not be compared.
    limit = max(max(W.max(), -W.min()) for W in weights.values())
    for row, (name, W) in enumerate(weights.items()):
        grid[row, 0].set_ylabel(name)
        for digit, ax in enumerate(grid[row]):
            picture = W[digit].reshape(8, 8)
            image = ax.imshow(picture, cmap="RdBu", vmin=-limit, vmax=limit)
            ax.plot(*np.nonzero(picture.T == 0), ".", color="black", markersize=2)
            ax.set(xticks=[], yticks=[], title=str(digit) if row == 0 else "")
    figure.colorbar(image, ax=grid, label="weight", pad=0.015, aspect=8 * len(weights))
    plt.show()
