# From the repository's root: docker build -f docker/Dockerfile -t senserank .
ARG SENSERANK_PYTHON_IMAGE=python:3.12-slim

FROM $SENSERANK_PYTHON_IMAGE AS build
RUN python -m venv /opt/senserank
COPY . /source
RUN /opt/senserank/bin/pip install --no-cache-dir --constraint /source/constraints.txt /source

FROM $SENSERANK_PYTHON_IMAGE
COPY --from=build /opt/senserank /opt/senserank
RUN useradd --uid 10001 --create-home senserank \
    && install --directory --owner senserank /home/senserank/cache
ENV PATH=/opt/senserank/bin:$PATH \
    SENSERANK_CACHE=/home/senserank/cache \
    NUMBA_CACHE_DIR=/home/senserank/cache/numba
USER 10001
WORKDIR /home/senserank
ENTRYPOINT ["senserank"]
CMD ["--help"]
