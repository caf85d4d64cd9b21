"""Normalising text, and counting its errors."""
