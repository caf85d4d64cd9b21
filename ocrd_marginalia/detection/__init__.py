"""Finds notes, pen marks and text blocks on a scan."""
