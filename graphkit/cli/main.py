"""Running a command, and turning a mistake into one message."""

import io
import os
import signal
import sys
from collections.abc import Sequence

from graphkit.cli.commands import execute
from graphkit.cli.parser import make_parser
from graphkit.errors import GraphkitError, Interrupted
from graphkit.spelling import as_flag, spelled


def main(argv: Sequence[str] | None = None) -> int:
    parsed = vars(make_parser().parse_args(argv))
    arguments = {name: value for name, value in parsed.items() if value is not None}
    if isinstance(sys.stdout, io.TextIOWrapper):  # a job's locale may lack a handle's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        execute(arguments.pop("command"), arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except MemoryError:
        print("graphkit: out of memory. Give it more, or a smaller input.", file=sys.stderr)
        return 1
    except GraphkitError as error:
        print(f"graphkit: {spelled(error.message, as_flag)}", file=sys.stderr)
        return 128 + signal.SIGTERM if isinstance(error, Interrupted) else 1
    except OSError as error:
        print(f"graphkit: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("graphkit: interrupted. The same command resumes.", file=sys.stderr)
        return 128 + signal.SIGINT
    return 0
