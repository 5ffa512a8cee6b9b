# `docker build .` compiles from source. `--target prebuilt` needs no base image, and takes
# what deploy/image.sh finds or puts in dist/.
#
# /state is an empty folder. A volume mounted there takes its owner, so that the server can
# keep OAuth state or an audit log in it.

FROM scratch AS runtime
LABEL org.opencontainers.image.title="proxmox-mcp" \
      org.opencontainers.image.description="An MCP server for Proxmox VE" \
      org.opencontainers.image.licenses="MIT"
USER 10001:10001
EXPOSE 8000
ENTRYPOINT ["/proxmox-mcp"]

FROM runtime AS prebuilt
ARG TARGETARCH
COPY dist/image/ca-certificates.crt /etc/ssl/certs/
COPY --chown=10001:10001 dist/image/state /state
COPY dist/bin/linux-$TARGETARCH/proxmox-mcp /

# The compiler runs on the builder's own platform, so no target needs emulation.
FROM --platform=$BUILDPLATFORM golang:1.26 AS compiler
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
ARG VERSION=dev
RUN mkdir /state && CGO_ENABLED=0 GOARCH=$TARGETARCH \
    go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o /proxmox-mcp ./cmd/proxmox-mcp

FROM runtime
COPY --from=compiler /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=compiler --chown=10001:10001 /state /state
COPY --from=compiler /proxmox-mcp /
