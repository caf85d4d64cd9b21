"""Confidence voting between several readings of one line (Reul et al. 2018)."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein

from .reading import Glyph, text_of


def vote(ballots: Sequence[Sequence[Glyph]]) -> list[Glyph]:
    """Each glyph of a ballot is one code point.

    Between the characters that all agree on, only the ballots with the commonest length vote,
    and their probabilities are averaged by character.
    """
    texts = [text_of(ballot) for ballot in ballots]
    pivot = min(texts, key=lambda text: sum(Levenshtein.distance(text, other) for other in texts))
    places = [
        {
            block.a + k: block.b + k
            for block in Levenshtein.opcodes(pivot, text).as_matching_blocks()
            for k in range(block.size)
        }
        for text in texts
    ]
    anchors = [[place[k] for place in places] for k in range(len(pivot)) if all(k in place for place in places)]
    result: list[Glyph] = []
    starts = [0] * len(ballots)
    for ends in [*anchors, None]:
        limits = ends or [len(ballot) for ballot in ballots]
        stretches = [ballot[start:end] for ballot, start, end in zip(ballots, starts, limits, strict=True)]
        lengths = Counter(map(len, stretches))
        length = max(lengths, key=lambda n: (lengths[n], sum(_certainty(s) for s in stretches if len(s) == n)))
        voters = [stretch for stretch in stretches if len(stretch) == length]
        result += [_average(glyphs, len(ballots)) for glyphs in zip(*voters, strict=True)]
        if ends:
            result.append(_average([ballot[end] for ballot, end in zip(ballots, ends, strict=True)], len(ballots)))
            starts = [end + 1 for end in ends]
    return result


def _certainty(stretch: Sequence[Glyph]) -> float:
    return min((glyph.confidence for glyph in stretch), default=0.75)


def _average(glyphs: Sequence[Glyph], ballots: int) -> Glyph:
    shares: dict[str, float] = defaultdict(float)
    for glyph in glyphs:
        for text, probability in ((glyph.text, glyph.confidence), *glyph.alternatives):
            shares[text] += probability / ballots
    (text, confidence), *others = sorted(shares.items(), key=lambda share: -share[1])
    return Glyph(text, min(confidence, 1), sum(glyph.column for glyph in glyphs) / len(glyphs), tuple(others))
