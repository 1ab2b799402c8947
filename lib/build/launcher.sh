#!/bin/sh
# presto-mcp in one file: this script, then a .tar.gz of the program and of Deno.
# It unpacks once into a private cache. Every later start runs only shell built-ins before Deno.
build=@BUILD@

fail() {
  echo "UNPACK_FAILED: $1" >&2
  exit 2
}

is_ours() {
  [ -d "$1" ] && [ ! -L "$1" ] && [ -O "$1" ]
}

# All files are unpacked with one old date, so an edited one is newer than the list.
is_whole() {
  is_ours "$cache" && [ -x "$app/deno" ] && [ -s "$app/SHA256SUMS" ] || return 1
  while read -r _ name; do
    [ -f "$app/$name" ] && [ ! "$app/$name" -nt "$app/SHA256SUMS" ] || return 1
  done <"$app/SHA256SUMS"
}

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum "$@"; else shasum -a 256 "$@"; fi
}

is_sound() (
  cd "$1" && [ "$(sha256 SHA256SUMS | cut -c 1-24)" = "$build" ] && sha256 -c SHA256SUMS >/dev/null
)

choose_cache() {
  case $XDG_CACHE_HOME in
    /*) cache=$XDG_CACHE_HOME/presto-mcp ;;
    *)
      if [ -d "$HOME" ] && [ -w "$HOME" ]; then
        cache=$HOME/.cache/presto-mcp
      else
        cache=${TMPDIR:-/tmp}/presto-mcp-$(PATH=/usr/bin:/bin:$PATH id -u)
      fi
      ;;
  esac
}

unpack() (
  PATH=/usr/bin:/bin:$PATH
  # Another program's libraries and options must not reach tar.
  unset LD_LIBRARY_PATH TAR_OPTIONS GZIP CDPATH
  umask 077
  elsewhere="Set XDG_CACHE_HOME to a folder of your own with 200 MB free."
  mkdir -p "$cache" && is_ours "$cache" && chmod 700 "$cache" &&
    work=$(mktemp -d "$cache/unpacking.XXXXXX") || fail "cannot use $cache as a cache. $elsewhere"
  trap 'rm -rf "$work"' EXIT
  trap 'exit 2' HUP INT TERM
  mkdir "$work/$build" && tail -n +@ARCHIVE_LINE@ "$self" | tar -xzof - -C "$work/$build" &&
    is_sound "$work/$build" ||
    fail "$self is damaged, or the disk of $cache is full. Copy the file again. Or: $elsewhere"
  if [ -e "$app" ] && ! is_whole; then mv "$app" "$work/damaged" 2>/dev/null; fi
  # One rename: of several that start together the first wins, and the others use its copy.
  mv "$work/$build" "$cache/" 2>/dev/null
  is_whole || fail "programs cannot be run from $cache. $elsewhere"
)

case $0 in
  /*) self=$0 ;;
  *) self=$PWD/$0 ;;
esac
choose_cache
app=$cache/$build
is_whole || unpack </dev/null >&2 || exit 2
export @PACKED_FILE_VARIABLE@="$self" DENO_DIR="$cache/deno" DENO_NO_UPDATE_CHECK=1
exec "$app/deno" run @FLAGS@ "$app/main.js" "$@"
