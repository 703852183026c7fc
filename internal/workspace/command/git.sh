#!/bin/sh
# Runs git for a confined command. If the repository has a view, with its own objects or index, git is pointed at that.
# Variables set for the whole command would also reach the repositories that a test suite makes.
root=${0%/*/git}
IFS= read -r git <"$root/program"

# Prints the git folder that the arguments lead to.
git_folder() {
	while [ $# -gt 0 ]; do
		case $1 in
		-C) cd -- "${2:-.}" && shift || return ;;
		--git-dir) export GIT_DIR="$2" && shift ;;
		--git-dir=*) export GIT_DIR="${1#*=}" ;;
		-c | --work-tree | --namespace) shift ;;
		init | clone) return ;;
		-*) ;;
		*) break ;;
		esac
		shift
	done
	"$git" rev-parse --absolute-git-dir
}

# What is inherited may be the view of another repository.
case $GIT_ALTERNATE_OBJECT_DIRECTORIES in *"$root/views"*) unset GIT_ALTERNATE_OBJECT_DIRECTORIES ;; esac
case $GIT_OBJECT_DIRECTORY in "$root/views"*) unset GIT_OBJECT_DIRECTORY ;; esac
case $GIT_INDEX_FILE in "$root/views"*) unset GIT_INDEX_FILE ;; esac

view=$root/views$(git_folder "$@" 2>/dev/null)
if [ -d "$view/objects" ]; then export GIT_OBJECT_DIRECTORY="$view/objects"; fi
if [ -f "$view/index" ]; then export GIT_INDEX_FILE="${GIT_INDEX_FILE:-$view/index}"; fi
# git starts itself again from this folder, for a submodule or an alias.
export GIT_EXEC_PATH="$root/core"
exec "$git" "$@"
