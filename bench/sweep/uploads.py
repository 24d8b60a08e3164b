"""Files in each format, at a usual size and at ten times that."""

import gzip
import io
import json
import zipfile

import numpy as np
import pandas as pd
from PIL import Image

from server import npy


def cells(scale, rows=150_000):
    return np.random.default_rng(0).lognormal(3, 1.5, (rows * scale, 7))


def long_table(scale, rows=150_000):
    table = pd.DataFrame(cells(scale, rows).round(3), columns=list("ABCDEFG"))
    table.insert(0, "sample", np.repeat([f"sample{i}" for i in range(15)], len(table) // 15))
    return table


def written(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


def long_csv(scale):
    return long_table(scale).to_csv(index=False).encode()


def wide_csv(scale):
    counts = np.random.default_rng(0).poisson(300, (10_000 * scale, 114))
    return pd.DataFrame(counts, columns=1900 + np.arange(114)).rename(index="n{}".format).to_csv(index_label="name").encode()


def document(scale):
    measures = [{"points": cloud.tolist()} for cloud in cells(scale).reshape(15, -1, 7)]
    return json.dumps({"kind": "samples", "measures": measures}).encode()


def fcs(scale):
    events = cells(scale, 300_000).astype(">f4")
    keywords = {"$MODE": "L", "$DATATYPE": "F", "$BYTEORD": "4,3,2,1", "$PAR": 7, "$TOT": len(events)}
    keywords |= {"$BEGINDATA": 1024, "$ENDDATA": 1023 + events.nbytes}
    for n in range(1, 8):
        keywords |= {f"$P{n}N": f"FL{n}", f"$P{n}B": 32, f"$P{n}E": "0,0", f"$P{n}R": 262144}
    text = "/" + "".join(f"{name}/{value}/" for name, value in keywords.items())
    header = "FCS3.1    " + "".join(f"{offset:8}" for offset in (58, 57 + len(text), 0, 0, 0, 0))
    return (header + text).ljust(1024).encode() + events.tobytes()


def zipped_images(scale):
    def write(buffer):
        with zipfile.ZipFile(buffer, "w") as archive:
            for i in range(20 * scale):
                pixels = np.pad(np.random.default_rng(i).integers(0, 256, (252, 252), np.uint8), 2)
                archive.writestr(f"{i}.png", written(lambda file: Image.fromarray(pixels).save(file, "PNG")))

    return written(write)


FORMATS = [
    ("CSV, long", long_csv, ""),
    ("CSV, wide", wide_csv, ""),
    ("CSV, gzip", lambda scale: gzip.compress(long_csv(scale), 1), ""),
    ("JSON", document, ""),
    ("NPY", lambda scale: npy(cells(scale).reshape(15, -1, 7)), "kind=samples"),
    ("NPY, 1-D", lambda scale: npy(cells(scale).reshape(200, -1)), "kind=samples"),
    ("NPZ", lambda scale: written(lambda file: np.savez(file, cells(scale).reshape(15, -1, 7))), "kind=samples"),
    ("FCS", fcs, ""),
    ("Parquet", lambda scale: written(long_table(scale).to_parquet), ""),
    ("xlsx", lambda scale: written(lambda file: long_table(scale, 6000).to_excel(file, index=False)), ""),
    ("PNG, zipped", zipped_images, ""),
]
