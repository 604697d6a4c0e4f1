FROM python:3.12-slim

# git lets `lineage ingest` take a repository's URL, and the SSH client one that starts with git@.
# A checkout that is mounted here belongs to a user of the host, which git would otherwise refuse.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends git openssh-client \
    && rm -rf /var/lib/apt/lists/* \
    && git config --system safe.directory '*' \
    && useradd --create-home lineage

COPY . /tmp/source
RUN pip install --no-cache-dir "/tmp/source[database,hive,kafka,spark]" && rm -rf /tmp/source

USER lineage
WORKDIR /home/lineage
EXPOSE 8000
# It starts only once a token exists: run `lineage token create` in this image first.
CMD ["lineage", "serve", "--host", "0.0.0.0", "--port", "8000"]
