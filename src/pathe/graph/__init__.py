"""The graph in memory: its type, entity table, relational context, walks, twins and splits. No file is opened."""
