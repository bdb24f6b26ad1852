RESUME = "Finished work is kept; the same command resumes."


class GraphkitError(Exception):
    """A problem that the user can mend. The message names the cause and the way out.

    It is written for the command line. The public API adds the wording that Python then shows.
    """

    in_python: str | None = None

    @property
    def message(self) -> str:
        return super().__str__()

    def __str__(self) -> str:
        return self.in_python or self.message


class InputError(GraphkitError):
    """An input file, table or option cannot be used as it is."""


class StudyError(GraphkitError):
    """The study is missing, stale, locked, damaged or of another format."""


class ResourceError(GraphkitError):
    """The job does not fit the memory, disk or workers at hand."""


class TooLarge(ResourceError):
    """The job is refused before it starts, since it would not fit."""


class Interrupted(GraphkitError):
    """The job was told to stop. Running it again resumes it."""
