set -eu

# Settings, which the environment may give. Times are in seconds.
: "${PARALLEL:=4}"           # the most moves at once
: "${PROGRESS:=$0.progress}" # what is done; a second run needs the same file
: "${PATCH:=}"               # roll: a command line, run with the batch's hosts added; without one, the script waits for Enter
: "${CEPH:=}"                # how to run ceph, as in 'cephadm shell -- ceph' or 'ssh admin sudo ceph'; none leaves Ceph to you
: "${CEPH_NAMES:=}"          # 'HOST=NAME ...' where Ceph's name for a host differs by more than its domain
: "${ALLOW_DRIFT:=no}"       # yes goes on although guests came, went, moved, stopped or started; Nova places the new ones
: "${FENCED:=no}"            # yes says that no guest still runs on a host that is to be evacuated
: "${MOVE_TIMEOUT:=3600}"    # for one move
: "${CEPH_TIMEOUT:=3600}"    # for Ceph to be healthy and to spare a batch
: "${HOST_TIMEOUT:=1800}"    # for a patched host's services to be up
: "${LOCK_TIMEOUT:=30}"      # for another run to end
: "${MOVE_POLL:=5}"          # between two looks, in any wait
: "${CALL_TIMEOUT:=}"        # for one call; 900 for openstack and 120 for ceph

case $* in
'' | check | release) mode=$* ;;
*)
	echo "usage: sh $0 [check | release]" >&2
	exit 2
	;;
esac
