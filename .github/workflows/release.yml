# Builds the command and every host's package. For a tag, it also drafts a release that holds them.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  CARGO_TARGET_DIR: ${{ github.workspace }}/target

jobs:
  native:
    strategy:
      fail-fast: false
      matrix:
        include:
          # An older system, whose programs run on more of the newer ones.
          - { platform: linux-x86_64, runner: ubuntu-22.04 }
          - { platform: linux-arm64, runner: ubuntu-22.04-arm }
          - { platform: windows-x86_64, runner: windows-2022 }
          - { platform: macos-arm64, runner: macos-14 }
    runs-on: ${{ matrix.runner }}
    env:
      PLATFORM: ${{ matrix.platform }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Check the pinned checksums
        run: .ci/release-checksums
      - name: Build the command
        run: |
          cargo install --locked --path . --root built/npcsim --no-track
          cp LICENSE-* README.md built/npcsim
      - name: Build the libraries
        run: |
          hosts/c/package built/npcsim-c
          hosts/love/package built/npcsim-love
          hosts/godot/package built/npcsim-godot
      # An artifact loses its files' permissions, and an archive keeps them.
      - name: Pack
        run: |
          mkdir packed
          for name in npcsim npcsim-c npcsim-love npcsim-godot; do
            tar -czf "packed/$name-$PLATFORM.tar.gz" -C built "$name"
          done
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: packed

  # Only MinGW's tools can make a static library for Windows that hides its Lua.
  mingw:
    runs-on: ubuntu-24.04
    env:
      TARGET: x86_64-pc-windows-gnu
      NM: x86_64-w64-mingw32-nm
      OBJCOPY: x86_64-w64-mingw32-objcopy
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Build the C library
        run: |
          sudo apt-get update && sudo apt-get install -y gcc-mingw-w64-x86-64-win32
          rustup target add "$TARGET"
          hosts/c/package built/npcsim-c
          mkdir packed && tar -czf packed/npcsim-c-windows-x86_64-mingw.tar.gz -C built npcsim-c
      - uses: actions/upload-artifact@v4
        with:
          name: mingw
          path: packed

  javascript:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: mamba-org/setup-micromamba@v2
      - name: Build and check the package
        run: mkdir packed && KEEP_PACKAGE_IN="$PWD/packed" .ci/js
      - uses: actions/upload-artifact@v4
        with:
          name: javascript
          path: packed

  release:
    if: github.ref_type == 'tag'
    needs: [native, mingw, javascript]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: packed
          merge-multiple: true
      - name: Join each engine's platforms into one package
        working-directory: packed
        run: |
          for name in npcsim-love npcsim-godot; do
            for archive in "$name"-*.tar.gz; do tar -xzf "$archive" && rm "$archive"; done
            (cd "$name" && zip -qr "../$name.zip" .)
            rm -r "$name"
          done
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes "See CHANGELOG.md." packed/*
