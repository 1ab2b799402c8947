name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: denoland/setup-deno@v2
        with:
          deno-version: v2.9.x
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: test "$(deno task --quiet start --version)" = "presto-mcp ${GITHUB_REF_NAME#v}"
      - name: Install bubblewrap, which gives the tests a machine with no network
        run: |
          sudo apt-get update
          sudo apt-get install -y bubblewrap busybox-static
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: deno task check
      - run: deno task test
      - run: deno task compile
      - run: deno task npm
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist/

  smoke-test:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, file: presto-mcp-linux-x86_64 }
          - { runner: ubuntu-24.04-arm, file: presto-mcp-linux-aarch64 }
          - { runner: macos-15-intel, file: presto-mcp-darwin-x86_64 }
          - { runner: macos-15, file: presto-mcp-darwin-aarch64 }
          - { runner: windows-2025, file: presto-mcp-windows-x86_64.exe }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
      - name: Run the demo with no checkout and no Deno
        shell: bash
        env:
          FILE: ${{ matrix.file }}
        run: |
          if command -v sha256sum; then sha256sum -c "$FILE.sha256"; else shasum -c "$FILE.sha256"; fi
          chmod +x "$FILE"
          "./$FILE" --directory home init
          "./$FILE" --directory home call list_data_files
          "./$FILE" --directory home demo --engine builtin

  publish:
    needs: smoke-test
    if: github.ref_type == 'tag'
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
