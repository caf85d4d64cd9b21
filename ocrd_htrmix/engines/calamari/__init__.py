"""Calamari's checkpoints: converted to networks of ours, or run through Calamari itself."""
