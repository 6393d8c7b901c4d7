"""OpenTelemetry traces. Batches mix many commands, so each command carries its own trace context."""

import os
from typing import Final

from opentelemetry import trace
from opentelemetry.trace import Span, SpanKind
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from rollkeeper import __version__

Attributes = dict[str, str | int]

_PROPAGATOR: Final = TraceContextTextMapPropagator()
_TRACER: Final = trace.get_tracer("rollkeeper", __version__)
_ENDPOINTS = ("OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")
# False in a program that only uses the client, since it may have a provider of its own.
_is_off = False


def configure_tracing(service: str) -> None:
    """Export spans over OTLP/gRPC if an endpoint is set. Otherwise they are not recorded."""
    global _is_off
    if _is_off := not any(os.environ.get(name) for name in _ENDPOINTS):
        return
    from opentelemetry.exporter.otlp.proto.grpc.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    resource = Resource.create({"service.name": f"rollkeeper-{service}", "service.version": __version__})
    provider = TracerProvider(resource=resource)
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    trace.set_tracer_provider(provider)


def start_span(name: str, kind: SpanKind, parent: str, attributes: Attributes) -> Span:
    """Start a span, which the caller ends. `parent` is a traceparent header, or empty."""
    if _is_off and not parent:
        return trace.INVALID_SPAN
    context = _PROPAGATOR.extract({"traceparent": parent}) if parent else None
    return _TRACER.start_span(name, context, kind, attributes)


def traceparent(span: Span) -> str:
    if span is trace.INVALID_SPAN:
        return ""
    carrier: dict[str, str] = {}
    _PROPAGATOR.inject(carrier, trace.set_span_in_context(span))
    return carrier.get("traceparent", "")
