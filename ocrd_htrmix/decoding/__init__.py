"""From CTC posteriors to text: greedy and beam search, language models, voting and glyph positions."""
