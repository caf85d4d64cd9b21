"""METS workspaces: opening a page, telling what is up to date, and the processors' base class."""
