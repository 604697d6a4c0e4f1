import re
import shlex

import pytest

from tests.api.conftest import SHOP
from tests.api.running import lineage

ROOT = SHOP.parents[1]


@pytest.mark.parametrize("page", ["querying", "governance"])
def test_the_examples_run_and_print_what_the_page_shows(shop, monkeypatch, page):
    monkeypatch.chdir(ROOT)
    blocks = re.findall(r"```(sh|console)\n(.*?)```", (ROOT / "docs" / f"{page}.md").read_text("utf-8"), re.DOTALL)
    assert blocks
    for kind, block in blocks:
        if kind == "console":
            command, shown = block.removeprefix("$ lineage ").split("\n", 1)
            assert lineage(*shlex.split(command)).output == shown
        else:
            for command in re.findall(r"^lineage (.*)", block, re.MULTILINE):
                assert lineage(*shlex.split(command)).exit_code == 0, command
