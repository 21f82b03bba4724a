// What runs at the far end of a wrapper, where there may be nothing but a POSIX shell. One stream
// carries this script, then the program's input and the heartbeat; so no secret is in an argument
// list, and a wrapper that starts a new container each time works too.
import { basename } from "node:path";
import type { Launch } from "../../../core/ports/place.ts";
import { IN_HOME, SYSTEM } from "../programs.ts";
import { shellLine } from "../shell.ts";
import { LAUNCH_VARIABLE, WATCH } from "../watchdog.ts";

/** The whole of the far side's command line. Any login shell can pass it on. */
export const BOOTSTRAP = ["sh", "-c", 'IFS= read -r s && eval "$(printf %b "$s")"'];

/**
 * Reads the lines `data N` (N bytes follow), `close`, `beat SECONDS`, `reply CALLER TEXT` and `end`.
 * Only `dd` is sure not to read beyond the N bytes, and it may read fewer.
 */
const SORT_INPUT = `
sort_input() {
  exec 5> "$pipes/input"
  while read -r order size text && [ "$order" != end ]; do
    case $order in
      beat) echo "beat $size" >&4 ;;
      close) exec 5>&- ;;
      reply) printf '%s\\n' "$text" > "$pipes/$size/reply" && echo 1<> "$pipes/$size/ready" ;;
      data) while [ "$size" -gt 0 ]; do
        dd bs="$size" count=1 > "$pipes/chunk"
        [ -s "$pipes/chunk" ] || break 2
        size=$((size - $(wc -c < "$pipes/chunk")))
        cat "$pipes/chunk" >&5
      done ;;
    esac
  done
  echo end >&4
}`;

/** The far side's `spotter`. A call is its words and then its input, with a zero byte after each word. */
const SPOTTER = String.raw`#!/bin/sh
bin=$(dirname "$0")
own=$(mktemp -d "$bin/../XXXXXXXX") && mkfifo "$own/ready" && exec 3<> "$own/ready" || exit
caller=$(basename "$own")
call() {
  { od -An -v -tx1; echo .; } | while read -r hex; do echo "$caller $hex"; done > "$bin/../calls"
  read -r ready <&3 && IFS=: read -r code text < "$own/reply" || exit
  if [ "$code" = 0 ]; then printf %b "$text"; else printf %b "$text" >&2; fi
  return "$code"
}
trap 'rm -rf "$own"' EXIT
if [ "$1" = mcp ]; then
  while IFS= read -r line; do printf 'mcp\000%s' "$line" | call; done
else
  { printf '%s\000' "$@"; for word; do [ "$word" != - ] || tr -d '\000'; done; } | call
fi`;

/** Installs it, and passes its calls on until descriptor 6 is closed. */
const offerSpotter = (id: string): string => String.raw`
mkdir "$pipes/bin" && mkfifo "$pipes/calls" || finish 126
printf '%s\n' ${shellLine([SPOTTER])} > "$pipes/bin/spotter" && chmod +x "$pipes/bin/spotter"
while read -r line; do printf '\002%s%s\n' ${id} "$line" >&2; done < "$pipes/calls" > /dev/null &
exec 6> "$pipes/calls"`;

/** Text as one line, which `printf %b` restores. */
export const escaped = (text: string): string =>
  text.replaceAll("\\", "\\\\").replaceAll("\n", "\\n");

/** The program's output lies between two marks on each stream. The exit code follows the second. */
export const markOf = (id: string): string => `\u0001${id}`;

/** A shell word for a path, which may begin with `~`. */
function pathThere(path: string): string {
  const [, tilde, rest = ""] = /^(~(?=\/|$))?(.*)$/s.exec(path) ?? [];
  return `${tilde ? '"$HOME"' : ""}${shellLine([rest])}`;
}

/** The first line of the stream. */
export function openingLine(
  id: string,
  launch: Launch,
  directory: string,
  hasSpotter: boolean,
): string {
  const variables = Object.entries({ ...launch.env, [LAUNCH_VARIABLE]: id }).map(([name, value]) =>
    value === undefined ? shellLine(["unset", name]) : shellLine(["export", `${name}=${value}`]),
  );
  const folders = [...IN_HOME.map((folder) => `$HOME/${folder}`), ...SYSTEM];
  const missing = `The far side has no directory ${directory}. Create it there, or correct the profile's place.`;
  const script = String.raw`
mark() { printf '\001%s%s' ${id} "$1"; printf '\001%s%s' ${id} "$1" >&2; }
finish() { rm -rf "$pipes"; mark "$1."; exit "$1"; }
${SORT_INPUT}
trap : HUP PIPE
pipes=
mark
cd -- ${pathThere(directory)} 2> /dev/null || { printf '%s\n' ${shellLine([missing])} >&2; finish 126; }
pipes=$(mktemp -d) && mkfifo "$pipes/input" "$pipes/orders" || finish 126
sh -c ${shellLine([WATCH, "watchdog", id, launch.callMark ?? "", ""])} < "$pipes/orders" > /dev/null 2>&1 &
watchdog=$!
${hasSpotter ? offerSpotter(id) : ""}
exec 3<&0 4> "$pipes/orders"
sort_input <&3 > /dev/null 2>&1 &
sorter=$!
(
  PATH="$PATH:${folders.join(":")}"
  ${variables.join("\n")}
  ${hasSpotter ? 'PATH="$pipes/bin:$PATH"' : ""}
  program=${pathThere(launch.program)}
  case $program in /*) [ -x "$program" ] || program=${shellLine([basename(launch.program)])} ;; esac
  exec sh -c 'echo $$ >&4; exec 3<&- 4>&- 6>&- < "$1"; shift; exec "$@"' sh "$pipes/input" \
    $(command -v setsid) "$program" ${shellLine(launch.args)}
)
code=$?
kill "$sorter" 2> /dev/null
(if [ $code -gt 128 ]; then echo killed; else echo end; fi >&4) 2> /dev/null
wait "$watchdog"
for it in "$pipes"/*/ready; do [ ! -p "$it" ] || echo 1<> "$it"; done
finish $code`;
  return `${escaped(script)}\n`;
}
