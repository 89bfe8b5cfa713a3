# ---- Does the cloud still match the plan?

stop_on_problems() {
	[ -s "$work/problems" ] || return 0
	awk 'NR <= 20 { print "- " $0 } END { if (NR > 20) print "- and " NR - 20 " more" }' "$work/problems" >&2
	fail "the cloud does not match the plan; put that right and run this again, or import the cloud and plan again${1:-}"
}

stop_on_drift() {
	[ "$ALLOW_DRIFT" = yes ] || stop_on_problems ". Or set ALLOW_DRIFT=yes: that takes the guests as they are now, and moves any new one off the hosts to be emptied, to a host of Nova's choice"
	stop_on_problems
}

# select_batch N writes the hosts that the batch empties to $work/hosts.
select_batch() {
	batch=$1
	table -v batch="$batch" '$1 == batch && $2 == "empty" { print $3 }' "$work/plan" >"$work/hosts"
	hosts=$(joined "$work/hosts")
}

# check_hosts open|closed: with closed, the batch's hosts must be disabled by now.
check_hosts() {
	local patching=0
	! noted "$plan_id patching $batch" || patching=1
	read_services
	table -v command="$command" -v patching="$patching" -v gate="$1" '
	FILENAME ~ /hosts$/ { in_batch[$0]; next }
	FILENAME ~ /plan$/ {
		if ($2 == "host") { planned[$3] = $4; order[++hosts] = $3 }
		if ($2 == "move") target[$7]
		next
	}
	{ listed[$1]; off = $2 != "enabled"; ours = $5 == ENVIRON["REASON"]; here = $1 in in_batch }
	command == "roll" && off && !ours && $5 ~ /^novacalc roll/ { print $1 " is held by another roll (" $5 "); finish that one, or enable the host"; next }
	!($1 in planned) { next }
	planned[$1] == "down" && $3 != "down" { print $1 " is up, so its guests must not be evacuated"; next }
	planned[$1] ~ /abled$/ && $3 != "up" && !(here && patching) { print $1 " is down"; next }
	here && gate == "closed" && !off { print $1 " was enabled by someone else"; next }
	planned[$1] == "enabled" && off && (command == "roll" ? !(here && ours) : !here && $1 in target) {
		print $1 (ours ? " is still disabled by an earlier plan" : " was disabled by someone else" ($5 == "-" ? "" : " (" $5 ")"))
	}
	END { for (i = 1; i <= hosts; i++) if (!(order[i] in listed) && planned[order[i]] != "storage") print "Nova has no host " order[i] }
	' "$work/hosts" "$work/plan" "$work/services" >"$work/problems"
	stop_on_problems
}

# check_guests LAST plays the moves from this batch to the last on the guests as they are now.
# It writes this batch's remaining moves to $work/moves.
check_guests() {
	table -v first="$batch" -v last="$1" 'function list(host) { if (!seen[host]++) print host }
		$2 == "host" && $4 == "storage" { seen[$3] = 1 }
		$1 >= first && $1 <= last { if ($2 == "empty") list($3); if ($2 == "move") { list($6); list($7) } }' "$work/plan" >"$work/todo"
	# A call takes about as long as listing 300 guests. Only the whole list tells a deleted guest from one that moved.
	true >"$work/absent"
	if [ $(($(wc -l <"$work/todo") * 300)) -lt "$guests_in_cloud" ]; then
		read_guests "$work/todo"
		play_moves "$1"
	fi
	if [ -e "$work/absent" ]; then
		read_all_guests
		play_moves "$1"
	fi
	stop_on_problems
	[ "$ALLOW_DRIFT" = yes ] || mv "$work/drift" "$work/problems"
	stop_on_drift
}

play_moves() {
	rm -f "$work/absent"
	true >"$work/moves"
	true >"$work/drift"
	table -v plan="$plan_id" -v first="$batch" -v last="$1" '
	function drift(text) { print text >(ENVIRON["WORK"] "/drift") }
	# Once a plan has begun, a change that does it no harm is no reason to leave it half done.
	function harmless(text) { if (!((plan " begun") in noted)) drift(text) }
	function among(word, list) { return index(" " list " ", " " word " ") }
	function todo(how, guest) { if ($1 == first) print step, how, $3, $5, $6, $7, guest >(ENVIRON["WORK"] "/moves") }
	function id_of(name, id) { return id != "-" ? id : name in named ? named[name] : "-" }
	function end_batch(   host, guest, full) {
		for (host in emptied) if (count[host] > 0) full = 1
		if (full) for (guest in at) if (at[guest] in emptied && !(guest in stays) && !(guest in reported)) {
			drift(name[guest] " (" guest ") is on " at[guest] ", and the plan does not move it")
			reported[guest]
		}
		split("", emptied)
	}
	BEGIN { needs["live"] = "ACTIVE PAUSED"; needs["cold"] = "SHUTOFF"; needs["cold-restart"] = "ACTIVE SHUTOFF" }
	part == "progress" { noted[$0]; next }
	part == "guests" { if (!($2 in at)) { at[$2] = $1; count[$1]++; status[$2] = $3; task[$2] = $4; name[$2] = $5; named[$5] = $2; namesakes[$5]++ }; next }
	part == "ahead" {
		if ($2 == "move") { guest = id_of($5, $8); arrives[guest, $7] = $3; moves[guest] }
		if ($2 == "stay") stays[id_of($3, $5)]
		next
	}
	FNR == 1 { for (guest in at) if (!(guest in moves)) others[at[guest]]++ }
	$2 == "host" && others[$3] > $6 { harmless($3 " has " others[$3] - $6 " more guest(s) than the plan knows of") }
	$1 < first || $1 > last { next }
	$2 == "batch" { end_batch() }
	$2 == "step" { step = $3 }
	$2 == "empty" { emptied[$3] }
	$2 != "move" || (plan " moved " $3) in noted { next }
	{ guest = id_of($5, $8) }
	$8 == "-" && namesakes[$5] > 1 { print "several guests are named " $5 ", and the inventory gives no id"; next }
	!(guest in at) { if (!gone[$5, $8]++) harmless($5 " no longer exists"); todo("gone", guest); absent = 1; next }
	guest in reported { todo("past", guest); next }
	at[guest] == $7 { todo($4, guest); next }
	at[guest] != $6 && !(guest in played) && arrives[guest, at[guest]] > $3 + 0 { todo("past", guest); next }
	at[guest] != $6 { drift($5 " is on " at[guest] ", not on " $6); reported[guest]; todo("past", guest); next }
	$4 in needs && task[guest] == "-" && !among(status[guest], needs[$4]) && !(guest in played) && !((plan " moving " $3) in noted) {
		text = $5 " is " status[guest] ", and its " $4 " move needs one of: " needs[$4]
		if ($1 != first) harmless(text); else if (among(status[guest], "ACTIVE PAUSED SHUTOFF")) drift(text); else print text
	}
	{ count[$6]--; count[$7]++; at[guest] = $7; played[guest]; todo($4, guest) }
	END { end_batch(); if (absent) printf "" >(ENVIRON["WORK"] "/absent") }
	' part=progress "$PROGRESS" part=guests "$work/guests" part=ahead "$work/plan" part=plan "$work/plan" >"$work/problems"
}
