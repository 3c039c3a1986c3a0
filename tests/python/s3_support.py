"""A real S3 server, SeaweedFS, on loopback. Import `s3_server` and `bucket` to use the fixtures."""

import json
import shutil
import socket
import subprocess
import time
import uuid
from contextlib import ExitStack
from pathlib import Path

import pytest
from pyarrow import fs

from datadiet.inputs import buckets

KEY, SECRET, REGION = "datadiet-test", "datadiet-test-secret", "us-east-1"
LISTENERS = [
    f"-{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")
]


def free_ports(count):
    with ExitStack() as stack:
        sockets = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [one.getsockname()[1] for one in sockets]


def client(endpoint):
    return fs.S3FileSystem(
        access_key=KEY,
        secret_key=SECRET,
        region=REGION,
        endpoint_override=endpoint,
        allow_bucket_creation=True,
    )


@pytest.fixture(scope="session")
def s3_server(tmp_path_factory):
    """The server's URL. While it runs, the environment sends every S3 client there alone."""
    if not shutil.which("weed"):
        pytest.skip("SeaweedFS (weed) is not installed")
    folder = tmp_path_factory.mktemp("s3")
    keys = [{"accessKey": KEY, "secretKey": SECRET}]
    user = {"name": "test", "credentials": keys, "actions": ["Admin", "Read", "Write", "List"]}
    (folder / "users.json").write_text(json.dumps({"identities": [user]}))
    ports = dict(zip(LISTENERS, free_ports(len(LISTENERS)), strict=True))
    endpoint = f"http://127.0.0.1:{ports['-s3.port']}"
    command = [
        *("weed", "server", "-s3", "-dir=.", "-s3.config=users.json", "-s3.port.iceberg=0"),
        *("-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3.ip.bind=127.0.0.1"),
        *("-master.telemetry=false", "-master.peers=none"),
        *("-master.volumeSizeLimitMB=64", "-volume.max=1000", "-volume.minFreeSpace=0"),
        *("-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"),
        *(f"{option}={port}" for option, port in ports.items()),
    ]
    environment = {
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_ENDPOINT_URL_S3": endpoint,
        "AWS_ACCESS_KEY_ID": KEY,
        "AWS_SECRET_ACCESS_KEY": SECRET,
        "AWS_DEFAULT_REGION": REGION,
        "AWS_REGION": REGION,
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": str(folder / "none"),
        "AWS_SHARED_CREDENTIALS_FILE": str(folder / "none"),
        "no_proxy": "127.0.0.1",
    }
    with pytest.MonkeyPatch.context() as patch, (folder / "log").open("w") as log:
        for name, value in environment.items():
            patch.setenv(name, value)
        server = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
        try:
            wait_for(server, endpoint, folder / "log")
            yield endpoint
        finally:
            server.kill()
            server.wait()
            buckets.connect.cache_clear()
            for option, port in ports.items():
                part = option.split(".")[0]
                Path(f"/tmp/seaweedfs{part}-grpc-{port}.sock").unlink(missing_ok=True)


def wait_for(server, endpoint, log):
    deadline = time.monotonic() + 120
    while True:
        try:
            client(endpoint).create_dir("ready")
            with client(endpoint).open_output_stream("ready/ready") as stream:
                stream.write(b"ready")
            return
        except OSError:
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)


class Bucket:
    def __init__(self, endpoint):
        self.name, self.client = f"bucket-{uuid.uuid4().hex[:12]}", client(endpoint)
        self.url = f"s3://{self.name}"
        self.client.create_dir(self.name)

    def put(self, key, content):
        with self.client.open_output_stream(f"{self.name}/{key}", compression=None) as stream:
            stream.write(content)

    def get(self, key):
        with self.client.open_input_stream(f"{self.name}/{key}", compression=None) as stream:
            return stream.read()

    def keys(self):
        found = self.client.get_file_info(fs.FileSelector(self.name, recursive=True))
        return sorted(one.path.removeprefix(f"{self.name}/") for one in found if one.is_file)


@pytest.fixture
def bucket(s3_server):
    """A new, empty bucket."""
    return Bucket(s3_server)
