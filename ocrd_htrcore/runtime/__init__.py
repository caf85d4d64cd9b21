"""The machine and the process: cores, devices, workers, safe files, messages and errors."""
