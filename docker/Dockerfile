# From the repository's root: docker build -f docker/Dockerfile -t senserank .
ARG SENSERANK_PYTHON_IMAGE=python:3.12-slim
FROM $SENSERANK_PYTHON_IMAGE

RUN python -m venv /opt/senserank \
    && useradd --uid 10001 --create-home senserank \
    && install --directory --owner senserank /home/senserank/cache
ENV PATH=/opt/senserank/bin:$PATH \
    SENSERANK_CACHE=/home/senserank/cache \
    NUMBA_CACHE_DIR=/home/senserank/cache/numba
WORKDIR /home/senserank
ENTRYPOINT ["senserank"]
CMD ["--help"]

COPY . /source
RUN pip install --no-cache-dir --constraint /source/constraints.txt /source && rm -r /source
USER 10001
