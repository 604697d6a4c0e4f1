"""A real Kafka broker, in KRaft mode."""

from contextlib import contextmanager

from tests.systems.fetching import jars, program, run
from tests.systems.processes import HOST, QUICK_JVM, free_port, listens, running

KAFKA_VERSION = "4.4.0"


def kafka_java(*class_path):
    """The start of a command that runs a class of the broker's or of Connect's."""
    artifacts = ("kafka_2.13", "connect-runtime", "connect-transforms", "connect-json")
    folder = jars(*(f"org.apache.kafka:{name}:{KAFKA_VERSION}" for name in artifacts), "org.slf4j:slf4j-simple:1.7.36")
    path = ":".join(map(str, (folder / "*", *class_path)))
    return [program("java", "default-jdk-headless"), "-Xmx512m", *QUICK_JVM, "-cp", path]


def write_properties(file, properties):
    file.write_text("".join(f"{key}={value}\n" for key, value in properties.items()))
    return file


@contextmanager
def kafka_broker(folder):
    """Gives its `host:port`."""
    port, controller = free_port(), free_port()
    settings = {
        "process.roles": "broker,controller",
        "node.id": 1,
        "listeners": f"PLAINTEXT://{HOST}:{port},CONTROLLER://{HOST}:{controller}",
        "controller.listener.names": "CONTROLLER",
        "controller.quorum.bootstrap.servers": f"{HOST}:{controller}",
        "log.dirs": folder / "data",
        "offsets.topic.replication.factor": 1,
        "offsets.topic.num.partitions": 1,
        "transaction.state.log.replication.factor": 1,
        "transaction.state.log.min.isr": 1,
        "group.initial.rebalance.delay.ms": 0,
        "group.min.session.timeout.ms": 1000,
    }
    file = write_properties(folder / "broker.properties", settings)
    run(*kafka_java(), "kafka.tools.StorageTool", "format", "--standalone", "-t", "bGluZWFnZS1jYXRhbG9nIQ", "-c", file)
    with running([*kafka_java(), "kafka.Kafka", file], folder / "broker.log", lambda: listens(port)):
        yield f"{HOST}:{port}"
