name: Packages

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  packages:
    runs-on: ubuntu-24.04
    # An old glibc, so that the Linux package loads on Ubuntu 22.04 and in the Flatpak.
    container: debian:12
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: scripts/package
      - run: scripts/check-libraries
      - uses: actions/upload-artifact@v4
        with:
          name: ceetuber
          path: dist/ceetuber-*
          if-no-files-found: error

  powershell:
    runs-on: windows-2022
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v4
      - run: Invoke-ScriptAnalyzer -Path scripts -EnableExit
        shell: pwsh
