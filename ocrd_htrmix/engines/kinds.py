"""The kinds of recognition model, as `model.json` names them."""

RECOGNIZER, WORD_SPLITTER, PRINT_SPOTTER = "recognizer", "word splitter", "print spotter"
