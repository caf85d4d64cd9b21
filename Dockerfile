ARG DOCKER_BASE_IMAGE=ocrd/core:v3.13.3
FROM $DOCKER_BASE_IMAGE
# An index with a CPU-only build of torch makes the image several GB smaller.
ARG PIP_EXTRA_INDEX_URL
ARG VCS_REF
ARG BUILD_DATE
# The git_url of ocrd-tool.json.
ARG VCS_URL=https://example.org/ocrd_marginalia
LABEL maintainer="$VCS_URL/issues" \
      org.label-schema.name="ocrd_marginalia" \
      org.label-schema.vcs-url=$VCS_URL \
      org.label-schema.vcs-ref=$VCS_REF \
      org.label-schema.build-date=$BUILD_DATE \
      org.opencontainers.image.title="ocrd_marginalia" \
      org.opencontainers.image.description="Finds marginal notes and reads handwriting" \
      org.opencontainers.image.licenses="Apache-2.0" \
      org.opencontainers.image.source=$VCS_URL \
      org.opencontainers.image.documentation="$VCS_URL/blob/$VCS_REF/README.md" \
      org.opencontainers.image.revision=$VCS_REF \
      org.opencontainers.image.created=$BUILD_DATE \
      org.opencontainers.image.base.name=$DOCKER_BASE_IMAGE

ENV XDG_DATA_HOME=/usr/local/share \
    XDG_CONFIG_HOME=/usr/local/share/ocrd-resources

COPY . /build/ocrd_marginalia
WORKDIR /build/ocrd_marginalia
# The CUDA base has torch 2.5 for CUDA 12.4. We need 2.6, the last built for that; pip would take one that older drivers cannot run.
RUN set --; \
    if pip show -q nvidia-cuda-runtime-cu12 2> /dev/null; then set -- torch==2.6.0 torchvision==0.21.0; fi; \
    pip install --no-cache-dir "$@" . && marginalia register && rm -rf /build/ocrd_marginalia

WORKDIR /data
VOLUME /data
