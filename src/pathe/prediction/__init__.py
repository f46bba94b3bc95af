"""Ranked answers, scores, explanations and embeddings, by label."""
