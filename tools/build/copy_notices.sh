#!/usr/bin/env bash
# Usage: copy_notices.sh FOLDER LIBRARY_FILE...
# Copies each library's copyright notice, and the licences that those refer to, into FOLDER.
set -euo pipefail
shopt -s nullglob

folder=$1
shift
mkdir -p "$folder"

# dpkg-query is slow to start, so it is asked once. It fails for files of no package.
owners=$(dpkg-query --search "$@" 2>/dev/null || true)

for library; do
  name=${library##*/}
  name=${name%%.*}
  package=$(grep -F ": $library" <<<"$owners" | cut -d: -f1 || true)
  conda_notices=("${library%/lib/*}/share/licenses/$name"/*)
  if [[ -f /usr/share/doc/$package/copyright ]]; then
    cp "/usr/share/doc/$package/copyright" "$folder/$name"
  elif ((${#conda_notices[@]})); then
    cp -R "${conda_notices[0]%/*}" "$folder/$name"
  else
    echo "No notice was installed with ${library##*/}. Get it from that library's source." \
      >"$folder/$name"
  fi
done

{ grep -rhoE '/usr/share/common-licenses/[A-Za-z0-9.-]*[A-Za-z0-9]' "$folder" || true; } | sort -u |
  while read -r license; do
    [[ ! -f $license ]] || install -D -m 644 "$license" "$folder/common-licenses/${license##*/}"
  done
