"""Write catalog/local/jars.txt for the versions in catalog/local/jars.py. For maintainers: this needs Maven."""

import hashlib
import re
import subprocess
import tempfile
from pathlib import Path

from lineage_catalog.catalog.local.jars import BROWSER_VERSION, NEO4J_VERSION

TARGET = Path(__file__).parent.parent / "catalog" / "local" / "jars.txt"
POM = f"""
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>local</groupId><artifactId>jars</artifactId><version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>{NEO4J_VERSION}</version>
    </dependency>
    <dependency>
      <groupId>org.neo4j.client</groupId><artifactId>neo4j-browser</artifactId><version>{BROWSER_VERSION}</version>
    </dependency>
  </dependencies>
</project>
"""
LISTED = re.compile(r"([\w.-]+):([\w.-]+):jar:(?:([\w.-]+):)?([\w.-]+):(?:compile|runtime):(.+?\.jar)")


def resolve() -> str:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pom.xml").write_text(POM)
        goal = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:list"
        options = ["-DincludeScope=runtime", "-DoutputAbsoluteArtifactFilename=true", "-DoutputFile=list.txt"]
        subprocess.run(["mvn", "--quiet", "--batch-mode", "--strict-checksums", goal, *options], cwd=folder, check=True)
        return Path(folder, "list.txt").read_text()


def main() -> None:
    lines = ["# SHA-256, bytes, group:artifact:version[:classifier]. Written by scripts/list_neo4j_jars.py."]
    for group, artifact, classifier, version, file in sorted(LISTED.findall(resolve())):
        content = Path(file).read_bytes()
        coordinates = ":".join(filter(None, (group, artifact, version, classifier)))
        lines.append(f"{hashlib.sha256(content).hexdigest()} {len(content)} {coordinates}")
    TARGET.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
