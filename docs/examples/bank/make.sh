#!/bin/sh
# Makes the tutorial's repository in a new folder: a release that works, tagged v1, and three changes.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
if [ -e "${1:?usage: make.sh NEW_FOLDER}" ]; then
    echo "make.sh: $1 is there already; remove it, or name another folder" >&2
    exit 1
fi
mkdir "$1"
cd "$1"

# With no settings but these, the commits have the ids that the tutorial prints.
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
export GIT_AUTHOR_NAME=Tutorial GIT_AUTHOR_EMAIL='' GIT_AUTHOR_DATE='2026-11-02 10:00 +0000'
export GIT_COMMITTER_NAME=Tutorial GIT_COMMITTER_EMAIL='' GIT_COMMITTER_DATE="$GIT_AUTHOR_DATE"
git -c init.defaultBranch=main init --quiet
cat "$here/bank.py" >bank.py
cat "$here/clients.py" >clients.py
git add .
git commit --quiet --message 'Serve transfers'
git tag v1
git am --quiet --committer-date-is-author-date "$here/changes.mbox"
