"""Cuts regions into lines with baselines, and lines into words."""
