"""`marginalia survey`: which pages of many books carry handwriting."""
