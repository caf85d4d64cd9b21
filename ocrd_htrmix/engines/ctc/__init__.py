"""Our line networks and the engine that decodes their posteriors; the print spotter and the word splitter."""
