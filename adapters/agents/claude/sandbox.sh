# Read before each of Claude Code's commands. Outside its sandbox this changes nothing.
if [ -n "${SANDBOX_RUNTIME:-}" ]; then
  export {{variables}}
  # On Linux, a protected path that does not exist is a mount of /dev/null, which git cannot add.
  if [ -r /proc/self/mountinfo ]; then
    {
      cat "$(git config --path core.excludesFile || echo "${XDG_CONFIG_HOME:-$HOME/.config}/git/ignore")"
      echo
      TOP="$(git rev-parse --show-toplevel || pwd -P)/" awk '$4 == "/null" {
        gsub(/\\040/, " ", $5)
        if (index($5, ENVIRON["TOP"]) == 1) print substr($5, length(ENVIRON["TOP"]))
      }' /proc/self/mountinfo | sed 's/[][*?]/\\&/g'
    } 2>/dev/null >"$TMPDIR/git-excludes"
    export GIT_CONFIG_PARAMETERS="${GIT_CONFIG_PARAMETERS:+$GIT_CONFIG_PARAMETERS }'core.excludesFile=$TMPDIR/git-excludes'"
  fi
fi
