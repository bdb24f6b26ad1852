"""The half of a `Study` that only reads it: tables, figures, exports and co-following.

Each method takes the study's records once, so it sees one run or is refused. Methods import what
they need when called, so that opening a study and `info` stay instant.
"""

from graphkit.reader.cofollowing import Cofollowing
from graphkit.reader.comparisons import Comparisons
from graphkit.reader.exports import Exports
from graphkit.reader.measures import Measures
from graphkit.reader.results import Results


class StudyReader(Results, Measures, Comparisons, Exports, Cofollowing):
    pass
