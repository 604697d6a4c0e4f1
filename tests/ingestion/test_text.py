import pytest

from lineage_catalog.catalog.errors import InvalidInputError
from lineage_catalog.ingest.files import natural_key
from lineage_catalog.ingest.text import decode

CHINESE = "-- 每日订单\nSELECT 金额 FROM 订单;\n"
WESTERN = "-- Größe à côté – 5 €\nSELECT größe, année FROM t;\n"


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((CHINESE, name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gbk")),
        ("SELECT 名 FROM t", "gbk"),
        (WESTERN, "cp1252"),
        ("SELECT größe FROM t", "cp1252"),
        ("SELECT résumé, données FROM t", "cp1252"),
        ("", "utf-8"),
    ],
)
def test_files_as_people_save_them(text, encoding, ending):
    assert decode(text.replace("\n", ending).encode(encoding)) == text


@pytest.mark.parametrize(
    ("data", "cause"),
    [(bytes(range(256)), "binary"), (CHINESE.encode() + b"-- \xe9\n", "line 3 is not UTF-8")],
)
def test_what_is_not_text_names_the_cause(data, cause):
    with pytest.raises(InvalidInputError, match=cause):
        decode(data)


def test_natural_order():
    paths = ["V1__a.sql", "V1.1__a.sql", "V1_2__a.sql", "v2__a.sql", "V10__a.sql", "views/a.sql"]
    assert sorted(set(paths), key=natural_key) == paths
