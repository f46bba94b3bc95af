"""The compiled back end of the bridge model's propagation, which `models/bridge/propagation.py` defines in torch.

`layout` names the arrays, `hops` does the arithmetic, `frontier` and `search` choose the edges, and `driver` joins them
for torch. `rules` mines rules for the relation encoder, and `evidence` applies them for the scoring head.
"""
