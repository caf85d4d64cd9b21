"""Finds the books in what a command is given: scans, PDFs, METS, IIIF manifests and collections, and lists."""
