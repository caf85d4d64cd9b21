"""Reads handwritten and printed lines with mixed models."""
