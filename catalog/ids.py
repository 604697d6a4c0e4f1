"""Ids are digests of names, so they don't depend on which source came first. They are part of the stored format."""

from hashlib import blake2b


def digest(*parts: object) -> str:
    return blake2b("\x1f".join(map(str, parts)).encode(errors="surrogatepass"), digest_size=10).hexdigest()


def dataset_scope(namespace: str) -> str:
    """Where a dataset's name is unique. A field's scope is its dataset's id."""
    return f"namespace:{namespace}"
