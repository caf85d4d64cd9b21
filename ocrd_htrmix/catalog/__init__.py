"""From a model's name or path to an engine that runs it."""
