"""Lays an existing transcription, which has no coordinates, on the lines of a book."""
