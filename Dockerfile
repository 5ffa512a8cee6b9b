# `docker build .` compiles from source. With `--build-arg FILES=prebuilt` it needs no base
# image, and takes what packaging/image.sh finds or puts in dist/.
ARG FILES=compiled

# The compiler runs on the builder's own platform, so no target needs emulation.
FROM --platform=$BUILDPLATFORM golang:1.26 AS compiled
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
ARG VERSION=dev
RUN CGO_ENABLED=0 GOARCH=$TARGETARCH go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o /files/proxmox-mcp ./cmd/proxmox-mcp \
    && cp /etc/ssl/certs/ca-certificates.crt /files/ \
    && mkdir /files/state

FROM scratch AS prebuilt
ARG TARGETARCH
COPY dist/image/ /files/
COPY dist/bin/linux-$TARGETARCH/proxmox-mcp /files/

FROM $FILES AS files

FROM scratch
COPY --from=files /files/ca-certificates.crt /etc/ssl/certs/
# A volume mounted here takes this owner, so the server can keep OAuth state or an audit log in it.
COPY --from=files --chown=10001:10001 /files/state /state
COPY --from=files /files/proxmox-mcp /
LABEL org.opencontainers.image.title="proxmox-mcp" \
      org.opencontainers.image.description="An MCP server for Proxmox VE" \
      org.opencontainers.image.licenses="MIT"
USER 10001:10001
EXPOSE 8000
ENTRYPOINT ["/proxmox-mcp"]
