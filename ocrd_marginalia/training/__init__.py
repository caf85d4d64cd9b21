"""Training and scoring the detector, the line finder and the word splitter."""
