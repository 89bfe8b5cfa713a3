# ---- The run

run() {
	[ "$mode" != release ] || fail "only a roll has hosts to release"
	begin
	[ ! "$0" -nt "$PROGRESS" ] || forget
	reason="novacalc $command"
	select_batch 1
	check_guests 1
	check_hosts open
	check_fenced
	if [ "$mode" = check ]; then
		say "the cloud matches the plan"
		exit 0
	fi
	note "$plan_id begun"
	disable_batch
	make_moves
	check_empty
	forget
	say "every move is made"
	advise_on_stopping
}

# The next run looks at the cloud afresh. A file that another plan uses too is left as it is.
forget() { grep -qv "^$plan_id " "$PROGRESS" || true >"$PROGRESS"; }

# To Nova, a host is down once its service is silent. Guests that still run there would share their disks with their copies.
check_fenced() {
	[ "$FENCED" != yes ] || return 0
	local advice="Power it off. If you know that no guest runs there, set FENCED=yes"
	table '$2 == "host" && $4 == "down" { print $3 }' "$work/plan" >"$work/lost"
	[ -s "$work/lost" ] || return 0
	table 'FILENAME ~ /lost$/ { lost[$0]; next } $1 in lost && $4 != "True" { print $1 }' "$work/lost" "$work/services" >"$work/todo"
	[ ! -s "$work/todo" ] ||
		fail "$(joined "$work/todo") is silent, but may still run its guests. $advice, or tell Nova: openstack compute service set --down HOST nova-compute"
	uses_ceph || return 0
	if ! find_daemons; then
		warn "Ceph cannot confirm that $(joined "$work/lost") is off: gave up waiting for $awaited"
		return 0
	fi
	table 'FILENAME ~ /lost$/ { lost[$0]; next } $1 in lost && $4 == "up" && !seen[$1]++ { print $1 }' "$work/lost" "$work/daemons" >"$work/todo"
	[ ! -s "$work/todo" ] || fail "$(joined "$work/todo") is up, since its OSDs are. $advice"
}

# This script stops no host, so it sets no flag that nothing would unset.
advise_on_stopping() {
	if [ ! -s "$work/hosts" ] || [ -s "$work/lost" ] || [ "$command" = failover ] || grep -q "^1${tab}stay$tab" "$work/plan"; then return 0; fi
	if ! uses_ceph; then
		say "$hosts: empty and disabled"
	elif ! daemons_known; then
		warn "ask Ceph before you stop $hosts: $awaited"
	elif ! ceph_can_spare; then
		warn "do not stop $hosts yet; wait for $awaited"
	else
		say "$hosts: empty and disabled, and Ceph can spare that now"
		[ -z "$(daemons group)" ] || say "for a short stop, first run: ceph osd set-group noout $(daemons group | paste -s -d ' ' -)"
	fi
}
