"""Install Tagworth outside the checkout, from a wheel and from a git URL, and run its demo from each."""

import re
import subprocess
import sys
import sysconfig
import tempfile
import venv
from pathlib import Path

import requests

from tests.support.installation import Installation
from tests.support.servers import wait_for

CHECKOUT = Path(__file__).parents[2]


def install(requirement, folder):
    """It borrows this environment's dependencies, to spare gigabytes; pip checks that they suffice."""
    venv.create(folder, symlinks=True)
    packages = next(folder.glob("lib/*/site-packages"))
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    subprocess.run(
        [folder / "bin/python", "-m", "pip", "install", "--quiet", requirement], check=True, cwd=folder
    )
    return folder / "bin/tagworth"


def check_demo(program, folder):
    site = Installation(folder)
    site.program = [program]
    with site.serve("demo", "--clips", 30), requests.Session() as browser:
        password = wait_for(lambda: re.search(r"demo-admin +(\w+)", site.log.read_text()), "the sign-ins")[1]
        browser.get(f"{site.url}/sign-in/")
        form = {
            "username": "demo-admin",
            "password": password,
            "csrfmiddlewaretoken": browser.cookies["csrftoken"],
        }
        browser.post(f"{site.url}/sign-in/", form)
        for page in ("tag", "results"):
            response = browser.get(f"{site.url}/c/demo/{page}/", allow_redirects=False)
            assert response.status_code == 200, page
            assets = set(re.findall(r'"(/static/[^"#]+)', response.text))
            assert assets and all(browser.get(site.url + asset).ok for asset in assets)
        assert browser.get(f"{site.url}/api/v1/campaigns/demo/rounds/").json()["results"][-1]["auc"]


def main():
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        subprocess.run(
            [sys.executable, "-m", "build", "--wheel", "-q", "--outdir", scratch, CHECKOUT], check=True
        )
        for source, requirement in {
            "wheel": next(scratch.glob("*.whl")),
            "git": f"git+file://{CHECKOUT}",
        }.items():
            check_demo(install(requirement, scratch / source), scratch / f"{source}-demo")
            print(f"The demo runs when installed from {source}.")


if __name__ == "__main__":
    main()
