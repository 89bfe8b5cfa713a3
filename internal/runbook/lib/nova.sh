# ---- Asking Nova

os() { outside "${CALL_TIMEOUT:-900}" openstack --os-compute-api-version 2.59 "$@"; }

# try_os leaves the client's output in the file $reply. It is for calls that are safe to repeat.
try_os() {
	for _ in 1 2; do
		! os "$@" >"$reply" 2>/dev/null || return 0
		pause
	done
	os "$@" >"$reply"
}
ask() { try_os "$@" || fail "the client failed three times: openstack $*"; }

# columns NAME,NAME... turns the client's CSV into those columns, with tabs between them and - for an empty one.
columns() {
	awk -v wanted="$1" '
	{ sub(/\r$/, ""); row = open ? row " " $0 : $0; open = gsub(/"/, "\"", row) % 2 }
	open || row == "" { next }
	{
		gsub(/[[:cntrl:]]/, " ", row)
		split("", cell); cells = 1
		parts = split(row, part, "\"")
		for (i = 1; i <= parts; i++)
			if (i % 2 == 0) cell[cells] = cell[cells] part[i]
			else if (part[i] == "" && i > 1 && i < parts) cell[cells] = cell[cells] "\""
			else for (j = 1; j <= split(part[i], bare, ","); j++) { cells += (j > 1); cell[cells] = cell[cells] bare[j] }
		names = split(wanted, name, ",")
		if (!rows++) {
			for (i = 1; i <= cells; i++) place[cell[i]] = i
			for (i = 1; i <= names; i++) if (!(name[i] in place)) exit 1
			next
		}
		for (i = 1; i <= names; i++) printf "%s%s", (cell[place[name[i]]] == "" ? "-" : cell[place[name[i]]]), (i < names ? "\t" : "\n")
	}
	END { if (!rows) exit 1 }' "$reply" || fail "the client did not print the columns $1"
}

read_services() {
	ask compute service list --service nova-compute --long -f csv
	columns 'Host,Status,State,Forced Down,Disabled Reason' >"$work/services"
}

# list_guests [--host=HOST] goes by markers, as clients differ in how to ask for every page.
list_guests() {
	local marker='' last
	while :; do
		ask server list --all-projects --no-name-lookup --long "$@" ${marker:+"--marker=$marker"} -f csv -c ID -c Name -c Status -c 'Task State' -c Host
		columns 'Host,ID,Status,Task State,Name' >"$reply.page"
		last=$(tail -n 1 "$reply.page" | cut -f 2)
		[ "${last:-$marker}" != "$marker" ] || return 0
		cat "$reply.page"
		marker=$last
	done
}

list_host() {
	local host
	IFS= read -r host
	list_guests --host="$host" >"$reply.host"
	cut -f 2- "$reply.host" | HOST=$host awk '{ print ENVIRON["HOST"] "\t" $0 }' >>"$reply.guests"
}

# read_guests FILE lists the guests of the hosts in the file.
read_guests() {
	rm -f "$work"/*.guests
	each list_host "$1"
	stop_if_failed "cannot list the guests"
	find "$work" -name '*.guests' -exec cat {} + >"$work/guests"
}

# Some clients give a guest's node in place of its host.
read_all_guests() {
	[ -e "$work/services" ] || read_services
	list_guests >"$work/listed"
	table 'function short(name) { sub(/\..*/, "", name); return name }
		FILENAME ~ /services$/ { known[$1]; by_short[short($1)] = (seen[short($1)]++ ? "" : $1); next }
		FILENAME ~ /plan$/ { if ($2 == "host") by_node[$7] = $3; next }
		!($1 in known) { $1 = ($1 in by_node) ? by_node[$1] : by_short[short($1)] != "" ? by_short[short($1)] : $1 }
		{ print }' "$work/services" "$work/plan" "$work/listed" >"$work/guests"
}

disable() {
	local host
	IFS= read -r host
	say "disabling $host"
	ask compute service set --disable --disable-reason "$reason" -- "$host" nova-compute
}

# disable_batch leaves alone a host that is disabled already, and so its reason too. It needs a fresh check_hosts.
disable_batch() {
	table 'FILENAME ~ /hosts$/ { ours[$0]; next } $1 in ours && $2 == "enabled" { print $1 }' "$work/hosts" "$work/services" >"$work/todo"
	each disable "$work/todo"
	stop_if_failed "cannot disable the hosts"
}

in_flight() {
	case $1 in accepted | queued | preparing | running | *migrating | confirming | reverting) return 0 ;; esac
	return 1
}

# A guest on its way to a host is not yet listed there. TZ gives the time two hours ago.
nothing_arrives() {
	local status id host
	ask server migration list --changes-since "$(TZ=UTC+2 date +%Y-%m-%dT%H:%M:%SZ)" -f csv
	columns 'Dest Compute,Status,Server UUID' >"$work/migrations"
	table 'FILENAME ~ /hosts$/ { ours[$0]; next } $1 in ours' "$work/hosts" "$work/migrations" >"$work/arrivals"
	while IFS=$tab read -r host status id; do
		awaited="the migration of $id to $host, which is $status"
		! in_flight "$status" || return 1
	done <"$work/arrivals"
}

# find_newcomers writes the guests that are still on the batch's hosts, and are not planned to stay, to $work/newcomers.
find_newcomers() {
	await MOVE_TIMEOUT nothing_arrives
	table 'FILENAME ~ /hosts$/ { ours[$0]; next } $1 in ours { print $1 }' "$work/hosts" "$work/services" >"$work/todo"
	read_guests "$work/todo"
	table 'FILENAME ~ /plan$/ { if ($2 == "stay") stays[$5 == "-" ? $3 : $5]; next }
		!($2 in stays || $5 in stays)' "$work/plan" "$work/guests" >"$work/newcomers"
}

check_empty() {
	[ -s "$work/hosts" ] || return 0
	find_newcomers
	move_newcomers
	table '{ print $5 " (" $2 ") is on " $1 }' "$work/newcomers" >"$work/problems"
	stop_on_drift
}
