"""Saves a round trip: a command mostly asks a host about the same plan as last time, so that is asked at once."""

from __future__ import annotations

import json
from contextlib import suppress
from pathlib import Path

from buildlib.hosts import payload
from buildlib.hosts.session import Session
from buildlib.plan.planner import Json, digest

FORMAT = 1


class LastSurvey:
    """Only the question is kept, never an answer, so a wrong guess costs nothing but time."""

    def __init__(self, folder: Path, session: Session, title: str) -> None:
        self._session, self._path = session, folder / f"{digest([session.host.name, title])[:16]}.json"
        self._stored: Json = {}

    def ask_ahead(self) -> None:
        with suppress(OSError, ValueError, KeyError, TypeError):
            stored = json.loads(self._path.read_bytes())
            if stored == _sealed(stored["question"]):
                self._stored = stored
        if self._stored:
            self._session.ask_ahead("survey", **self._stored["question"])

    def ask(self, **question: object) -> Json:
        answer: Json = self._session.call("survey", **question)
        if not self._session.host.local and (sealed := _sealed(question))["seal"] != self._stored.get("seal"):
            from buildlib.sources.files import write_atomically

            self._stored = sealed
            with suppress(OSError):
                write_atomically(self._path, json.dumps(self._stored, sort_keys=True))
        return answer


def _sealed(question: Json) -> Json:
    """The agent must not be sent a damaged question, nor one that was meant for another release."""
    return {"format": FORMAT, "question": question, "seal": digest([payload.checksum(), question])}
