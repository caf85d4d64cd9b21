"""Runs workflow.txt on a real Processing Server on loopback, kills a busy worker, and checks every page.

Needs rabbitmq-server and mongod, on the PATH or named by RABBITMQ_SERVER and MONGOD.
It registers the processors in the active environment, as `marginalia register` does.
"""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from string import Template

import requests
from ocrd import Resolver
from ocrd_models.ocrd_page import parse
from ocrd_validators import PageValidator, XsdPageValidator
from PIL import Image
from rapidfuzz.distance import Levenshtein

from ocrd_marginalia.layout.extraction import page_of
from ocrd_marginalia.processors.registration import register_tools
from ocrd_marginalia.synthesis.samples import sample_page

HERE = Path(__file__).parent
HOST = "127.0.0.1"
PAGES = 4
TOOLS = "ocrd-marginalia-detect", "ocrd-marginalia-segment", "ocrd-htrmix-recognize"


def free_port() -> int:
    with socket.create_server((HOST, 0)) as server:
        return server.getsockname()[1]


def wait_for(what: str, ready: Callable[[], object], seconds: float = 300) -> None:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(OSError):
            if ready():
                return
        time.sleep(0.2)
    sys.exit(f"timed out waiting for {what}")


def listens(port: int) -> bool:
    with socket.create_connection((HOST, port), 1):
        return True


class Cluster(ExitStack):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = folder
        self.ports = {name: free_port() for name in ("SERVER", "QUEUE", "DATABASE", "EPMD", "ERLANG")}
        self.password = secrets.token_hex(8)

    def start(self, name: str, *command: object, **variables: object) -> subprocess.Popen:
        variables |= {"HOME": self.folder, "OMP_NUM_THREADS": 1}
        variables |= {f"OCRD_NETWORK_{part}_ROOT_DIR": self.folder / part.lower() for part in ("LOGS", "SOCKETS")}
        environment = os.environ | {key: str(value) for key, value in variables.items()}
        log = self.enter_context((self.folder / f"{name}.log").open("w"))
        arguments = list(map(str, command))
        process = subprocess.Popen(
            arguments, cwd=self.folder, env=environment, stdout=log, stderr=log, start_new_session=True
        )
        self.callback(kill, process)
        return process

    def start_services(self) -> None:
        ports, folder = self.ports, self.folder
        (folder / "mongo").mkdir()
        self.start(
            "mongo",
            os.environ.get("MONGOD", "mongod"),
            "--dbpath",
            folder / "mongo",
            "--bind_ip",
            HOST,
            "--port",
            ports["DATABASE"],
            "--nounixsocket",
        )
        (folder / "rabbitmq.conf").write_text(
            f"listeners.tcp.1 = {HOST}:{ports['QUEUE']}\ndistribution.listener.interface = {HOST}\n"
            f"default_user = ocrd\ndefault_pass = {self.password}\n"
        )
        erlang = {"ERL_EPMD_PORT": ports["EPMD"], "ERL_EPMD_ADDRESS": HOST}
        self.start("epmd", "epmd", **erlang)
        # Debian's wrapper in /usr/sbin would switch to the system's own user and folders.
        rabbit = os.environ.get("RABBITMQ_SERVER") or shutil.which(
            "rabbitmq-server", path=f"/usr/lib/rabbitmq/bin:{os.environ['PATH']}"
        )
        self.start(
            "rabbit",
            rabbit or "rabbitmq-server",
            RABBITMQ_NODENAME="check@localhost",
            RABBITMQ_DIST_PORT=ports["ERLANG"],
            RABBITMQ_CONFIG_FILE=folder / "rabbitmq.conf",
            RABBITMQ_MNESIA_BASE=folder / "rabbit",
            RABBITMQ_LOG_BASE=folder / "rabbit",
            RABBITMQ_ENABLED_PLUGINS_FILE=folder / "plugins",
            **erlang,
        )
        wait_for("MongoDB and RabbitMQ", lambda: listens(ports["DATABASE"]) and listens(ports["QUEUE"]))
        values = {f"{name}_PORT": port for name, port in ports.items()} | {f"{name}_HOST": HOST for name in ports}
        template = Template((HERE / "server.yml").read_text())
        (folder / "server.yml").write_text(template.substitute(values, QUEUE_PASSWORD=self.password))
        self.start("server", "ocrd", "network", "processing-server", "server.yml", "-a", f"{HOST}:{ports['SERVER']}")
        wait_for("the Processing Server", lambda: listens(ports["SERVER"]), 90)

    def start_worker(self, tool: str, name: str) -> subprocess.Popen:
        queue = f"amqp://ocrd:{self.password}@{HOST}:{self.ports['QUEUE']}"
        worker = self.start(
            name, tool, "worker", "--queue", queue, "--database", f"mongodb://{HOST}:{self.ports['DATABASE']}"
        )
        wait_for(name, lambda: "Starting consuming" in self.log(name), 90)
        return worker

    def log(self, name: str) -> str:
        return (self.folder / f"{name}.log").read_text()


def kill(process: subprocess.Popen) -> None:
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def make_workspace(folder: Path) -> Path:
    workspace = Resolver().workspace_from_nothing(str(folder))
    for number in range(PAGES):
        name = f"scan{number}.png"
        Image.fromarray(sample_page(number).grey).save(folder / name, compress_level=1)
        workspace.mets.add_file(
            "OCR-D-IMG", ID=f"OCR-D-IMG_{number}", pageId=f"p{number}", mimetype="image/png", local_filename=name
        )
    workspace.save_mets()
    return folder / "mets.xml"


def check_pages(mets: Path) -> None:
    files = list(Resolver().workspace_from_url(str(mets)).mets.find_files(fileGrp="OCR-D-OCR"))
    assert sorted(file.pageId for file in files) == [f"p{number}" for number in range(PAGES)], files
    for file in files:
        path = mets.parent / file.local_filename
        assert XsdPageValidator.validate(path).is_valid, path
        assert PageValidator.validate(filename=str(path), check_coords=True, check_baseline=True).is_valid, path
        truth = "\n".join(line.text for zone in sample_page(int(file.pageId[1:])).zones for line in zone.lines)
        assert (
            Levenshtein.normalized_distance(truth, page_of(parse(path, silence=True).get_Page(), "", "").text) < 0.1
        ), path


def check(cluster: Cluster) -> None:
    cluster.start_services()
    for tool in TOOLS[:2]:
        cluster.start_worker(tool, tool)
    recognizers = {name: cluster.start_worker(TOOLS[2], name) for name in ("recognizer-1", "recognizer-2")}
    url = f"http://{HOST}:{cluster.ports['SERVER']}/workflow"
    workspaces, jobs = [make_workspace(cluster.folder / name) for name in ("first", "second")], []
    for mets in workspaces:
        workflow = {"workflow": (HERE / "workflow.txt").read_bytes()}
        answer = requests.post(
            f"{url}/run", params={"mets_path": str(mets), "page_wise": True}, files=workflow, timeout=120
        )
        assert answer.ok, answer.text
        jobs.append(answer.json()["job_id"])

    def busy() -> list[str]:
        return [name for name in recognizers if "Starting to process" in cluster.log(name)]

    wait_for("a busy recogniser", busy)
    kill(recognizers[busy()[0]])
    assert not list(cluster.folder.glob("*/OCR-D-OCR/*.xml")), "the kill came too late to test anything"

    def states() -> list[str]:
        return [requests.get(f"{url}/job-simple/{job}", timeout=60).json()["state"] for job in jobs]

    wait_for("the workflows", lambda: set(states()) <= {"SUCCESS", "FAILED"})
    assert states() == ["SUCCESS"] * 2, states()
    for mets in workspaces:
        check_pages(mets)


if __name__ == "__main__":
    register_tools()
    scratch = Path(tempfile.mkdtemp())
    print(f"Logs: {scratch}")
    with Cluster(scratch) as running:
        check(running)
    shutil.rmtree(scratch)
    print(f"All {2 * PAGES} pages are listed, valid and read, although a worker was killed.")
