"""Finding labelled pages and lines as editors export them, and importing them."""
