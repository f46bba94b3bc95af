from stage import graph_folder, launch, model_folder, params

from pathe.config import build
from pathe.io.storage import read_dataset
from pathe.training import pretraining


def pretrain(graphs: list[str]) -> None:
    """Pretrain on the training triples of some graphs, with the settings under `pretrain` in params.yaml."""
    config = build(pretraining.PretrainConfig, params()["pretrain"], "pretrain")
    sources = {graph: read_dataset(graph_folder(graph), test=False).train for graph in graphs}
    pretraining.pretrain(sources, config, model_folder("pretrained"), progress=True)


if __name__ == "__main__":
    launch(pretrain)
