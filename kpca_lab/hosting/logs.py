"""The log tells the type and place of an error, but never its message, which may quote a cell or a name."""

import logging
import threading
import traceback
import warnings
from typing import Any


def withhold_messages() -> None:
    """Apply that to every logger of the process, to its threads and to its warnings."""
    logging.setLogRecordFactory(_record)
    threading.excepthook = _log_thread_error
    warnings.formatwarning = _format_warning


def describe(error: BaseException) -> str:
    """The tracebacks of the error and of those that led to it, the earliest first, without messages."""
    chain: list[BaseException] = []
    link: BaseException | None = error
    while link is not None and not any(link is seen for seen in chain):
        chain.append(link)
        link = link.__cause__ or link.__context__
    return "\nwhich led to:\n".join(map(_describe_one, reversed(chain)))


def _describe_one(error: BaseException) -> str:
    frames = "".join(traceback.format_tb(error.__traceback__))
    members = error.exceptions if isinstance(error, BaseExceptionGroup) else ()
    own = f"Traceback (most recent call last):\n{frames}{_withheld(error)}"
    return "\nwhich holds:\n".join([own, *map(_describe_one, members)])


def _withheld(value: object) -> object:
    return f"{type(value).__name__} (message withheld)" if isinstance(value, BaseException) else value


def _record(*arguments: Any, **keywords: Any) -> logging.LogRecord:
    record = logging.LogRecord(*arguments, **keywords)
    record.msg = _withheld(record.msg)
    if isinstance(record.args, tuple):
        record.args = tuple(map(_withheld, record.args))
    if record.exc_info and (error := record.exc_info[1]) is not None:
        # asyncio quotes the error again, under its first line.
        record.msg, record.args = record.getMessage().partition("\n")[0], None
        record.exc_info, record.exc_text = None, describe(error)
    return record


def _log_thread_error(failure: threading.ExceptHookArgs) -> None:
    if failure.exc_type is not SystemExit:
        logging.getLogger(__name__).error("Uncaught error in a thread", exc_info=failure.exc_value)


def _format_warning(
    message: Warning | str, category: type[Warning], filename: str, lineno: int, line: str | None = None
) -> str:
    return f"{filename}:{lineno}: {category.__name__} (message withheld)\n"
