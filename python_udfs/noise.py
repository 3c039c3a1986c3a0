"""Discrete Gaussian noise for counts. OpenDP draws it and accounts for it, and takes no seed."""

import math

import opendp.prelude as dp
import pyarrow as pa

dp.enable_features("contrib")


def gaussian(scale: float) -> dp.Measurement:
    counts = dp.vector_domain(dp.atom_domain(T="i64"))
    return dp.m.make_gaussian(counts, dp.l2_distance(T=float), scale=scale)


def noise_scale(rho: float, changed_counts: int) -> float:
    """The least noise that gives rho-zCDP to someone who adds 1 to each of so many counts."""
    return dp.binary_search_param(gaussian, d_in=math.sqrt(changed_counts), d_out=rho)


def epsilon(rho: float, delta: float) -> float:
    """The same guarantee as (epsilon, delta)."""
    measurement = dp.c.make_zCDP_to_approxDP(gaussian(noise_scale(rho, 1)))
    return measurement.map(1.0).epsilon(delta)


def add_noise(
    cells: pa.RecordBatch, rho: float, changed_counts: int, schema: pa.Schema
) -> pa.RecordBatch:
    """The columns of `schema`, from those of `cells` and `noisy_count`, `rho` and `noise_scale`.

    Each `true_count` gets its own draw, so a table may pass through in batches of any size.
    """
    scale = noise_scale(rho, changed_counts)
    columns = dict(zip(cells.column_names, cells.columns, strict=True)) | {
        "noisy_count": gaussian(scale)(cells["true_count"].to_pylist()),
        "rho": pa.repeat(rho, len(cells)),
        "noise_scale": pa.repeat(scale, len(cells)),
    }
    return pa.RecordBatch.from_pydict(columns, schema)
