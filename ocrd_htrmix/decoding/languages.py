GRAPHEMIC_FOLDS = {"v": "u", "V": "U", "j": "i", "J": "I", "\u0304": "\u0303"}
