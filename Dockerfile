FROM python:3.12-slim

# git lets `lineage ingest` take a repository's URL.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends git \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home lineage

COPY . /tmp/source
RUN pip install --no-cache-dir /tmp/source && rm -rf /tmp/source

USER lineage
WORKDIR /home/lineage
EXPOSE 8000
# It starts only once a token exists: run `lineage token create` in this image first.
CMD ["lineage", "serve", "--host", "0.0.0.0", "--port", "8000"]
