package records

import (
	"strings"

	"github.com/novacalc/novacalc/internal/diag"
)

// Limits are by the names of unified limits, such as servers and class:VCPU. -1 is no limit.
type Limits map[string]int64

// LimitNames gives the unified name of each key of Nova's quota sets that has one.
var LimitNames = map[string]string{
	"instances": "servers", "cores": "class:VCPU", "ram": "class:MEMORY_MB", "server_group_members": GroupMembers,
	// These limit no boot here, but help to tell which driver is in force.
	"server_groups": "server_groups", "key_pairs": "server_key_pairs", "metadata_items": "server_metadata_items",
}

// GroupMembers is the one limit that Nova reads only as registered, never as a project's own.
const GroupMembers = "server_group_members"

// IsNovaLimit tells Nova's limits from those of other services.
func IsNovaLimit(name string) bool {
	return strings.HasPrefix(name, "class:") || strings.HasPrefix(name, "server")
}

// Quotas is what Nova and Keystone say of limits. Projects go by id.
type Quotas struct {
	// Default and Shown are as Nova shows them, under any driver.
	Default Limits
	Shown   map[string]Limits
	// Unowned are saved quotas that do not say whose they are, so the file's name must.
	Unowned []UnownedQuota

	// Registered and Own are Keystone's unified limits. Registered is nil if it is not known.
	Registered Limits
	Own        map[string]Limits
	Region     string

	Off           bool // NoopQuotaDriver
	FromPlacement bool
}

// UnownedQuota is the output of one `quota show`.
type UnownedQuota struct {
	At diag.Position
	Limits
}

// SetLimit records one limit of a project in Shown or Own.
func SetLimit(byProject *map[string]Limits, project, name string, limit int64) {
	if *byProject == nil {
		*byProject = map[string]Limits{}
	}
	if (*byProject)[project] == nil {
		(*byProject)[project] = Limits{}
	}
	(*byProject)[project][name] = limit
}

// Unified reports whether unified limits are in force. No API names the driver, but under
// that one Nova shows Keystone's limits, with 0 for a missing one, and nothing else.
func (q *Quotas) Unified() bool {
	shows := func(shown, own Limits) bool {
		for name, limit := range shown {
			want, isOwn := own[name]
			if !isOwn || !strings.HasPrefix(name, "class:") && name != "servers" {
				want = q.Registered[name]
			}
			if limit != want {
				return false
			}
		}
		return true
	}
	if q.Registered == nil {
		return q.Own != nil && q.Default == nil && q.Shown == nil
	}
	for project, shown := range q.Shown {
		if q.Own != nil && !shows(shown, q.Own[project]) {
			return false
		}
	}
	return !q.Off && shows(q.Default, nil) && len(q.Registered)+len(q.Default) > 0
}
