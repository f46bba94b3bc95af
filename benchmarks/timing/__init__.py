"""What the timing scripts share, and the parts of suite.py."""
