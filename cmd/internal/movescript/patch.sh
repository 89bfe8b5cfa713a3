
# PATCH names a command that patches the hosts given to it. It must return only
# once they are back and Ceph is healthy. Without one, the script waits for you.
patch_hosts() {
	if [ -n "${PATCH:-}" ]; then
		"$PATCH" "$@"
	else
		printf 'Patch %s. Press Enter once they are back and Ceph is healthy. ' "$*"
		read -r _ || fail "nobody said that $* came back"
	fi
}
