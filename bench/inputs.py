"""The benchmarks' inputs: public data if there is a folder of it, else look-alikes."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

MARKERS = ["CD8", "CD4", "CD69", "CD3", "HLADr"]


def blobs(rng, n, dim, centers):
    """Return a sample of a Gaussian mixture whose parts are shifted at random."""
    centers = centers + 0.3 * rng.normal(size=centers.shape)
    shares = rng.dirichlet(np.full(len(centers), 8.0))
    return centers[rng.choice(len(centers), n, p=shares)] + 0.5 * rng.normal(size=(n, dim))


def binned(clouds, size):
    """Return the clouds' counts on a grid that spans them all."""
    pooled = np.concatenate(clouds)
    low, high = pooled.min(0), pooled.max(0)
    counts = np.zeros((len(clouds),) + (size,) * pooled.shape[1])
    for histogram, cloud in zip(counts, clouds):
        np.add.at(histogram, tuple(np.rint((cloud - low) / (high - low) * (size - 1)).astype(int).T), 1)
    return counts


def strokes(rng, count, size):
    """Return images of one wavy stroke, each bent in its own way."""
    t = np.linspace(0, 1, 40)
    rows, columns = np.mgrid[:size, :size] / size
    images = np.zeros((count, size, size))
    for image in images:
        bend = 0.04 * rng.normal(size=(2, 4)) @ np.cos(np.pi * np.outer(np.arange(4), t))
        y, x = bend + [0.25 + 0.5 * t, 0.5 + 0.18 * np.sin(7 * t)]
        distance = np.hypot(rows[..., None] - y, columns[..., None] - x).min(-1)
        image[:] = np.rint(255 * np.clip(1.6 - distance / 0.045, 0, 1))
    return images


@dataclass
class Inputs:
    folder: Path | None
    other: bool = False  # inputs of the same kinds that nothing was tuned on

    def rng(self):
        return np.random.default_rng(int(self.other))

    def _samples(self, name, columns):
        table = pd.read_csv(self.folder / "itn" / name)
        return [part[columns].to_numpy(float) for _, part in table.groupby("sample")]

    def gated_cells(self):
        if self.folder is None:
            rng = self.rng()
            return [blobs(rng, rng.integers(150, 4000), 2, np.array([[0.0, 0], [0.6, 0.3], [3, 2]])) for _ in range(15)]
        if self.other:
            return [cloud[:2000, :2] for cloud in self.markers()]
        return self._samples("itn_tcells_fsc_ssc.csv", ["FSC", "SSC"])

    def markers(self):
        if self.folder is None:
            rng = self.rng()
            centers = 1.2 * rng.normal(size=(6, 5))
            return [blobs(rng, 10000, 5, centers) for _ in range(15)]
        clouds = [np.arcsinh(cloud / 5) for cloud in self._samples("itn_cells.csv", MARKERS)]
        return [cloud[::-1, ::-1] for cloud in clouds[::-1]] if self.other else clouds

    def digits(self):
        if self.folder is None:
            return strokes(self.rng(), 1000, 28)
        return np.load(self.folder / "mnist" / f"digit{6 if self.other else 2}.npy").astype(float)

    def shapes(self):
        if self.folder is None or self.other:
            return strokes(self.rng(), 4, 128)
        names = ["duck", "heart", "redcross", "tooth"]
        pictures = [Image.open(self.folder / "shapes" / f"{name}.png").convert("RGB") for name in names]
        return np.array([255.0 - np.asarray(picture)[:, :, 2] for picture in pictures])

    def names(self):
        if self.folder is None:
            rng = self.rng()
            peak, width = rng.uniform(-10, 125, (1060, 1)), rng.uniform(4, 25, (1060, 1))
            return rng.poisson(3000 * np.exp(-np.abs(np.arange(114) - peak) ** 1.5 / width**1.5)).astype(float)
        counts = pd.read_csv(self.folder / "insee_names" / "names_1900_2013_wide.csv", index_col=0).to_numpy(float)
        return counts[:, 14:][counts[:, 14:].sum(1) > 0] if self.other else counts

    def long_samples(self):
        rng = self.rng()
        draw = rng.lognormal if self.other else rng.normal
        return draw(size=(200, 50000)) * rng.uniform(0.5, 2, (200, 1)) + rng.normal(size=(200, 1))

    def full_grids(self):
        """Return two 64 x 64 histograms with mass in every bin."""
        return binned([cloud[:, :2] for cloud in self.markers()[:2]], 64) + 0.1
