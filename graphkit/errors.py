class GraphkitError(Exception):
    """A problem that the user can mend. The message names the cause and the way out."""


class InputError(GraphkitError):
    """An input file, table or option cannot be used as it is."""


class StudyError(GraphkitError):
    """The study is missing, stale, locked, damaged or of another format."""


class ResourceError(GraphkitError):
    """The job does not fit the memory, disk or workers at hand."""


class Interrupted(GraphkitError):
    """The job was told to stop. Running it again resumes it."""
