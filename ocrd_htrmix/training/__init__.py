"""Training recognition networks: augmentation, batches and the mixed-model recipe."""
