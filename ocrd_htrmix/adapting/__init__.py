"""Adapting a mixed model to one book: fine-tuning, choosing lines to correct, and scoring."""
