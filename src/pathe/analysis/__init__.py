"""The structure of a graph, and how it bears on the ranks that models give."""
