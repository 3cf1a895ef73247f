#!/usr/bin/env bash
# Prints the Debian packages that hold the libraries which a program links. apt adds what those need.
set -euo pipefail

program=${1:?usage: deploy/runtime-packages.sh PROGRAM}
objdump -p "$program" | awk '$1 == "NEEDED" { print $2 }' | while read -r library; do
    dpkg-query --search "*/lib/$(gcc -print-multiarch)/$library" | cut -d: -f1
done | sort -u
