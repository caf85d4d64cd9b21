"""What one worker may take."""

WORKER_BYTES = 1.5e9
MAX_PIXELS = 160_000_000  # of a scan, which then still fits
