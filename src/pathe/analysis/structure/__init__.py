"""The article's structural metrics, one topic a module; `metrics` gathers them and docs/profile.md defines them.

They describe a training graph, in which every entity and relation has a triple, without inverse triples. In formulas,
N, R and T count entities, relations and triples.
"""
