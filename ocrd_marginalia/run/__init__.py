"""`marginalia run`: from scans, PDFs or a METS to a finished workspace."""
