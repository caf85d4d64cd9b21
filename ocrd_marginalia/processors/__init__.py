"""The OCR-D processors around the detector and the segmenter."""
