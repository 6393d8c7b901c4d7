"""Logs as JSON lines on standard error."""

import logging
import sys
from typing import Final

import structlog
from opentelemetry import trace
from structlog.typing import EventDict, Processor

from rollkeeper.runtime.metrics import PROBLEMS

log: Final[structlog.stdlib.BoundLogger] = structlog.get_logger()


def configure_logs(service: str, level: str) -> None:
    def add_context(_logger: object, _method: str, line: EventDict) -> EventDict:
        line["service"] = service
        if line["level"] not in ("debug", "info"):
            PROBLEMS.add(1, "warning" if line["level"] == "warning" else "error")
        if (span := trace.get_current_span().get_span_context()).is_valid:
            line.setdefault("trace_id", f"{span.trace_id:032x}")
        return line

    processors: list[Processor] = [
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper("iso"),
        add_context,
        # Not dict_tracebacks: local variables hold secret orders.
        structlog.processors.format_exc_info,
    ]
    as_json = structlog.processors.JSONRenderer()
    structlog.configure(
        processors=[*processors, as_json],
        wrapper_class=structlog.make_filtering_bound_logger(level.lower()),
        # Not by way of `logging`, which would cost several times as much.
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
        cache_logger_on_first_use=True,
    )
    handler = logging.StreamHandler()
    handler.setFormatter(structlog.stdlib.ProcessorFormatter(as_json, foreign_pre_chain=processors))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    logging.getLogger("rollkeeper").setLevel(logging.DEBUG)
    # A lost server is reported elsewhere, in one line. These would add a traceback, or a message's bytes.
    for library in ("aiormq", "aio_pika", "asyncpg"):
        logging.getLogger(library).setLevel(logging.CRITICAL)
