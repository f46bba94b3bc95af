"""Compiled loops and their autograd wrappers: arrays in, arrays out."""
