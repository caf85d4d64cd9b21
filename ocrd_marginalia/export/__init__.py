"""A book's notes as tables, TEI and IIIF annotations."""
