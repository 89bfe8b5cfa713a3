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

# The moves of newcomers are noted as rows, or a second run would not find a cold one that it must confirm.
move_newcomers() {
	local mark="$plan_id newcomer $batch" lines
	lines=$(grep -c '' "$PROGRESS")
	[ "$ALLOW_DRIFT" != yes ] || table -v mark="$mark" -v lines="$lines" 'FILENAME ~ /plan$/ { if ($2 == "host") state[$3] = $4; next }
		{ print mark, (state[$1] == "down" ? "evacuate" : "live"), "new-" (lines + FNR), $5, $1, "-", $2 }' "$work/plan" "$work/newcomers" >>"$PROGRESS"
	table -v mark="$mark" -v plan="$plan_id" 'part == 1 { noted[$0]; if ($1 == mark) newest[$7] = $3; next }
		$1 == mark && newest[$7] == $3 && !((plan " moved " $3) in noted)' part=1 "$PROGRESS" part=2 "$PROGRESS" >"$work/moves"
	[ -s "$work/moves" ] || return 0
	make_moves
	find_newcomers
}

move() {
	local how number guest from to id host task status refusal=''
	IFS=$tab read -r _ how number guest from to id
	case $how in
	gone) say "$guest no longer exists" ;;
	past) ;;
	*)
		await MOVE_TIMEOUT at_rest "$(! noted "$plan_id moving $number" || echo moved)"
		arrived || request_move
		confirm_move
		;;
	esac
	note "$plan_id moved $number"
}

# A newcomer's target is Nova's choice.
arrived() {
	if [ "$to" = - ] && [ "$host" != "$from" ]; then to=$host; fi
	[ "$host" = "$to" ]
}

request_move() {
	[ "$host" = "$from" ] || fail "$guest is on $host, not on $from"
	case "$how $status $task $ALLOW_DRIFT" in
	evacuate*migrat* | evacuate*resize*) fail "$guest was moving when $from was lost, and may run on its target; see: openstack server migration list --server $id" ;;
	evacuate* | 'live ACTIVE'* | 'live PAUSED'* | cold*' SHUTOFF'* | 'cold-restart ACTIVE'*) ;;
	'live SHUTOFF'*yes) how=cold ;;
	'cold ACTIVE'*yes | 'cold PAUSED'*yes) how=live ;;
	*) fail "$guest is $status, which does not suit a $how move" ;;
	esac
	still_wanted
	note "$plan_id moving $number"
	if [ "$to" = - ]; then say "moving the newcomer $guest off $from ($how)"; else say "moving $guest from $from to $to ($how)"; fi
	# A client may fail after Nova has accepted, and Nova accepts a request that it then refuses. Only the host tells.
	case $how in
	# Without a storage flag, Nova works out whether the disks must be copied.
	live) set -- migrate --live-migration ;;
	cold*) set -- migrate ;;
	evacuate) set -- evacuate ;;
	esac
	[ "$to" = - ] || set -- "$@" --host="$to"
	refusal=$(os server "$@" "$id" 2>&1 >/dev/null) || true
	await MOVE_TIMEOUT at_rest moved
	arrived || look
	arrived || fail "$guest is still on $host, and $status${refusal:+ ($refusal)}; see: openstack server event list $id"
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
	# A lost host never ends a task, such as the reboot that the owner of a dead guest has asked for.
	case $how,$task in evacuate,rebuild*) return 1 ;; evacuate,* | *,None | *,) ;; *) return 1 ;; esac
	[ -n "$1" ] || return 0
	# Some clients take the limit for a page size, and list the older ones too.
	ask server migration list --server "$id" --limit 1 -f value -c Status
	read -r newest <"$reply" || true
	awaited="the migration of $guest, which is $newest"
	! in_flight "$newest"
}
