# ---- Messages, progress and waiting

tab=$(printf '\t')
say() { printf '%s %s\n' "$(date +%T)" "$*"; }
warn() { printf 'warning: %s\n' "$*" >&2; }
fail() {
	printf 'stopped: %s\n' "$*" >&2
	exit 1
}
# table is awk for rows with tabs. Text goes by the environment, as -v would read backslashes in it.
# An empty answer often means that all is well, so a failure stops the script even within a condition.
table() { WORK=$work REASON=${reason:-} CEPH_NAMES=$CEPH_NAMES awk -F "$tab" -v OFS="$tab" "$@" || fail "awk failed; is the disk of $work full?"; }
joined() { awk 'NR <= 6 { printf "%s%s", (NR > 1 ? ", " : ""), $0 } END { if (NR > 6) printf " and %d more", NR - 6 }' "$@"; }

# A step is noted before it starts and after it ends, so a second run knows what may be half done.
note() { printf '%s\n' "$*" >>"$PROGRESS"; }
noted() { grep -qxF -e "$*" "$PROGRESS"; }

# begin takes the lock, which is descriptor 9, and writes the plan to the folder $work.
begin() {
	local tool number
	for tool in openstack awk flock timeout; do
		command -v "$tool" >/dev/null || fail "the command $tool is not installed"
	done
	for number in "$PARALLEL" "$MOVE_TIMEOUT" "$CEPH_TIMEOUT" "$HOST_TIMEOUT" "$LOCK_TIMEOUT" "${CALL_TIMEOUT:-1}"; do
		case $number in *[!0-9]* | 0?*) fail "PARALLEL and the timeouts take whole numbers, not $number" ;; esac
	done
	case $MOVE_POLL in *[!0-9.]*) fail "MOVE_POLL takes seconds, not $MOVE_POLL" ;; esac
	case $ALLOW_DRIFT,$FENCED in yes,yes | yes,no | no,yes | no,no) ;; *) fail "ALLOW_DRIFT and FENCED take yes or no" ;; esac
	[ "$PARALLEL" -gt 0 ] || fail "PARALLEL must be at least 1"
	true 2>/dev/null >>"$PROGRESS" || fail "cannot write $PROGRESS; set PROGRESS to a file that can be written"
	exec 9>>"$PROGRESS"
	if ! flock -n 9; then
		say "waiting up to $LOCK_TIMEOUT s for another run to end"
		flock -w "$LOCK_TIMEOUT" 9 || fail "another run, or a command that it started, still holds $PROGRESS"
	fi
	case $PROGRESS in /* | ./*) ;; *) PROGRESS=./$PROGRESS ;; esac # or awk may take it for an assignment
	work=$PROGRESS.work reply=$PROGRESS.work/reply
	rm -rf "$work"
	mkdir "$work" || fail "set PROGRESS to a file in a folder that can be written"
	trap finish EXIT
	trap 'exit 129' HUP
	trap 'exit 130' INT
	trap 'exit 143' TERM
	# Each line gets its batch in front.
	plan | awk -F "$tab" -v OFS="$tab" '/^(#|$)/ { next } NF < 2 { exit 1 } $1 == "batch" { batch = $2 } { print batch + 0, $0 }' >"$work/plan" ||
		fail "the plan has lost its tabs; write the script again"
}

finish() {
	local status=$?
	true >"$work/quit"
	wait
	[ "$status" = 0 ] || [ "$command" != roll ] || report_held
	rm -rf "$work"
	exit "$status"
}

# outside SECONDS COMMAND... The lock outlives a killed script for as long as that command does, but no daemon inherits it.
outside() (
	timeout --foreground --kill-after 10 "$@" 9>&- </dev/null
	exit $?
)

# What runs in the background ends with the script, even after SIGKILL.
still_wanted() { if [ -e "$work/quit" ] || ! kill -0 $$ 2>/dev/null; then exit 1; fi; }
pause() {
	sleep "$MOVE_POLL" 9>&- || exit 1
	still_wanted
}

# await LIMIT CONDITION...: LIMIT names a variable. Until the condition holds, it sets $awaited to what is missing.
await() {
	local variable="$1" limit start now next
	shift
	eval "limit=\$$variable"
	start=$(date +%s)
	next=$start
	[ "$variable" != MOVE_TIMEOUT ] || next=$((start + 60))
	until "$@"; do
		now=$(date +%s)
		[ $((now - start)) -lt "$limit" ] || fail "waited $limit s ($variable) for $awaited"
		if [ "$now" -ge "$next" ]; then
			say "waiting for $awaited"
			next=$((now + 60))
		fi
		pause
	done
}

# each FUNCTION FILE gives each line to the function as its input, PARALLEL at a time.
# After a failure it starts no more, lets the others end, and leaves the file $work/failed.
each() {
	local lane=0 lines
	lines=$(wc -l <"$2")
	rm -rf "$work/taken"
	mkdir "$work/taken"
	while [ "$lane" -lt "$PARALLEL" ] && [ "$lane" -lt $((lines)) ]; do
		lane=$((lane + 1))
		take_lines "$1" "$2" "$work/reply.$lane" &
	done
	wait
	[ "$(find "$work/taken" -name ok | wc -l)" -eq $((lines)) ] || true >"$work/failed"
}

take_lines() {
	local line number=0 reply="$3"
	set +e
	while IFS= read -r line; do
		number=$((number + 1))
		still_wanted
		[ ! -e "$work/halt" ] || break
		if [ -e "$work/taken/$number" ] || ! mkdir "$work/taken/$number" 2>/dev/null; then continue; fi
		printf '%s\n' "$line" | (
			set -e
			"$1"
		)
		# The guests of a lost host are down already, so one failure holds no other back.
		case "$? $1 $command" in
		0*) true >"$work/taken/$number/ok" ;;
		*' move failover') ;;
		*) true >"$work/halt" ;;
		esac
	done <"$2"
}

stop_if_failed() { [ ! -e "$work/failed" ] || fail "$@"; }
