# This image has not been built yet: see docs/deploying.md.
FROM python:3.15-slim AS build
COPY . /source
RUN python -m venv /opt/duegraph && /opt/duegraph/bin/pip install --no-cache-dir "/source[service]"

FROM python:3.15-slim
RUN useradd --system --uid 10001 --create-home duegraph && install -d -o duegraph /data
COPY --from=build /opt/duegraph /opt/duegraph
ENV PATH=/opt/duegraph/bin:$PATH \
    DUEGRAPH_DATABASE_URL=sqlite:////data/duegraph.db \
    DUEGRAPH_OUTBOX_DIR=/data/outbox
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/readyz')"]
ENTRYPOINT ["duegraph"]
CMD ["serve", "--host", "0.0.0.0"]
