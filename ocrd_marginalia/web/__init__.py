"""The report: a static site that shows a book."""
