package osc

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/importer/internal/records"
	"github.com/novacalc/novacalc/internal/importer/internal/table"
	"github.com/novacalc/novacalc/internal/units"
)

func (r *row) limit(key string) int64 {
	limit, err := units.Integer(r.Required(key))
	if err == nil && (limit < -1 || limit > 1e15) {
		err = fmt.Errorf("%d is out of range; -1 is no limit", limit)
	}
	if r.Text(key) != "" {
		r.Check(key, err)
	}
	return limit
}

var namedDefault = regexp.MustCompile(`(?i)(^|[-_. ])defaults?($|[-_. ])`)

// isDefault goes by the file's name, since `quota show --default` looks like any project's quota.
func (r *row) isDefault() bool { return namedDefault.MatchString(filepath.Base(r.table.Name)) }

// readQuota reads a row of `quota list --compute`, or `quota show` of client 6.0 and older.
func readQuota(r *row) {
	q, limits := &r.into.Quotas, records.Limits{}
	for key, name := range records.LimitNames {
		if r.Has(table.Key(key)) {
			limits[name] = r.limit(table.Key(key))
		}
	}
	project := cmp.Or(r.Required("projectid"), r.Text("project"))
	switch {
	case !r.Has("projectid") && (project == "default" || r.isDefault()):
		q.Default = limits
	case project == "":
		q.Unowned = append(q.Unowned, records.UnownedQuota{At: r.At, Limits: limits})
	default:
		for name, limit := range limits {
			records.SetLimit(&q.Shown, project, name, limit)
		}
		if name := r.Text("projectname"); name != "" {
			r.into.Projects = append(r.into.Projects, &records.Project{At: r.At, ID: project, Name: name})
		}
	}
}

// readQuotaRows reads a later client's `quota show`, which has a row for each resource and names no project.
func readQuotaRows(r *row) bool {
	if !r.columns.Has("resource", "limit") {
		return false
	}
	limits := records.Limits{}
	r.each(func(r *row) {
		for key, name := range records.LimitNames {
			if table.Key(key) == table.Key(r.Text("resource")) {
				limits[name] = r.limit("limit")
			}
		}
	})
	switch q := &r.into.Quotas; {
	case len(limits) == 0:
		r.into.WarnAbout(r.table.Name, "left out, since it has none of Nova's quotas")
	case r.isDefault():
		q.Default = limits
	default:
		q.Unowned = append(q.Unowned, records.UnownedQuota{At: diag.Position{File: r.table.Name}, Limits: limits})
	}
	return true
}

// novaLimit gives the row's resource, or nothing if it is another service's.
func (r *row) novaLimit() string {
	q, name := &r.into.Quotas, r.Required("resourcename")
	if !records.IsNovaLimit(name) {
		return ""
	}
	region := r.Text("regionid")
	if table.IsBlank(region) {
		region = ""
	}
	if len(q.Registered)+len(q.Own) > 0 && region != q.Region {
		r.into.Problems.Addf(r.At, "the limits are of more than one region; save those of one, with --region")
	}
	q.Region = region
	return name
}

func readRegisteredLimit(r *row) {
	if q, name := &r.into.Quotas, r.novaLimit(); name != "" {
		if q.Registered == nil {
			q.Registered = records.Limits{}
		}
		q.Registered[name] = r.limit("defaultlimit")
	}
}

func readLimit(r *row) {
	if name, project := r.novaLimit(), r.Text("projectid"); name != "" && !table.IsBlank(project) {
		records.SetLimit(&r.into.Quotas.Own, project, name, r.limit("resourcelimit"))
	}
}
