"""A page as plain data, and how its parts relate: reading order, anchors and marked words."""
