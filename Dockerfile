# Both must be the same Debian release, so that the binary finds its C library.
ARG BUILD_IMAGE=docker.io/library/rust:1.100-slim-trixie
ARG RUN_IMAGE=docker.io/library/debian:trixie-slim

FROM ${BUILD_IMAGE} AS build
WORKDIR /build

# The dependencies get a layer of their own, which an edit under src/ leaves cached.
COPY Cargo.toml Cargo.lock ./
RUN mkdir src && echo 'fn main() {}' > src/main.rs && cargo build --release --locked && rm -r src

# The licences of embedded fonts and tables must travel with the binary.
RUN mkdir /licenses && cd "${CARGO_HOME:-$HOME/.cargo}"/registry/src/* && cp --parents hayro-*/assets/*LICENSE* /licenses

COPY src src
# Cargo goes by modification times, and the real main.rs may be older than the stub.
RUN touch src/main.rs && cargo build --release --locked

FROM ${RUN_IMAGE}
RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        ca-certificates chromium-headless-shell curl fonts-liberation fonts-noto-cjk fonts-noto-color-emoji \
        libnss3-tools tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home lectern
COPY --from=build /licenses /usr/share/doc/lectern/
COPY LICENSE NOTICE.md /usr/share/doc/lectern/
COPY --from=build /build/target/release/lectern /usr/local/bin/

# A number, so that Kubernetes can verify runAsNonRoot.
USER 10001:10001
ENV LECTERN_LISTEN=0.0.0.0:8080
EXPOSE 8080
HEALTHCHECK --interval=15s --timeout=10s --start-period=30s \
    CMD curl --silent --fail-with-body --noproxy '*' "http://127.0.0.1:${LECTERN_LISTEN##*:}/readyz"
# The init reaps the processes that a dead Chrome leaves behind.
ENTRYPOINT ["tini", "--", "lectern"]
CMD ["serve"]
