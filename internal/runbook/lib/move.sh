# ---- Moving guests

make_moves() {
	local step
	cut -f 1 "$work/moves" | uniq >"$work/steps"
	while read -r step <&3; do
		grep "^$step$tab" "$work/moves" >"$work/todo"
		each move "$work/todo"
		[ ! -e "$work/halt" ] || break
	done 3<"$work/steps"
	stop_if_failed "not every guest has moved; once the cause is mended, run this again"
}

move() {
	local how number guest from to id needs host task status refusal=''
	IFS=$tab read -r _ how number guest from to id needs
	case $how in
	gone) say "$guest no longer exists" ;;
	past) ;;
	*)
		await MOVE_TIMEOUT at_rest "$(! noted "$plan_id moving $number" || echo moved)"
		[ "$host" = "$to" ] || request_move
		confirm_move
		;;
	esac
	note "$plan_id moved $number"
}

request_move() {
	[ "$host" = "$from" ] || fail "$guest is on $host, not on $from"
	case " $needs " in *" $status "*) ;; *) fail "$guest is $status, and its $how move needs one of: $needs" ;; esac
	still_wanted
	note "$plan_id moving $number"
	say "moving $guest from $from to $to ($how)"
	# A client may fail after Nova has accepted, and Nova accepts a request that it then refuses. Only the host tells.
	case $how in
	# Without a storage flag, Nova works out whether the disks must be copied.
	live) set -- migrate --live-migration ;;
	cold*) set -- migrate ;;
	evacuate) set -- evacuate ;;
	esac
	refusal=$(os server "$@" --host="$to" "$id" 2>&1 >/dev/null) || true
	await MOVE_TIMEOUT at_rest moved
	[ "$host" = "$to" ] || look
	[ "$host" = "$to" ] || fail "$guest is still on $host, and $status${refusal:+ ($refusal)}; see: openstack server event list $id"
	say "$guest is on $to"
}

confirm_move() {
	[ "$status" != ERROR ] || fail "$guest is in ERROR on $to; see: openstack server event list $id"
	[ "$status" = VERIFY_RESIZE ] || return 0
	noted "$plan_id moving $number" || fail "someone else has moved or resized $guest, and must confirm or revert that"
	if os server resize confirm "$id"; then await MOVE_TIMEOUT confirmed; else pause; fi
	await MOVE_TIMEOUT at_rest moved
	case "$host $status" in
	"$to ACTIVE" | "$to SHUTOFF") ;;
	*) fail "$guest is $status on $host after its move was to be confirmed" ;;
	esac
}

confirmed() {
	awaited="Nova to confirm the move of $guest"
	look
	[ "$status" != VERIFY_RESIZE ]
}

# look sets $host, $task and $status. It ends the move of a guest that has been deleted.
look() {
	if ! try_os server show -f value -c OS-EXT-SRV-ATTR:host -c OS-EXT-STS:task_state -c status "$id"; then
		{ list_guests --host="$from" && list_guests --host="$to"; } >"$reply.both"
		! grep -qF "$tab$id$tab" "$reply.both" || fail "cannot look at $guest"
		say "$guest no longer exists"
		note "$plan_id moved $number"
		exit 0
	fi
	{ IFS= read -r host && read -r task && read -r status; } <"$reply" || fail "the client did not show the host and status of $guest"
}

# at_rest [moved]. After a move, the source's room is free only once the migration's own record has ended.
at_rest() {
	local newest
	look
	awaited="$guest, which is $task on $host"
	case $task in None | '') ;; *) return 1 ;; esac
	[ -n "$1" ] || return 0
	# Some clients take the limit for a page size, and list the older ones too.
	ask server migration list --server "$id" --limit 1 -f value -c Status
	read -r newest <"$reply" || true
	awaited="the migration of $guest, which is $newest"
	! in_flight "$newest"
}
