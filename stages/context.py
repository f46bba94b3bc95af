from stage import context_file, graph_folder, launch

from pathe.io.context import write_context
from pathe.io.storage import read_dataset


def context(graph: str) -> None:
    """Store the relational context of a graph's training triples."""
    write_context(read_dataset(graph_folder(graph), test=False).train, context_file(graph))


if __name__ == "__main__":
    launch(context)
