"""A real sshd on a free loopback port, with its own keys, that an ordinary user logs in to."""

import getpass
import os
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0
SSHD = shutil.which("sshd", path=os.pathsep.join([os.environ.get("PATH", ""), "/usr/sbin", "/usr/local/sbin"]))
SHARED_USER = "buildlib-test"


def make_key(path, kind="ed25519", passphrase="", *flags):
    size = ["-b", "2048"] if kind == "rsa" else []
    _run("ssh-keygen", "-q", "-t", kind, *size, "-a", "1", "-N", passphrase, "-C", "", "-f", path, *flags)
    return Path(path)


def public_key(path):
    return Path(f"{path}.pub").read_text().strip()


class Sshd:
    """Use it in a `with` block, or call `start()` and `close()`.

    config      further lines of sshd_config, which win over ours
    env         variables for every session (SetEnv); HOME is a fresh folder, `.home`, unless it is given here
    shell       the login shell, such as "tcsh"
    password    True gives the user a random one, `.password`, and lets it log in
    sudo        "password" or "nopasswd"
    host_keys   the types of host key
    own_mounts  True gives it a private mount namespace, for `mount()`; that takes root too
    wrapper     a command that becomes sshd, such as a chroot

    `shell`, `password` and `sudo` need an account of their own, which is removed afterwards. Only root can make
    one, so they skip the test for anyone else.
    """

    def __init__(
        self,
        *,
        config="",
        env=None,
        shell=None,
        password=False,
        sudo=None,
        host_keys=("ed25519",),
        own_mounts=False,
        wrapper=(),
    ):
        self.config = config if isinstance(config, str) else "\n".join(config)
        self.env, self.shell, self.sudo, self.host_key_kinds = dict(env or {}), shell, sudo, host_keys
        self.password = secrets.token_urlsafe(12) if password or sudo == "password" else None
        self.address, self.port = "127.0.0.1", None
        self._own_mounts, self._wrapper = own_mounts, ["unshare", "--mount"] if own_mounts else wrapper
        self._password_login = bool(password)
        self._own_account = bool(shell or password or sudo)
        self._process = self.base = self.user = None

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.close()

    def entry(self, via=None, **fields):
        """A hosts.yaml entry. `via` is a Relay to go through."""
        port = via.port if via else self.port
        if via:
            self.trust(port)
        files = {"key": str(self.key), "known_hosts": str(self.known_hosts)}
        return {"address": self.address, "port": port, "user": self.user, **files, **fields}

    def folder(self):
        """A fresh folder that the user owns and can reach."""
        path = Path(tempfile.mkdtemp(prefix="d", dir=self.base))
        path.chmod(0o755)
        if IS_ROOT:
            shutil.chown(path, self.user, self.user)
        return path

    def trust(self, port):
        """Record the host keys for this port in `.known_hosts`."""
        with self.known_hosts.open("a") as file:
            file.writelines(f"[{self.address}]:{port} {public_key(key)}\n" for key in self.host_keys.values())

    def authorize(self, key):
        with (self.base / "authorized_keys").open("a") as file:
            file.write(public_key(key) + "\n")

    def mount(self, *arguments):
        """Run mount for this sshd's sessions alone."""
        assert self._own_mounts
        _run("nsenter", "--target", self._process.pid, "--mount", "mount", *arguments)

    def pretend(self, path, text):
        """Show its sessions this text in place of a file such as /proc/meminfo. Returns the file that holds it."""
        stand_in = self.folder() / "stand-in"
        stand_in.write_text(text)
        self.mount("--bind", stand_in, path)
        return stand_in

    def log(self):
        return (self.base / "sshd.log").read_text(errors="replace")

    def start(self):
        """Start listening; after `stop()`, on the same port with the same keys."""
        try:
            if self.base is None:
                self._prepare()
            # Another process may take the port between our look and sshd's bind.
            for port in [self.port] if self.port else (_free_port() for _ in range(5)):
                if self._listen(port):
                    self.port = port
                    self.trust(port)
                    return self
            raise RuntimeError(f"sshd did not start:\n{self.log()}")
        except BaseException:
            self.close()
            raise

    def stop(self):
        """Stop listening. Sessions that are open go on."""
        if self._process:
            self._process.terminate()
            self._process.wait()
            self._process = None

    def close(self):
        self.stop()
        if self._own_account and self.user:
            Path("/etc/sudoers.d", self.user).unlink(missing_ok=True)
            with _accounts():
                _run("userdel", "--force", self.user)
            self.user = None
        if self.base:
            shutil.rmtree(self.base, ignore_errors=True)

    def _prepare(self):
        for program in filter(None, [SSHD or "sshd", "ssh-keygen", self.shell, self.sudo and "sudo"]):
            if not shutil.which(program):
                pytest.skip(f"needs {program}")
        if (self._own_account or self._own_mounts) and not IS_ROOT:
            pytest.skip("needs root")
        # Not under pytest's tmp_path, which no other user can enter.
        self.base = Path(tempfile.mkdtemp(prefix="sshd-", dir="/tmp"))
        self.base.chmod(0o755)
        if IS_ROOT:
            os.makedirs("/run/sshd", 0o755, exist_ok=True)
            self._make_account()
        else:
            self.user = getpass.getuser()
        self.home = Path(self.env.setdefault("HOME", str(self.folder())))
        self.key = make_key(self.base / "user_key")
        self.host_keys = {kind: make_key(self.base / f"host_{kind}", kind) for kind in self.host_key_kinds}
        self.known_hosts = self.base / "known_hosts"
        self.authorize(self.key)
        (self.base / "authorized_keys").chmod(0o644)

    def _make_account(self):
        name = f"buildlib-{secrets.token_hex(4)}" if self._own_account else SHARED_USER
        # An unused id is not enough: a new account must not inherit the processes or files of a removed one.
        own = ["--no-create-home", "--no-log-init", "--home-dir", self.base, "--uid", 20000 + secrets.randbelow(40000)]
        with _accounts():
            if subprocess.run(["id", name], capture_output=True).returncode:
                shell = shutil.which(self.shell or "bash")
                flags = [*own, "--non-unique"] if self._own_account else ["--create-home"]
                # sshd refuses a locked account; "*" is unlocked, and matches no password.
                _run("useradd", "--user-group", "--shell", shell, "--password", "*", *flags, name)
            self.user = name
            if self.password:
                _run("chpasswd", "--crypt-method", "SHA512", input=f"{name}:{self.password}\n")
        if self.sudo:
            rule = Path("/etc/sudoers.d", name)
            rule.touch(0o440)
            rule.write_text(f"{name} ALL=(ALL) {'NOPASSWD: ' if self.sudo == 'nopasswd' else ''}ALL\n")

    def _listen(self, port):
        quoted = (f"{name}={value}".replace("\\", "\\\\").replace('"', '\\"') for name, value in self.env.items())
        ours = [
            f"ListenAddress {self.address}:{port}",
            *(f"HostKey {key}" for key in self.host_keys.values()),
            f"AuthorizedKeysFile {self.base}/authorized_keys",
            f"AllowUsers {self.user}",
            f"PasswordAuthentication {'yes' if self._password_login else 'no'}",
            "SetEnv " + " ".join(f'"{each}"' for each in quoted),
            *("KbdInteractiveAuthentication no", "UsePAM no", "StrictModes no", "PidFile none", "MaxStartups 100"),
            "Subsystem sftp internal-sftp",
        ]
        # The first value of a keyword wins, and a Match block runs to the end of the file.
        first, match, rest = f"\n{self.config.replace('{port}', str(port))}".partition("\nMatch ")
        (self.base / "sshd_config").write_text("\n".join([first, *ours]) + match + rest + "\n")
        (self.base / "sshd.log").write_text("")
        with (self.base / "sshd.log").open("ab") as log:
            argv = [*self._wrapper, SSHD, "-D", "-e", "-f", self.base / "sshd_config"]
            self._process = subprocess.Popen(argv, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        deadline = time.monotonic() + 120
        while self._process.poll() is None and time.monotonic() < deadline:
            if f"listening on {self.address} port {port}" in self.log():
                return True
            time.sleep(0.01)
        self.stop()
        return False


@contextmanager
def _accounts():
    """One change to the account files at a time, over all test processes."""
    import fcntl

    with open("/run/buildlib-test-accounts.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def _run(*argv, input=""):
    env = {**os.environ, "PATH": os.environ.get("PATH", "") + ":/usr/sbin:/sbin"}
    done = subprocess.run(list(map(str, argv)), input=input, env=env, capture_output=True, text=True)
    assert done.returncode == 0, f"{argv[0]} failed: {done.stderr}"
