"""What all networks share: layers, their form for inference, and the model format."""
