"""Boxes, outlines and baselines as arrays of points."""
