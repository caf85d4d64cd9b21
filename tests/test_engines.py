import json
import shutil

import pytest
import torch
from helpers import area, assert_valid, cer, invoke, make_workspace, process, regions_xml, snapshot, text_of

from ocrd_htrcore.groundtruth.lines import import_lines
from ocrd_htrcore.groundtruth.sources import Source
from ocrd_htrcore.runtime.errors import InputError
from ocrd_htrcore.text.normalization import Normalization
from ocrd_htrmix.catalog import finding as catalog
from ocrd_htrmix.catalog.architectures import NETWORKS
from ocrd_htrmix.cli import main as htrmix
from ocrd_htrmix.processor import Recognize
from ocrd_htrmix.training.words import cut_words
from ocrd_marginalia.processors.segment import Segment

# From the source of AttentionHTR, for 96 classes.
PUBLISHED_SHAPES = {
    "Transformation.LocalizationNetwork.conv.12.weight": (512, 256, 3, 3),
    "Transformation.LocalizationNetwork.localization_fc1.0.weight": (256, 512),
    "Transformation.LocalizationNetwork.localization_fc2.bias": (40,),
    "FeatureExtraction.ConvNet.conv0_1.weight": (32, 1, 3, 3),
    "FeatureExtraction.ConvNet.layer1.0.downsample.1.running_var": (128,),
    "FeatureExtraction.ConvNet.layer3.4.conv2.weight": (512, 512, 3, 3),
    "FeatureExtraction.ConvNet.bn3.bias": (512,),
    "FeatureExtraction.ConvNet.conv4_2.weight": (512, 512, 2, 2),
    "SequenceModeling.0.rnn.weight_ih_l0_reverse": (1024, 512),
    "SequenceModeling.1.linear.weight": (256, 512),
    "Prediction.attention_cell.rnn.weight_ih": (1024, 352),
    "Prediction.attention_cell.score.weight": (1, 256),
    "Prediction.generator.weight": (96, 256),
}


def test_a_state_dict_laid_out_like_attention_htr_reads_word_segments(tmp_path, sample):
    weights = NETWORKS["attention-htr"](96).state_dict()
    assert {name: weights[name].shape for name in PUBLISHED_SHAPES} == PUBLISHED_SHAPES
    weights["Prediction.generator.bias"][[1, 12]] = torch.tensor([90.0, 50.0])  # the end, and "a"
    weights["Transformation.GridGenerator.inv_delta_C"] = torch.zeros(23, 23)
    weights["Transformation.GridGenerator.P_hat"] = torch.zeros(3200, 23)
    torch.save({f"module.{name}": value for name, value in weights.items()}, file := tmp_path / "General.pth")
    make_workspace(tmp_path, sample.grey, regions_xml(sample.zones[1:2], text=False))
    before = process(tmp_path, Segment, "IN", "WORDS", method="projection")
    after = process(tmp_path, Recognize, "WORDS", "OUT", model=str(file), textequiv_level="glyph")
    assert [area(word) for word in after.iter("{*}Word")] == [area(word) for word in before.iter("{*}Word")]
    assert {text_of(word) for word in after.iter("{*}Word")} == {"a"}
    assert_valid(tmp_path / "OUT")


def test_alignment_cuts_lines_at_their_spaces(tmp_path, sample):
    make_workspace(tmp_path, sample.grey, regions_xml(sample.zones[:1]))
    lines = import_lines([Source(tmp_path)], Normalization()).samples[:6]
    words = cut_words(lines)
    assert [word.text for word in words] == [word for line in lines for word in line.text.split()]
    assert all(6 < word.ink.shape[1] / len(word.text) < 36 and word.ink[:, [0, -1]].mean() < 20 for word in words)


def test_the_papers_chain_runs_and_its_attention_model_adapts(tmp_path, sample, monkeypatch):
    monkeypatch.setattr("ocrd_htrmix.adapting.finetune._FEWEST_HELD_BACK", 3)
    make_workspace(tmp_path / "truth", sample.grey, regions_xml(sample.zones[:1]))
    invoke(htrmix, "finetune", tmp_path / "truth", "--base", "attention", "--steps", 50, "-o", tmp_path / "own")
    training = catalog.find(tmp_path / "own")["training"]
    assert training["held_back_cer_after"] < training["held_back_cer_before"]
    folder = make_workspace(tmp_path / "bare", sample.grey, regions_xml(sample.zones[:1], lines=False))
    process(folder, Segment, "IN", "LINES", method="projection", level="line")
    page = process(folder, Recognize, "LINES", "OUT", model=str(tmp_path / "own"))
    assert cer("\n".join(line.text for line in sample.zones[0].lines), text_of(page.find(".//{*}TextRegion"))) < 0.2
    assert_valid(folder / "OUT")


def test_a_trocr_folder_writes_the_same_kind_of_page(tmp_path, sample):
    transformers = pytest.importorskip("transformers")
    vocabulary = {token: k for k, token in enumerate(["<s>", "<pad>", "</s>", "<unk>", "<mask>", "Ġab"])}
    images = transformers.ViTImageProcessor(size={"height": 32, "width": 32})
    transformers.TrOCRProcessor(images, transformers.RobertaTokenizer(vocabulary, [])).save_pretrained(
        tmp_path / "tiny"
    )
    encoder = transformers.ViTConfig(image_size=32, hidden_size=8, num_hidden_layers=1, num_attention_heads=1)
    decoder = transformers.TrOCRConfig(vocab_size=6, d_model=8, decoder_layers=1, decoder_attention_heads=1)
    config = transformers.VisionEncoderDecoderConfig.from_encoder_decoder_configs(encoder, decoder)
    model = transformers.VisionEncoderDecoderModel(config)
    model.generation_config.update(decoder_start_token_id=2, suppress_tokens=[0, 1, 2, 3, 4])
    model.save_pretrained(tmp_path / "tiny")
    make_workspace(tmp_path, sample.grey, regions_xml(sample.zones[1:2], text=False))
    page = process(tmp_path, Recognize, "IN", "OUT", model=str(tmp_path / "tiny"))
    assert {text_of(word) for word in page.iter("{*}Word")} == {"ab"}
    assert_valid(tmp_path / "OUT")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ('{"version": 7}', "has Calamari checkpoint version 7"),
        ('{"version": 2}', "has Calamari checkpoint version 2"),
        ('{"version": 6, "__cls__": "os:system"}', "names the class os:system"),
        ('{"version": 6}', "not a Calamari checkpoint"),
        ("[", "not a Calamari checkpoint"),
    ],
)
def test_bad_checkpoints_are_refused_and_left_alone(tmp_path, settings, message):
    (tmp_path / "0.ckpt.json").write_text(settings)
    before = snapshot(tmp_path)
    with pytest.raises(InputError, match=f"0.ckpt.json: .*{message}"):
        catalog.find_any(tmp_path)
    assert snapshot(tmp_path) == before


def test_resources_are_found_where_resmgr_puts_them(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    with pytest.raises(InputError, match="ocrd resmgr download ocrd-htrmix-recognize deep3_htr-gothic"):
        catalog.find("deep3_htr-gothic")
    shutil.copytree(catalog.HOME / "print", tmp_path / "ocrd-resources/ocrd-htrmix-recognize/deep3_htr-gothic")
    assert catalog.find("deep3_htr-gothic").name == "deep3_htr-gothic"


def test_convert_names_what_it_cannot_do(tmp_path):
    (tmp_path / "notes.pth").write_text(json.dumps("no weights"))
    for arguments, message in [
        (["medieval"], "one of ours already"),
        (["medieval", "--to", "calamari"], "Calamari runs only def, deep3, htr+"),
        ([tmp_path / "notes.pth"], "notes.pth: neither a model folder nor a state dict"),
    ]:
        assert message in invoke(htrmix, "convert", *arguments, "-o", tmp_path / "out", fails=True).output
    assert not (tmp_path / "out").exists()
