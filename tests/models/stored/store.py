"""Write the folder of the present format, once, just before its release: python tests/models/stored/store.py"""

import dataclasses
import shutil
from pathlib import Path

import pathe
from pathe.models.checkpoint import FORMAT_VERSION

STORED = Path(__file__).parent
BRIDGE = {"width": 8, "hidden": 4, "hops": 3}
PATHE = {"embedding_dim": 8, "dim_feedforward": 8}
MODELS = {
    "bridge": ("bridge", BRIDGE),
    "bridge_relation": ("bridge", BRIDGE | {"task": "relation"}),
    "complex": ("complex", {"rank": 4}),
    "pathe": ("pathe", PATHE),
    "pathe_relation": ("pathe", PATHE | {"task": "relation"}),
    "popularity": ("popularity", {}),
}

if __name__ == "__main__":
    folder = STORED / f"format{FORMAT_VERSION}"
    folder.mkdir()
    for name in "facts.tsv", "pairs.csv", "queries.csv":
        shutil.copy(STORED / "format1" / name, folder)
    for name, (model, settings) in MODELS.items():
        schedule = {} if model == "popularity" else {"steps": 20, "validations": 1}
        trained = pathe.train(folder / "facts.tsv", model=model, config={"model": settings, "train": schedule})
        dataclasses.replace(trained, calibrator=None).save(folder / name)
        queries = folder / ("pairs.csv" if "relation" in name else "queries.csv")
        pathe.predict(folder / name, folder / "facts.tsv", queries=queries, top=1000, out=folder / f"{name}.tsv")
