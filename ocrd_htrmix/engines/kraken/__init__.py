"""kraken's recognition models, run through kraken."""
