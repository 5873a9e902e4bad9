# Builds the native engine and runs the tests on each system, then packs every package with all the addons.
# Only a version's tag publishes them.
name: Release

on:
  push:
    tags: ['v*']
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: linux-x64, runner: ubuntu-24.04, cc: gcc, cflags: -U_FORTIFY_SOURCE }
          - { target: linux-arm64, runner: ubuntu-24.04-arm, cc: gcc, cflags: -U_FORTIFY_SOURCE }
          - { target: darwin-arm64, runner: macos-15, cc: clang, cflags: -mmacosx-version-min=11 }
          - { target: darwin-x64, runner: macos-15-intel, cc: clang, cflags: -mmacosx-version-min=11 }
          # Without a target, zig would compile for the runner's own processor.
          - {
              target: win32-x64,
              runner: windows-2025,
              cc: python -m ziglang cc,
              cflags: -target x86_64-windows-gnu -mevex512 -s,
            }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    env:
      CC: ${{ matrix.cc }}
      CFLAGS: ${{ matrix.cflags }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 20
      - if: runner.os == 'Windows'
        run: python -m pip install ziglang==0.15.1
      - run: npm ci
      - run: npm run build
      - name: The engines' tests, which fail if the addon does not load
        run: npx vitest run packages/engine/test/engines.test.ts
      - name: Every test that needs no more than this runner has
        run: env -u CI npx vitest run
      - uses: actions/upload-artifact@v7
        with:
          name: addon-${{ matrix.target }}
          path: packages/engine-native/prebuilds
          if-no-files-found: error

  pack:
    needs: test
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 20
      - run: npm ci
      - run: npm run test:git-url
      - run: npm run test:release
      # After the last build, so that the addons that were tested are the ones that are packed.
      - uses: actions/download-artifact@v8
        with:
          pattern: addon-*
          merge-multiple: true
          path: packages/engine-native/prebuilds
      - run: npx vitest run test/packages/tarballs.test.ts
      - run: node scripts/tarballs.js
      - run: node scripts/api.js
      - uses: actions/upload-artifact@v7
        with:
          name: release
          path: dist
          if-no-files-found: error

  publish:
    if: github.event_name == 'push'
    needs: pack
    runs-on: ubuntu-24.04
    environment: npm
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - uses: actions/download-artifact@v8
        with:
          name: release
          path: dist
      - name: Publish to npm's default registry
        run: |
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          node scripts/publish.js "$GITHUB_REF_NAME" "$registry"
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
