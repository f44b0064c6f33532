"""The manual's recipe, against a real nginx on loopback."""

import os
import shutil
import subprocess

import pytest

from tests.browser.driver import Visitor, free_port, listening, server
from tests.support import CASES
from tests.test_docs import blocks

NGINX = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
CONFIGURATION = """daemon off; master_process off; pid nginx.pid; error_log stderr; events {{}}
http {{
    access_log off; client_body_temp_path .; proxy_temp_path .;
    fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    server {{ listen 127.0.0.1:{port}; {location} }}
}}"""


def test_a_proxy_that_drops_the_port_works_and_so_does_localhost(browser, tmp_path):
    if not NGINX:
        (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)("It needs nginx.")
    name, port = "frtkt.localhost", free_port()  # Chromium takes any such name for this machine
    with server(folder=tmp_path, env={"STREAMLIT_SERVER_ALLOWED_HOSTS": name}) as (url, _):
        location = blocks("sharing.md", "nginx")[0].replace("http://127.0.0.1:8501", url)
        (tmp_path / "nginx.conf").write_text(CONFIGURATION.format(port=port, location=location))
        with listening(subprocess.Popen([NGINX, "-p", tmp_path, "-c", "nginx.conf"]), port):
            user = Visitor(browser, f"http://{name}:{port}", "data").settle()
            user.upload("Upload a log", CASES / "names.csv").sees("8 answers").page.reload()
            user.sees("8 answers").context.close()
        Visitor(browser, url, "data").sees("60,000 answers").context.close()
