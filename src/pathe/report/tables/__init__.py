"""The tables of the article. Each item is a function from the results to its tables, by file name."""
