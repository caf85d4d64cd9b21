"""A book that has been read: its pages, with the corrections that people made."""
