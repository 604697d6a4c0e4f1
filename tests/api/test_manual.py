import re
import shlex

from tests.api.conftest import SHOP
from tests.api.running import lineage

ROOT = SHOP.parents[1]


def test_the_examples_print_what_the_page_shows(shop, monkeypatch):
    monkeypatch.chdir(ROOT)
    page = (ROOT / "docs" / "querying.md").read_text(encoding="utf-8")
    examples = re.findall(r"```console\n\$ lineage (.*?)\n(.*?)```", page, re.DOTALL)
    assert examples
    for command, shown in examples:
        assert lineage(*shlex.split(command)).output == shown
