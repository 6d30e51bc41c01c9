# CPU:  docker build -t greenroom .
# CUDA: docker build -t greenroom --build-arg TORCH=cuda .
FROM python:3.11-slim AS build
ARG TORCH=cpu
RUN python -m venv /opt/greenroom
ENV PATH=/opt/greenroom/bin:$PATH PIP_NO_CACHE_DIR=1
WORKDIR /source
COPY constraints.txt .
# On Linux the usual torch build brings its own CUDA libraries, so it needs no CUDA base image.
ARG TORCH_CPU_INDEX=https://download.pytorch.org/whl/cpu
RUN case "$TORCH" in \
        cpu) pip install --constraint constraints.txt --no-deps --index-url "$TORCH_CPU_INDEX" torch ;; \
        cuda) pip install --constraint constraints.txt torch ;; \
        *) echo "TORCH must be cpu or cuda" >&2; exit 1 ;; \
    esac
COPY . .
RUN pip install --constraint constraints.txt .

FROM python:3.11-slim
RUN useradd --create-home --uid 10001 greenroom && install -d -o greenroom -g greenroom /data
COPY --from=build /opt/greenroom /opt/greenroom
ENV PATH=/opt/greenroom/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    GREENROOM_DATA_DIR=/data \
    GREENROOM_CACHE_DIR=/data/cache \
    GREENROOM_METRICS_PORT=9464 \
    HF_HOME=/data/models
USER 10001
WORKDIR /data
VOLUME /data
# The first start downloads the models, and the endpoint opens only once they are loaded.
HEALTHCHECK --interval=30s --timeout=10s --start-period=30m \
    CMD ["python", "-m", "bot.operations.probe"]
ENTRYPOINT ["greenroom"]
CMD ["run"]
