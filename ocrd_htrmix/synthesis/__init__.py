"""Makes training lines from text: with fonts, and with letters cut from real hands."""
