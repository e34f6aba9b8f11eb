ARG PYTHON_IMAGE=python:3.12-slim

FROM ${PYTHON_IMAGE} AS build
# A mirror's address may hold a password, so only this stage, which is not shipped, sees it.
ARG PIP_INDEX_URL
ARG PIP_EXTRA_INDEX_URL
ARG PIP_TRUSTED_HOST
WORKDIR /source
COPY requirements/run.txt requirements/
RUN python -m venv /opt/driftline \
    && /opt/driftline/bin/pip install --no-cache-dir --no-deps --requirement requirements/run.txt
COPY . .
RUN /opt/driftline/bin/pip install --no-cache-dir --no-deps .

FROM ${PYTHON_IMAGE}
RUN groupadd --gid 10001 driftline \
    && useradd --uid 10001 --gid 10001 --create-home driftline \
    && install -d -o driftline -g driftline -m 700 /data
COPY --from=build /opt/driftline /opt/driftline
ENV PATH=/opt/driftline/bin:$PATH
ENV PYTHONUNBUFFERED=1
ENV DRIFTLINE_DATA=/data
# A number, so that Kubernetes can tell that it is not root.
USER 10001:10001
WORKDIR /home/driftline
VOLUME /data
EXPOSE 8787 8788 8501
ENTRYPOINT ["driftline"]
CMD ["up"]
