"""Work on an output folder that can be stopped: a run, or a download of tables."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from usptotempl.common.errors import UserError
from usptotempl.common.output import Output
from usptotempl.patents.store.store import Store


class Job:
    def __init__(self, output: Output) -> None:
        self.output, self.store = output, Store(output.store)
        self.error: UserError | None = None
        self.is_interrupted: Callable[[], bool] = lambda: False
        self.was_interrupted = False

    def fail(self, error: UserError) -> None:
        """Stop. The first cause is the one to tell."""
        self.error = self.error or error

    @contextmanager
    def stopped_by_errors(self) -> Iterator[None]:
        """An error for the user ends the block and fails the job, with no traceback."""
        try:
            yield
        except UserError as error:
            self.fail(error)

    def is_stopping(self) -> bool:
        if self.is_interrupted():
            self.was_interrupted |= not self.error
            self.fail(UserError("The crawl was interrupted. Run the same command to go on."))
        return self.error is not None

    def check_running(self) -> None:
        if self.is_stopping():
            raise UserError("the run stopped")
