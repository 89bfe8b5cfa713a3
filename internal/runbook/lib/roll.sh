# ---- The roll

run() {
	local checked='' number=0
	begin
	batches=$(table 'END { print $1 + 0 }' "$work/plan")
	# A script written after a roll has ended or was released is a new roll, even with the same plan.
	if [ "$0" -nt "$PROGRESS" ] && tail -n 1 "$PROGRESS" | grep -qxF -e ended -e "$plan_id $batches"; then true >"$PROGRESS"; fi
	# Hosts that are disabled with this reason belong to whoever has this file of progress.
	reason=$(sed -n '/^novacalc roll /{p;q;}' "$PROGRESS")
	: "${reason:=novacalc roll $(date -u +%Y%m%dT%H%M%SZ)-$$}"
	[ "$mode" != release ] || release
	while [ "$number" -lt "$batches" ]; do
		number=$((number + 1))
		if noted "$plan_id $number"; then
			printf 'batch %s is done already, says %s\n' "$number" "$PROGRESS"
			continue
		fi
		select_batch "$number"
		[ -n "$checked" ] || check_tools
		# A batch that was cut off is finished first, so that a change elsewhere does not keep its hosts out.
		if [ "$mode" != check ] && noted "$plan_id emptying $batch"; then
			checked=tools
		elif [ "$checked" != all ]; then
			check_hosts open
			check_guests "$batches"
			[ "$mode" != check ] || end_check
			checked=all
		fi
		say "batch $batch of $batches: $hosts"
		noted "$plan_id patched $batch" || patch_batch
		bring_back
		note "$plan_id $batch"
	done
	rm -f "$PROGRESS.left"
	say "every batch is done"
	[ "$mode" = check ] || end_roll "run this with the argument release"
}

# A roll that was planned again may hold a host that is in none of its batches.
end_roll() {
	read_services
	table '$2 == "disabled" && $5 == ENVIRON["REASON"] { print $1 }' "$work/services" >"$work/todo"
	[ ! -s "$work/todo" ] || fail "this roll still holds $(joined "$work/todo"). Once that is up and fit for guests, $1"
	unset_noout
	note ended
}

check_tools() {
	if uses_ceph; then
		daemons_known || fail "$awaited. Set CEPH to a command that reaches it, such as 'cephadm shell -- ceph', or to none if you look after Ceph yourself"
	fi
	case ${PATCH%% *} in
	'' | *[!A-Za-z0-9_./-]*) ;;
	*) command -v "$PATCH" >/dev/null || command -v "${PATCH%% *}" >/dev/null || fail "PATCH runs ${PATCH%% *}, which is no command" ;;
	esac
}

end_check() {
	if uses_ceph && ! ceph_can_spare; then fail "the cloud matches the plan, but batch $batch would wait for $awaited"; fi
	say "the cloud matches the plan, and batch $batch can start"
	exit 0
}

patch_batch() {
	local tries
	! uses_ceph || await CEPH_TIMEOUT ceph_can_spare
	check_guests "$batch"
	check_hosts open
	noted "$reason" || note "$reason"
	noted "$plan_id begun" || note "$plan_id begun"
	note "$plan_id emptying $batch"
	disable_batch
	# A copy of this script with another file of progress may have started in the same moment.
	[ ! -s "$work/moves" ] || check_hosts closed
	make_moves
	# Ceph is asked last. If that takes a wait, what Nova said is stale.
	while :; do
		check_empty
		check_hosts closed
		tries=0
		! uses_ceph || await CEPH_TIMEOUT spare_and_flag
		[ "$tries" -gt 1 ] || break
	done
	note "$plan_id patching $batch"
	patch_hosts
}

# A flag that is set already is someone else's, and stays.
spare_and_flag() {
	local name
	tries=$((tries + 1))
	ceph_can_spare || return 1
	[ -z "$(daemons mon)" ] || ceph_read status status || return 1
	for name in $(daemons mon); do
		! grep -qxF "/quorum_names/$tab$name" "$work/status" || note "$plan_id quorum $batch $name"
	done
	daemons group >"$work/groups"
	[ -s "$work/groups" ] || return 0
	ceph_read dump osd dump || return 1
	table 'FILENAME ~ /groups$/ { if (!($0 in flagged)) print; next }
		$1 == "/osds//osd" { id = $2 }
		$2 == "noout" { split($1, path, "/"); flagged[path[2] == "osds" ? "osd." id : path[2] == "crush_node_flags" ? path[3] : ""] }
		' "$work/dump" "$work/groups" >"$work/todo"
	[ -s "$work/todo" ] || return 0
	table '{ print "noout " $0 }' "$work/todo" >>"$PROGRESS"
	say "setting noout for $(joined "$work/todo")"
	# shellcheck disable=SC2046 # Ceph's names are single words
	ceph_call osd set-group noout $(cat "$work/todo")
}

our_flags() { awk '$1 == "noout" { set[$2] } $1 == "cleared" { delete set[$2] } END { for (name in set) print name }' "$PROGRESS" | sort; }

unset_noout() {
	our_flags >"$work/todo"
	[ -s "$work/todo" ] || return 0
	[ "${CEPH:-}" != none ] || fail "noout is still set for $(joined "$work/todo"), and CEPH=none cannot unset it"
	say "unsetting noout for $(joined "$work/todo")"
	# shellcheck disable=SC2046 # Ceph's names are single words
	await CEPH_TIMEOUT ceph_call osd unset-group noout $(cat "$work/todo")
	sed 's/^/cleared /' "$work/todo" >>"$PROGRESS"
}

patch_hosts() {
	local host
	while IFS= read -r host; do set -- "$@" "$host"; done <"$work/hosts"
	if [ -z "$PATCH" ]; then
		# An Enter that was pressed during the moves must not count as a patch.
		[ ! -t 0 ] || timeout --foreground 1 cat >/dev/null || true
		printf 'Patch %s. Press Enter once they are back. ' "$*"
		read -r _ || fail "nobody said that $* came back"
		note "$plan_id patched $batch"
		return
	fi
	say "patching $hosts"
	# A program's path may have spaces in it. Anything else is a command line.
	if command -v "$PATCH" >/dev/null; then set -- command "$PATCH" "$@"; else set -- sh -c "$PATCH \"\$@\"" PATCH "$@"; fi
	# The subshell holds the lock and notes the end, even if the script is killed meanwhile.
	("$@" 9>&- && note "$plan_id patched $batch") || fail "PATCH ended with status $? for $hosts; the next run calls it for them again"
}

bring_back() {
	await HOST_TIMEOUT services_up
	! uses_ceph || await HOST_TIMEOUT daemons_up
	unset_noout
	if uses_ceph && [ -n "$(daemons osd)" ]; then
		pause # for the statistics to follow
		await CEPH_TIMEOUT pgs_clean
	fi
	await HOST_TIMEOUT services_up # still, after the wait for Ceph
	enable_ours "$work/hosts"
}

services_up() {
	read_services
	table 'FILENAME ~ /hosts$/ { ours[$0]; next } FILENAME ~ /plan$/ { if ($2 == "host" && $4 == "storage") delete ours[$3]; next }
		$1 in ours && $3 != "up" { print $1 }' "$work/hosts" "$work/plan" "$work/services" >"$work/down"
	awaited="nova-compute to be up on $(joined "$work/down")"
	[ ! -s "$work/down" ]
}

daemons_up() {
	local name
	find_daemons || return 1
	[ -z "$(daemons osd)" ] || osds_up || return 1
	[ -z "$(daemons mon)" ] || ceph_read status status || return 1
	for name in $(daemons mon); do
		awaited="the monitor $name to rejoin the quorum"
		! noted "$plan_id quorum $batch $name" || grep -qxF "/quorum_names/$tab$name" "$work/status" || return 1
	done
}

# enable_ours [FILE] enables the hosts, of those in the file, that are up and still have this roll's reason.
enable_ours() {
	table -v all=$(($# == 0)) 'FILENAME !~ /services$/ { wanted[$0]; next }
		(all || $1 in wanted) && $2 == "disabled" && $3 == "up" && $5 == ENVIRON["REASON"] { print $1 }' "$@" "$work/services" >"$work/todo"
	each enable_host "$work/todo"
	stop_if_failed "cannot enable the hosts"
}

enable_host() {
	local host
	IFS= read -r host
	say "enabling $host"
	ask compute service set --enable -- "$host" nova-compute
}

release() {
	unset_noout
	read_services
	enable_ours
	end_roll "release it again"
	say "this roll holds no host and no flag"
	exit 0
}

report_held() {
	local flags
	if noted "$plan_id 1" && ! noted "$plan_id ${batches:-1}"; then
		table -v plan="$plan_id" 'part == 1 { done[$0]; next } $2 == "empty" && !((plan " " $1) in done) { print $3 }' part=1 "$PROGRESS" part=2 "$work/plan" >"$PROGRESS.left"
		echo "$PROGRESS.left lists the hosts that are left, should you plan again: $(joined "$PROGRESS.left")." >&2
	fi
	noted "$plan_id emptying ${batch:-}" && ! noted "$plan_id $batch" || return 0
	flags=$(our_flags | joined)
	printf '%s\n' "Batch $batch is unfinished, so $hosts may still be disabled${flags:+, and noout is set for $flags}." \
		"Run this again to go on. To give up instead, run it with the argument release." >&2
}
