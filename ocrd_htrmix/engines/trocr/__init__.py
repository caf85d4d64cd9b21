"""TrOCR models, run through transformers."""
