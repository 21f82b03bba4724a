// The one piece that must work when the gateway is dead, and on hosts without Node: so it is POSIX
// shell. It signals a process only while that process has the start time that was seen with its id.
//
// What it ends: the program, its descendants, and the process groups of all those. An agent gives
// each tool call a group, so a service that a finished call left behind is in none of them.

/** Every process of one launch inherits this variable, with a value of that launch's own. */
export const LAUNCH_VARIABLE = "SPOTTER_LAUNCH";

/**
 * macOS hides the environment of its own programs, a call's shell among them. So the variable is
 * also put into each call's command line, from a file that is named as the record with this ending.
 */
export const PREAMBLE = ".sh";

/** Takes the launch's id, its call mark and the path of its record, if any. */
const FUNCTIONS = String.raw`
id=$1 mark=$2 record=$3 pid= start= groups=
PATH=/usr/bin:/bin:$PATH LC_ALL=C TZ=UTC; export PATH LC_ALL TZ

# Prints "pid parent group start" for each living process, or for the given one.
table() {
  if [ -r /proc/self/stat ]; then
    read -r boot < /proc/sys/kernel/random/boot_id
    if [ "$1" ]; then cat "/proc/$1/stat"; else cat /proc/[0-9]*/stat; fi |
      awk -v boot="$boot" '{ p = $1; sub(/.*\) /, "") } $1 != "Z" { print p, $2, $3, boot "+" $20 }'
  else
    ps -axo pid=,ppid=,pgid=,state=,lstart= |
      awk -v p="$1" '$4 !~ /Z/ && (p == "" || p == $1) { print $1, $2, $3, $6 $7 "+" $8 "+" $9 }'
  fi
}

# Prints the processes of this launch whose command line holds the given text.
marked() {
  if [ -r /proc/self/stat ]; then
    for it in $(grep -lsF "${LAUNCH_VARIABLE}=$id" /proc/[0-9]*/environ | cut -d/ -f3); do
      grep -qsF -e "$1" "/proc/$it/cmdline" && echo "$it"
    done
  else
    ps -axEww -o pid=,command= | grep -F "${LAUNCH_VARIABLE}=$id" | grep -F -e "$1" |
      awk '$2 != "grep" { print $1 }'
  fi
}

# Prints "pid@start" for the known processes that still live, and for all that belongs to them.
family() {
  table | awk -v known=" $(echo $1) " -v leaders=" $(echo $2) " -v groups=" $(echo $groups) " '
    { parent[$1] = $2; team[$1] = $3; name[$1] = $1 "@" $4 }
    index(known, " " name[$1] " ") || ($1 == $3 && index(leaders, " " $1 " ")) { ours[$1] = 1 }
    index(groups, " " $3 " ") { ours[$1] = 1 }
    END {
      do {
        more = 0
        for (p in name) if (!(p in ours) && (parent[p] in ours || team[p] in ours)) more = ours[p] = 1
      } while (more)
      for (p in ours) print name[p]
    }'
}

signal() { kill -s "$1" $(echo "$left" | cut -d@ -f1); }

calls() { if [ -z "$pid" ]; then marked ""; elif [ "$mark" ]; then marked "$mark"; fi; }

# One may start a child between a look and its own end, so its group and the calls are looked at again.
sweep() {
  left=$(family "$pid@$start" "$(calls)") round=0
  [ "$left" ] && signal TERM
  while [ "$left" ] && [ $round -lt 200 ]; do
    sleep 0.05
    groups=$(printf '%s\n' $groups $left | cut -d@ -f1 | sort -u)
    left=$(family "$left") round=$((round + 1))
    [ "$left" ] || left=$(family "" "$(calls)")
    [ "$left" ] && [ $round -ge 50 ] && signal KILL
  done
  [ -z "$record" ] || rm -f "$record" "$record${PREAMBLE}"
}
`;

/**
 * Reads the program's id, then an `Order`. The end of its input means that the gateway is gone, and
 * so does silence after a `beat`, for as many seconds as that names.
 */
export const WATCH = String.raw`${FUNCTIONS}
trap '' HUP INT TERM PIPE
trap 'sweep; exit' USR1
if read -r pid; then
  start=$(table "$pid" | cut -d' ' -f4)
  [ -z "$record" ] || printf '%s %s %s\n' "$pid" "$start" "$mark" > "$record"
  while read -r order seconds && [ "$order" = beat ]; do
    [ "$timer" ] && kill -s USR2 "$timer"
    (sleep "$seconds" & trap 'kill -s KILL $!; exit' USR2; wait; kill -s USR1 $$) <&- >&- 2>&- &
    timer=$!
  done
  [ "$timer" ] && kill -s USR2 "$timer"
  [ "$order" = end ] || groups=$pid
fi
sweep
`;

/** Does the work of a watchdog that was killed too, from its record. */
export const REAP = `${FUNCTIONS}
if read -r pid start mark < "$record"; then sweep; else rm -f "$record" "$record${PREAMBLE}"; fi
`;

/** Without `end`, the program's own group is unfinished work: it or the gateway died of a signal. */
export type Order = "end" | "killed";
