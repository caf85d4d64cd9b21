"""What recognition and layout analysis both stand on. It knows no particular model."""
