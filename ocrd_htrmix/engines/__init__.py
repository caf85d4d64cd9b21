"""Engines turn line images into readings. There is one for each family of models."""
