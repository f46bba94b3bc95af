"""The models, the protocol that they share, and their checkpoints."""
