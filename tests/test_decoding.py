import itertools
import unicodedata
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from ocrd_htrcore.text.normalization import NORMALIZATIONS, clean
from ocrd_htrmix.decoding.alignment import forced_alignment, glyph_spans, spread_over_ink
from ocrd_htrmix.decoding.alphabet import Alphabet
from ocrd_htrmix.decoding.greedy import Hypothesis, greedy
from ocrd_htrmix.decoding.languages import LanguageIdentifier, folded
from ocrd_htrmix.decoding.ngram import CharacterModel, Predictor
from ocrd_htrmix.decoding.reading import Glyph, Reading, compose, in_logical_order, text_of
from ocrd_htrmix.decoding.search import LanguageScorer, beam_search, likeliest_paths
from ocrd_htrmix.decoding.voting import vote
from ocrd_htrmix.engines.masked import MaskedCorrector

texts = st.text("abeu ſꝑ\u0303\u0364\u00a0\tﬁ’é", max_size=20)


def glyphs_of(text, confidence=0.9):
    return [Glyph(character, confidence, 10 * k) for k, character in enumerate(text)]


@given(texts, st.sampled_from(list(NORMALIZATIONS.values())))
def test_normalising_twice_changes_nothing(text, normalize):
    assert normalize(normalize(text)) == normalize(text) == clean(normalize(text))


def test_only_the_graphemic_convention_drops_the_long_s():
    assert [normalize("Waſſer \ueada") for normalize in NORMALIZATIONS.values()] == [
        "Waſſer \ueada",
        "Waſſer ſt",
        "Wasser st",
    ]


@given(texts)
def test_text_survives_the_alphabet_and_words_join_to_the_line(text):
    alphabet = Alphabet("").extended([text])
    reading = Reading(compose(Glyph(alphabet[number], 1, 0) for number in alphabet.encode(text)), 1)
    assert reading.text == clean(text)
    assert [text_of(reading.glyphs[word.start : word.stop]) for word in reading.word_ranges()] == clean(text).split()
    assert unicodedata.is_normalized("NFC", reading.text)


@given(texts, st.integers(1, 200), st.integers(0, 99))
def test_glyph_spans_are_in_order_and_cover_the_ink(text, width, seed):
    random = np.random.default_rng(seed)
    ink = np.tile((random.random(width) < 0.6).astype(np.uint8) * 255, (40, 1))
    columns = np.sort(random.uniform(-8, width + 8, len(text)))
    glyphs = compose(Glyph(character, 1, column) for character, column in zip(text, columns, strict=True))
    spans = glyph_spans(ink, glyphs)
    assert len(spans) == len(glyphs) and sorted(np.ravel(spans)) == list(np.ravel(spans))
    covered = {x for glyph, span in zip(glyphs, spans, strict=True) if glyph.text != " " for x in range(*span)}
    assert not glyphs or covered >= set(np.flatnonzero(ink[0]))


@given(st.lists(st.text("abc ", min_size=1), min_size=1), st.lists(st.integers(0, 4), max_size=5))
def test_language_model_probabilities_sum_to_one(lines, context):
    predictor = Predictor(CharacterModel.from_texts(lines), Alphabet("abc "))
    probabilities = np.array([predictor.probability(tuple(context), number) for number in range(5)])
    assert probabilities.min() > 0 and probabilities.sum() == pytest.approx(1)


@given(st.integers(0, 10**6))
def test_beam_search_finds_the_likeliest_text(seed):
    frames = np.random.default_rng(seed).dirichlet(np.ones(3), 3) * 0.9 + 0.1 / 3
    totals = Counter()
    for path in itertools.product(range(3), repeat=len(frames)):
        totals[tuple(k for k, _ in itertools.groupby(path) if k)] += frames[range(len(frames)), path].prod()
    silent = LanguageScorer(
        [Predictor(CharacterModel.from_texts(["ab"]), Alphabet("ab"))], weight=0, bonus=0, faintest=1e-6
    )
    assert tuple(number for number, _ in beam_search(frames, silent)) == max(totals, key=totals.get)


def test_the_language_model_settles_a_near_tie():
    alphabet = Alphabet("enqu")
    frames = np.eye(5)[[3, 0, 2, 0, 1]]
    frames[2, [2, 4]] = 0.55, 0.45
    language = LanguageScorer([Predictor(CharacterModel.from_texts(["que", "queen"]), alphabet)])
    assert "".join(alphabet[number] for number in greedy(frames).classes) == "qne"
    assert "".join(alphabet[number] for number, _ in beam_search(frames, language)) == "que"


def ballot(text, odds=None):
    classes = list(text.encode())
    return Hypothesis(classes, np.eye(128)[classes] if odds is None else odds, np.arange(len(text)))


def voted(*ballots):
    return bytes(vote(ballots).classes).decode()


@given(st.permutations("abcdef").map("".join), st.text("abcxy", max_size=12), st.integers(0, 2))
def test_two_agreeing_voters_of_three_win(text, other, place):
    ballots = [ballot(text)] * 2
    assert voted(*ballots[:place], ballot(other), *ballots[place:]) == text
    assert voted(*ballots) == text


def test_voting_mends_a_different_error_in_each_ballot():
    assert voted(*map(ballot, ("domiuus vos", "dominus vo", "ddominus vos"))) == "dominus vos"


def test_one_sure_voter_beats_two_doubting_ones():
    doubting = ballot("n", 0.5 * ballot("n").posteriors + 0.45 * ballot("u").posteriors)
    assert voted(doubting, doubting, ballot("u")) == "u"
    assert voted(ballot("u", doubting.posteriors), ballot("u", doubting.posteriors)) == "u"


@given(st.lists(st.integers(0, 2), min_size=1, max_size=15).filter(any))
def test_forced_alignment_finds_the_path_that_made_the_frames(path):
    frames = np.eye(3)[path] * 0.97 + 0.01
    classes, starts = greedy(frames).classes, greedy(frames).onsets.tolist()
    assert forced_alignment(frames, classes).tolist() == starts
    assert forced_alignment(frames, [1] * (len(path) + 1)) is None


@given(texts, st.integers(1, 60))
def test_text_without_positions_is_spread_in_order(text, width):
    glyphs = spread_over_ink(np.full((8, width), 255, np.uint8), text, 0.5)
    columns = [glyph.column for glyph in glyphs]
    assert text_of(glyphs) == clean(text) and columns == sorted(columns) and all(0 <= x < width for x in columns)


def test_a_hebrew_quotation_comes_out_in_logical_order():
    quotation = "\u05d0\u05d1 \u05d2\u05d3"
    assert text_of(in_logical_order(tuple(glyphs_of(f"ut {quotation[::-1]} est")))) == f"ut {quotation} est"


def test_the_masked_model_chooses_among_the_alternatives_only(tmp_path):
    transformers = pytest.importorskip("transformers")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "the", "cat", "cot", "dog"]
    transformers.BertTokenizer({word: k for k, word in enumerate(words)}).save_pretrained(tmp_path)
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    model = transformers.BertForMaskedLM(transformers.BertConfig(vocab_size=len(words), **sizes))
    with torch.no_grad():
        model.cls.predictions.bias[6], model.cls.predictions.bias[8] = 10, 20
    model.save_pretrained(tmp_path)
    corrector, rivals = MaskedCorrector(str(tmp_path), torch.device("cpu")), ([], [(-0.3, tuple(glyphs_of("cat")))])
    reading = Reading(tuple(glyphs_of("the cot")), 0.9, rivals=rivals)
    corrected = corrector.correct(reading)
    assert (corrected.text, corrected.original.text) == ("the cat", "the cot")
    assert corrector.correct(replace(reading, language="la-medieval")).text == "the cot"
    old_spelling = Reading(tuple(glyphs_of("the Càt")), 0.9, rivals=([], [*rivals[1], (-2, tuple(glyphs_of("cot")))]))
    assert corrector.correct(old_spelling).text == "the Càt"


def test_the_runners_up_of_a_word_come_with_their_odds():
    frames = np.eye(5)[[3, 0, 2, 0, 1]]
    frames[2, [2, 4]] = 0.6, 0.4
    frames[4, [0, 1]] = 0.2, 0.8
    paths = likeliest_paths(frames, LanguageScorer([]), merge=False)
    found = {"".join(Alphabet("enqu")[number] for number, _ in path): np.exp(odds) for odds, path in paths}
    assert found == pytest.approx({"qne": 1, "que": 2 / 3, "qn": 1 / 4, "qu": 1 / 6})


SAMPLES = {
    "de": ["und die Kinder sind nicht in der Schule gewesen", "ich habe ihnen einen Brief geschrieben"],
    "la": ["in principio erat verbum et verbum erat apud deum", "omnia per ipsum facta sunt"],
}


def test_each_passage_gets_its_language_and_the_page_decides_for_a_scrap():
    identifier = LanguageIdentifier.from_texts(SAMPLES)
    passages = [["die Schule ist nicbt geschlossen"], ["verbum caro factum est"], ["12"]]
    assert identifier.identify(passages, ["de", "la"], SAMPLES["de"]) == ["de", "la", "de"]
    assert identifier.identify(passages, ["de", "la"], SAMPLES["la"]) == ["de", "la", "la"]
    assert identifier.identify(passages, ["la"]) == ["la"] * 3


def test_a_note_is_not_taken_to_be_older_than_its_page():
    samples = SAMPLES | {"la-medieval": ["ĩ pͥncipio erat uerbũ ⁊ uerbũ erat apd̃ deũ"]}
    identifier, among = LanguageIdentifier.from_texts(samples), list(samples)
    assert identifier.identify([samples["la-medieval"]], among, SAMPLES["de"]) == ["la"]
    assert identifier.identify([["uerbũ"], SAMPLES["de"]], among) == ["la-medieval", "de"]
    assert identifier.identify([samples["la-medieval"]], among, ["die"]) == ["la-medieval"]
    assert identifier.identify([["uerbũ"]], among, samples["la-medieval"]) == ["la-medieval"]


@given(st.lists(st.lists(st.text(max_size=8), max_size=3), max_size=3))
def test_any_text_gets_one_of_the_languages(passages):
    found = LanguageIdentifier.from_texts(SAMPLES).identify(passages, ["de", "la"])
    assert len(found) == len(passages) and set(found) <= {"de", "la"}


@given(st.integers(0, 10**6))
def test_graphemic_posteriors_give_v_to_u_and_lose_nothing(seed):
    frames = np.random.default_rng(seed).dirichlet(np.ones(5), 4)
    merged = folded(frames, Alphabet("uvja"))
    assert np.allclose(merged[:, 1], frames[:, 1] + frames[:, 2]) and not merged[:, 2].any()
    assert np.array_equal(merged[:, 3], frames[:, 3])  # this alphabet has no i to give it to
