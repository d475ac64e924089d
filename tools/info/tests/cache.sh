#!/usr/bin/env bash
source "$(dirname "$0")/common.sh"
fill_cache=$2

expect 0 "*Cache: $CLCOLL_CACHE_DIR*0 entries, 0 B*"
expect 0 'Removed 0 entries*' --clear-cache

"$fill_cache" >/dev/null
touch "$CLCOLL_CACHE_DIR/draft-a1B2c3.clcoll"
count=$(find "$CLCOLL_CACHE_DIR" -type f | wc -l)
((count > 1))

mkdir "$CLCOLL_CACHE_DIR/7.clcoll"
touch "$CLCOLL_CACHE_DIR"/{7.clcoll/8.clcoll,9.txt,notes.clcoll}
expect 0 "* $count entries, *iB of at most 256.0 MiB"
expect 0 "Removed $count entries*" --clear-cache
diff <(find "$CLCOLL_CACHE_DIR" -type f -printf '%P\n' | sort) <(printf '%s\n' 7.clcoll/8.clcoll 9.txt notes.clcoll)

CLCOLL_CACHE_DIR='' expect 0 '*Cache: off*'
CLCOLL_CACHE_DIR='' expect 0 'Cache: off*' --clear-cache
CLCOLL_CACHE_DIR=$CLCOLL_CACHE_DIR/9.txt expect 1 '*cannot read the cache in *9.txt: Not a directory' --clear-cache
