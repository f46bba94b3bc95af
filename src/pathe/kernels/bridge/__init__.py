"""The compiled back end of the bridge model's propagation, which `models/bridge/propagation.py` defines in torch.

`layout` names the arrays, `hops` does the arithmetic, `frontier` and `search` choose the edges, and `driver` joins them
for torch. `rules` counts paths of two steps for the relation encoder.
"""
