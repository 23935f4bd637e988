"""Downloads, from a server on the loopback address only."""

import hashlib
import socket
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from typer.testing import CliRunner

from soilcli.cli.data import app
from soilcli.data import fetch
from soilcli.data.named import locate
from soilcli.errors import InputError


@pytest.fixture(autouse=True)
def served(tmp_path, monkeypatch):
    """The files that the server offers, by path."""
    files = {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if self.path[1:] in files else 404)
            self.end_headers()
            self.wfile.write(files.get(self.path[1:], b""))

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setattr(fetch, "HOST", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("SOILCLI_CACHE_DIR", str(tmp_path / "cache"))
        monkeypatch.delenv("SOILCLI_DATA_DIR", raising=False)
        yield files
        server.shutdown()


def assert_refused(message):
    with pytest.raises(InputError, match=message):
        fetch.fetch("harha")
    assert locate("harha")[1] == "stand-in"


def test_fetching_gives_the_measured_table_and_names_its_sources(data_dir, served):
    for download in fetch.HARHA:
        source = data_dir / "harha" / "sources" / download.path.rpartition("/")[2]
        served[download.path] = source.read_bytes()
    result = CliRunner().invoke(app, ["fetch", "harha"])
    path, provenance = locate("harha")
    assert (result.stdout.strip(), provenance) == (str(path), "measured")
    assert "MIT licence" in result.stderr and "no licence granted" in result.stderr
    assert_frame_equal(pd.read_csv(path), pd.read_csv(data_dir / "harha" / "harha.csv"))


def test_a_changed_file_is_refused(served):
    served[fetch.HARHA[0].path] = b"something else"
    assert_refused("checksum")


def test_a_file_that_is_gone_is_reported():
    assert_refused("HTTP status 404")


def test_being_offline_is_reported(monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setattr(fetch, "HOST", f"http://127.0.0.1:{closed.getsockname()[1]}")
        assert_refused("no connection.*offline")


def test_a_join_unlike_the_papers_table_is_refused(served, monkeypatch):
    contents = [
        b"a,b,c,d,e,f,g,h\n0,66,21,45,16,2,1.25,125\n",
        b"source_doi,harha_pct,cbr_pct\n10.1038/s41598-023-40903-1,0,8\n",
    ]
    downloads = []
    for download, content in zip(fetch.HARHA, contents, strict=True):
        served[download.path] = content
        downloads.append(replace(download, sha256=hashlib.sha256(content).hexdigest()))
    monkeypatch.setattr(fetch, "HARHA", downloads)
    assert_refused("Table 1")


def test_an_unpublished_table_says_whom_to_ask():
    with pytest.raises(InputError, match="ask the paper's authors"):
        fetch.fetch("flyash")


def test_the_list_says_what_is_in_use_and_how_to_get_real_data():
    printed = CliRunner().invoke(app, ["list"]).stdout
    assert printed.count("In use: stand-in") == 5
    assert "soilcli data fetch harha" in printed
