"""The bridge model's search: send states along a query's paths, choose a shortlist, and take the last hop for it.

`layout` names the arrays, `hops` does the arithmetic, `search` chooses the edges, `driver` joins them for torch, and
`dense` is the torch form of the whole.
"""
