# ---- Asking Ceph

# Ceph is asked if the plan knows of daemons on its hosts, or if CEPH is set.
uses_ceph() {
	[ "${CEPH:-}" != none ] || return 1
	[ -n "${CEPH:-}" ] || cut -f 2,5 "$work/plan" | grep "^host${tab}[^-]" >/dev/null
}

ceph_call() {
	local status=0
	outside "${CALL_TIMEOUT:-120}" sh -c "${CEPH:-ceph} \"\$@\"" ceph "$@" >"$reply" 2>"$work/said" || status=$?
	[ "$status" != 0 ] || return 0
	awaited="\`ceph $*\` to succeed (status $status: $(tail -n 1 "$work/said"))"
	return 1
}

# ceph_read NAME ARGS... writes each value of the answer to $work/NAME, after its path. The items of a list have no name.
ceph_read() {
	local name="$1"
	shift
	ceph_call "$@" -f json-pretty || return 1
	awk '{ sub(/^[ \t]+/, ""); sub(/,?\r?$/, ""); key = "" }
		match($0, /^"[^"]*": /) { key = substr($0, 2, RLENGTH - 4); $0 = substr($0, RLENGTH + 1) }
		$0 == "{" || $0 == "[" { depth++; path[depth] = depth > 1 ? path[depth - 1] "/" key : ""; next }
		$0 == "}" || $0 == "]" { depth--; next }
		depth { gsub(/^"|"$/, ""); print path[depth] "/" key "\t" $0 }' "$reply" >"$work/$name" || exit 1
	awaited="\`ceph $*\` to print JSON"
	[ -s "$work/$name" ]
}

# find_daemons writes "HOST osd ID up|down|out", "HOST mon NAME" and "HOST group NAME", which is what takes noout.
# A host is known by its CRUSH bucket, by the host name that daemons report, and by its monitor's name.
find_daemons() {
	ceph_read tree osd tree && ceph_read nodes node ls || return 1
	table '
	function short(name) { name = tolower(name); if (name !~ /^[0-9.]+$/) sub(/\..*/, "", name); return name }
	function add(kind, name, value) { exact[kind, name] = exact[kind, name] " " value; loose[kind, short(name)] = loose[kind, short(name)] " " value }
	function find(kind, name) { return (kind, name) in exact ? exact[kind, name] : loose[kind, short(name)] }
	BEGIN { for (i = split(ENVIRON["CEPH_NAMES"], pairs, " "); i; i--) { split(pairs[i], pair, "="); alias[pair[1]] = pair[2] } }
	$1 == "/nodes//id" { id = $2 }
	$1 == "/nodes//name" { name = $2 }
	$1 == "/nodes//type" && $2 == "host" { add("bucket", name, name) }
	$1 == "/nodes//children/" && $2 >= 0 { children[name] = children[name] " " $2 }
	$1 == "/nodes//status" { state[id] = $2 == "up" ? "up" : "down" }
	$1 == "/nodes//reweight" && $2 == 0 && state[id] == "down" { state[id] = "out" }
	$1 ~ "^/(osd|mon)/.*/$" { split($1, path, "/"); add(path[2], path[3], $2); if (path[2] == "mon") add("named", $2, $2) }
	$2 == "host" && FILENAME ~ /plan$/ {
		host = $3; name = host in alias ? alias[host] : host
		split("", seen)
		for (i = split(find("bucket", name), buckets, " "); i; i--) {
			if (children[buckets[i]] != "") print host, "group", buckets[i]
			for (j = split(children[buckets[i]], ids, " "); j; j--) if (!seen[ids[j]]++) print host, "osd", ids[j], state[ids[j]]
		}
		for (j = split(find("osd", name), ids, " "); j; j--) if (ids[j] in state && !seen[ids[j]]++) {
			print host, "osd", ids[j], state[ids[j]]
			print host, "group", "osd." ids[j]
		}
		for (j = split(find("mon", name) find("named", name), ids, " "); j; j--) if (!seen["mon", ids[j]]++) print host, "mon", ids[j]
	}' "$work/tree" "$work/nodes" "$work/plan" >"$work/daemons"
}

# daemons KIND [STATE] lists those of the batch.
daemons() {
	table -v kind="$1" -v state="${2:-}" 'FILENAME ~ /hosts$/ { ours[$0]; next }
		$1 in ours && $2 == kind && (state == "" || $4 == state) && !seen[$3]++ { print $3 }' "$work/hosts" "$work/daemons"
}

# A host that goes by another name in Ceph would pass for one without daemons.
daemons_known() {
	find_daemons || {
		awaited="Ceph does not answer: gave up waiting for $awaited"
		return 1
	}
	table 'FILENAME ~ /daemons$/ { has[$1, $2]; any = 1; next }
		$2 == "host" { roles[$3] = $5 }
		$2 != "empty" { next }
		roles[$3] ~ /osds/ && !(($3, "osd") in has) { print "OSDs on " $3 }
		roles[$3] ~ /mon/ && !(($3, "mon") in has) { print "monitor on " $3 }
		roles[$3] == "maybe" && !any { print "daemon on " $3 }' "$work/daemons" "$work/plan" >"$work/unknown"
	awaited="Ceph knows of no $(joined "$work/unknown"); if it names a host otherwise, set CEPH_NAMES='HOST=NAME ...'"
	[ ! -s "$work/unknown" ]
}

# Statistics lag, so an OSD that is down and in counts even while its PGs look clean.
osds_up() {
	table '$1 == "/nodes//name" { name = $2 } $1 == "/nodes//status" { up = $2 == "up" }
		$1 == "/nodes//reweight" && $2 > 0 && !up { print name }' "$work/tree" >"$work/down"
	awaited="$(joined "$work/down") to be up, or marked out"
	! grep -qvxF -f "${1:-/dev/null}" "$work/down"
}

# A warning alone holds nothing up, as noout itself causes one.
pgs_clean() {
	ceph_read status status || return 1
	table '$1 == "/health/status" && $2 == "HEALTH_ERR" { print "HEALTH_ERR" }
		$1 == "/mgrmap/available" { manager = $2 == "true" }
		$1 == "/pgmap/pgs_by_state//state_name" { state = $2 }
		$1 == "/pgmap/pgs_by_state//count" && (state !~ /(^|\+)active(\+|$)/ || state !~ /clean/ || state ~ /stale|inconsistent|laggy/) { print $2 " PGs " state }
		END { if (!manager) print "no manager" }' "$work/status" >"$work/unclean"
	awaited="Ceph to be healthy; it has $(joined "$work/unclean")"
	[ ! -s "$work/unclean" ]
}

# shellcheck disable=SC2086 # ids and Ceph's names are single words
ok_to_stop() {
	local osds mons
	osds=$(daemons osd) mons=$(daemons mon)
	{ [ -z "$osds" ] || ceph_call osd ok-to-stop $osds; } && { [ -z "$mons" ] || ceph_call mon ok-to-stop $mons; }
}

ceph_can_spare() {
	find_daemons || return 1
	[ -n "$(daemons osd)$(daemons mon)" ] || return 0
	# A PATCH that was cut off may have stopped OSDs that only PATCH starts again.
	daemons osd down | sed 's/^/osd./' >"$work/stopped"
	if [ -s "$work/stopped" ] && noted "$plan_id patching $batch"; then
		osds_up "$work/stopped" && ok_to_stop
	else
		osds_up && pgs_clean && ok_to_stop
	fi
}
