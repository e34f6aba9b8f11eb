"""GenAI spans through the official OpenTelemetry SDK and exporter."""

import json

from opentelemetry import trace
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor, SpanExportResult
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from tests.support.wire import START


class TracedApp:
    def __init__(self, name="shop"):
        self._finished = InMemorySpanExporter()
        provider = TracerProvider(resource=Resource.create({"service.name": name}), shutdown_on_exit=False)
        provider.add_span_processor(SimpleSpanProcessor(self._finished))
        self._tracer = provider.get_tracer("tests")

    def span(
        self, attributes, at=0.0, lasts=1.0, parent=None, kind="CLIENT", events=(), error="", start=START
    ):
        began = int((start + at) * 1e9)
        within = trace.set_span_in_context(parent) if parent else None
        span = self._tracer.start_span("work", within, trace.SpanKind[kind], attributes, start_time=began)
        for name, fields in events:
            span.add_event(name, fields)
        if error:
            span.set_status(trace.StatusCode.ERROR, error)
        span.end(began + int(lasts * 1e9))
        return span

    def export(self, url, only=slice(None), **options):
        exporter = OTLPSpanExporter(f"{url}/v1/traces", timeout=120, **options)
        assert exporter.export(self._finished.get_finished_spans()[only]) is SpanExportResult.SUCCESS
        exporter.shutdown()


def said(role, text):
    return {"role": role, "parts": [{"type": "text", "content": text}]}


def chat_attributes(asked, answer, **more):
    """`more` has names after `gen_ai.`, with __ for a dot."""
    return {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": "openai",
        "gen_ai.request.model": "gpt-4o",
        "gen_ai.input.messages": json.dumps(asked),
        "gen_ai.output.messages": json.dumps([answer]),
    } | {"gen_ai." + name.replace("__", "."): value for name, value in more.items()}
