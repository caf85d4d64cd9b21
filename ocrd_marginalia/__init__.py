"""Finds marginal notes and cuts text regions into lines and words."""
