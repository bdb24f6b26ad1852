"""The errors that graphkit raises for problems that a user can mend."""

from graphkit.spelling import as_keyword, spelled

RESUME = "Finished work is kept; the same command resumes."


class GraphkitError(Exception):
    """A problem that the user can mend. The message names the cause and the way out.

    `message` names options with `mention`. The error's text spells them as Python's keywords,
    and the command line spells them as its flags.
    """

    def __init__(self, message: str = ""):
        super().__init__(spelled(message, as_keyword))
        self.message = message

    def __str__(self) -> str:
        return spelled(self.message, as_keyword)


class InputError(GraphkitError, ValueError):
    """An input file, table or option cannot be used as it is."""


class StudyError(GraphkitError):
    """The study is missing, stale, locked, damaged or of another format."""


class ResourceError(GraphkitError):
    """The job does not fit the memory, disk or workers at hand."""


class TooLarge(ResourceError):
    """The job is refused before it starts, since it would not fit."""


class Interrupted(GraphkitError):
    """The job was told to stop. Running it again resumes it."""
