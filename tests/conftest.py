import signal

import pytest

from tests.support.project import Project
from tests.support.sshd import Sshd
from tests.support.toy import Toy


@pytest.fixture(scope="session", autouse=True)
def children_hear_signals():
    """`nohup` and `&` leave these ignored, and children would inherit that. A handler is not inherited."""
    for number in (getattr(signal, name, None) for name in ("SIGINT", "SIGHUP", "SIGQUIT")):
        if number and signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path)
    yield project
    project.close()


@pytest.fixture(scope="session")
def shared_sshd():
    with Sshd() as server:
        yield server


@pytest.fixture
def remote(project, shared_sshd):
    """A project whose default host is an ordinary user behind a real sshd."""
    project.use_host(shared_sshd)
    return project


@pytest.fixture
def toy(project):
    return Toy(project)


@pytest.fixture
def board(remote):
    """The toy projects, built over SSH."""
    return Toy(remote)
