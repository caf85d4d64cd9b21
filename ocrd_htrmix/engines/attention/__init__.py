"""The word network of AttentionHTR, its engine, and the converter of its published weights."""
