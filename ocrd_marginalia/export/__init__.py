"""A book as tables, TEI, IIIF annotations, ALTO and a searchable PDF."""
