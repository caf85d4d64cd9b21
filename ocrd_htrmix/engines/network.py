"""What all networks of a recognition model have in common."""

from torch import nn


class Network(nn.Module):
    """A network that writes text."""

    height: int  # of the line images that it takes, or that its words are cut from
    reads_words = False
