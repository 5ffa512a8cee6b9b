name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+", "v[0-9]+.[0-9]+.[0-9]+-*"]

permissions:
  contents: read

jobs:
  test:
    name: Tests and generated files
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - run: make check-generated test

  publish:
    name: Binaries, bundle and image
    needs: test
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: write
      packages: write
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      # The newest patch release, since the binaries carry its standard library. Nothing comes from another run's cache.
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
          check-latest: true
          cache: false
      - name: Derive the names
        env:
          REGISTRY: ${{ vars.IMAGE_REGISTRY }}
        run: |
          : "${REGISTRY:?set the repository variable IMAGE_REGISTRY to the host of the registry}"
          echo "VERSION=${GITHUB_REF_NAME#v}" >> "$GITHUB_ENV"
          echo "IMAGE=$REGISTRY/${GITHUB_REPOSITORY,,}" >> "$GITHUB_ENV"
      - name: Build the archives
        uses: goreleaser/goreleaser-action@v6
        with:
          version: v2.11.2
          args: release --clean
        env:
          GORELEASER_CURRENT_TAG: ${{ github.ref_name }}
      - name: Build the bundle and server.json
        run: |
          deploy/bundle.sh "$VERSION"
          deploy/server-json.sh "$VERSION" "$GITHUB_REPOSITORY" "$IMAGE:$VERSION"
          cd dist && sha256sum -- *.mcpb >> checksums.txt
      - name: Build the image
        run: >-
          deploy/image.sh proxmox-mcp
          --label "io.modelcontextprotocol.server.name=$(jq -r .name dist/server.json)"
          --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
          --label "org.opencontainers.image.version=$VERSION"
          --label "org.opencontainers.image.revision=$GITHUB_SHA"
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
          REGISTRY_USER: ${{ vars.IMAGE_REGISTRY_USER || github.actor }}
          REGISTRY_TOKEN: ${{ secrets.IMAGE_REGISTRY_TOKEN || github.token }}
        run: |
          prerelease=false
          [[ "$VERSION" != *-* ]] || prerelease=true
          buildah login --username "$REGISTRY_USER" --password-stdin "${IMAGE%%/*}" <<< "$REGISTRY_TOKEN"
          buildah manifest push --all proxmox-mcp "docker://$IMAGE:$VERSION"
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes --prerelease="$prerelease" \
            dist/*.tar.gz dist/*.zip dist/*.mcpb dist/server.json dist/checksums.txt
          "$prerelease" || buildah manifest push --all proxmox-mcp "docker://$IMAGE:latest"
