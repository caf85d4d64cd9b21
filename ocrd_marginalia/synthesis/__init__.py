"""Synthetic pages for training the detector, and the demo's samples."""
