"""The front end that shows a book, and the report: its read-only form, as a static site."""
