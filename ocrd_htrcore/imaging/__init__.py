"""Decoding a scan, and cutting normalised line images out of it."""
