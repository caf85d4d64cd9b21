import copy
import json
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from helpers import assert_valid, launch, make_workspace, page_errors, snapshot
from ocrd_validators import OcrdToolValidator

from ocrd_htrcore.networks.store import bundled_models
from ocrd_htrmix.processor import Recognize
from ocrd_marginalia.processors.detect import Detect
from ocrd_marginalia.processors.segment import Segment

ROOT = Path(__file__).parent.parent
TOOLS = json.loads((ROOT / "ocrd-tool.json").read_text(encoding="utf-8"))
CHAIN = "marginalia-detect -I {} -O A", "marginalia-segment -I A -O B", "htrmix-recognize -I B -O OCR"


def test_the_tool_file_is_valid_and_each_parameter_documented():
    assert OcrdToolValidator.validate(copy.deepcopy(TOOLS)).errors == []  # it writes defaults into its argument
    manual = (ROOT / "docs/processors.md").read_text(encoding="utf-8")
    assert [name for tool in TOOLS["tools"].values() for name in tool["parameters"] if f"`{name}`" not in manual] == []


@pytest.mark.parametrize(
    "command",
    [
        *((tool, flag) for tool in TOOLS["tools"] for flag in ("--help", "--dump-json")),
        ("marginalia", "--help"),
        ("htrmix", "--help"),
    ],
)
def test_help_imports_no_framework(command):
    done = launch(*command, PYTHONPROFILEIMPORTTIME="1")
    imported = set(re.findall(r"\| +(\w+)", done.stderr))
    assert done.returncode == 0 and "click" in imported
    assert not imported & {"torch", "torchvision", "tensorflow", "transformers", "onnxruntime"}
    assert command[1] == "--help" or json.loads(done.stdout)["executable"] == command[0]


@pytest.mark.parametrize(
    ("tool", "arguments", "named"),
    [
        ("ocrd-marginalia-segment", ["-I", "NOPE"], "NOPE"),
        ("ocrd-htrmix-recognize", ["-I", "IN", "-P", "model", "klingon"], "unknown model klingon"),
        ("ocrd-marginalia-detect", ["-I", "IN", "-P", "model", "klingon"], "unknown model klingon"),
        ("ocrd-marginalia-detect", ["-I", "IMG"], "scan.png: cannot read the image"),
    ],
)
def test_bad_input_is_named_in_one_line_and_nothing_changes(tmp_path, sample, tool, arguments, named):
    make_workspace(tmp_path, sample.grey)
    (tmp_path / "scan.png").write_bytes((tmp_path / "scan.png").read_bytes()[:5000])
    before = snapshot(tmp_path)
    done = launch(tool, *arguments, "-O", "OUT", cwd=tmp_path)
    assert done.returncode and "Traceback" not in done.stderr and named in done.stderr.splitlines()[-1]
    assert snapshot(tmp_path) == before


def test_ocrd_process_runs_the_chain_on_a_real_workspace(tmp_path, shared):
    folder = Path(shutil.copytree(shared / "data/ocrd/kant", tmp_path / "kant", copy_function=shutil.copyfile))
    for directory in folder, *folder.glob("*/"):
        directory.chmod(0o755)
    done = launch("ocrd", "process", *(step.format("OCR-D-IMG") for step in CHAIN), cwd=folder)
    assert done.returncode == 0, done.stderr
    assert_valid(folder / "OCR")
    assert "Revolution" in max((folder / "OCR").glob("*.xml")).read_text(encoding="utf-8")
    assert (
        launch("ocrd", "process", "--overwrite", *(s.format("OCR-D-GT-PAGE") for s in CHAIN), cwd=folder).returncode
        == 0
    )
    results = [file for file in sorted((folder / "OCR").glob("*.xml")) if "r_2_1" in file.read_text(encoding="utf-8")]
    assert results
    for before, after in zip(sorted((folder / "OCR-D-GT-PAGE").glob("*.xml")), results, strict=True):
        assert len(page_errors(after)) <= len(page_errors(before))


def test_the_wheel_holds_the_tool_file_and_all_models(tmp_path):
    source = shutil.copytree(
        ROOT, tmp_path / "source", symlinks=True, ignore=shutil.ignore_patterns(".*", "demo", "build")
    )
    subprocess.run([sys.executable, "-m", "build", "-w", "-o", tmp_path, source], check=True, capture_output=True)
    wheel = zipfile.ZipFile(next(tmp_path.glob("*.whl")))
    models = {file.relative_to(ROOT).as_posix(): file.stat().st_size for file in ROOT.glob("ocrd_*/models/*/*")}
    site = [file.relative_to(ROOT).as_posix() for file in ROOT.glob("ocrd_marginalia/web/site/*")]
    for pattern in "ocrd_marginalia/survey/site/*", "ocrd_*/presets/*/*":
        site += [file.relative_to(ROOT).as_posix() for file in ROOT.glob(pattern)]
    assert site and set(site) <= set(wheel.namelist())
    assert models and set(models) <= set(wheel.namelist()) and sum(models.values()) < 60e6
    assert json.loads(wheel.read("ocrd_htrcore/ocrd-tool.json")) == TOOLS
    large = [(entry.CRC, entry.file_size) for entry in wheel.infolist() if entry.file_size > 2000]
    assert len(set(large)) == len(large), "a file is shipped twice"


def test_the_model_list_names_each_model_and_its_card():
    listing = launch("htrmix", "models").stdout
    assert re.findall(r"^\w+", listing, re.MULTILINE) == [
        "attention",
        "bastarda",
        "cursive",
        "gothic",
        "hands",
        "kurrent",
        "medieval",
        "print",
    ]
    assert all(
        "CC-BY" in Path(card).read_text(encoding="utf-8") for card in re.findall(r"^ +(.*)", listing, re.MULTILINE)
    )


@pytest.mark.parametrize(
    ("processor", "kind"), [(Detect, "detector"), (Segment, "line finder"), (Recognize, "recognizer")]
)
def test_the_bundled_models_are_resources_of_their_processor(processor, kind):
    home, own = ROOT / processor.__module__.partition(".")[0] / "models", processor(None)
    names = [model.name for model in bundled_models(home, kind)]
    assert sorted(own.list_all_resources()) == sorted([*names, *(f"{name}.json" for name in names)])
    for name in names:
        assert Path(own.resolve_resource(name), "model.json").samefile(home / name / "model.json")
        assert json.loads(Path(own.resolve_resource(f"{name}.json")).read_text()) == {"model": name}


def test_core_resolves_and_lists_the_bundled_models(tmp_path):
    assert Path(launch("ocrd-htrmix-recognize", "-R", "print").stdout.strip(), "model.json").is_file()
    homes = {"XDG_CONFIG_HOME": str(tmp_path), "XDG_DATA_HOME": str(tmp_path)}
    listed = launch("ocrd", "resmgr", "list-installed", "-e", "ocrd-marginalia-detect", **homes).stdout
    assert "notes.json" in listed and "py.typed" not in listed


@pytest.mark.parametrize("has_cuda", [False, True])
def test_the_dockerfile_has_ocrds_labels_and_keeps_the_cuda_of_its_base(has_cuda):
    text = (ROOT / "Dockerfile").read_text().replace("\\\n", "")
    labels = {name.rpartition(".")[2] for name in re.findall(r"([\w.-]+)=", re.search("^LABEL .*", text, re.M)[0])}
    assert {"maintainer", "vcs-url", "source", "documentation"} <= labels and f"VCS_URL={TOOLS['git_url']}\n" in text
    stubs = (
        f'pip() {{ [ $1 = show ] && return {int(not has_cuda)}; echo "$@"; }}; marginalia() {{ :; }}; rm() {{ :; }}; '
    )
    said = subprocess.run(
        ["sh", "-c", stubs + re.search("^RUN (.*)", text, re.M)[1]], capture_output=True, text=True
    ).stdout
    assert said.startswith("install") and ("torch==2.6.0 torchvision==0.21.0" in said) == has_cuda
