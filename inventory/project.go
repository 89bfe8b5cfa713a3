package inventory

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/document"
)

// NoProject is the Project of a guest that was given none. No quota binds it, unless the inventory lists a project of that name.
const NoProject = defaultProject

// Project is a project that the inventory lists.
type Project struct {
	Name string
	ID   string // may be empty
	// Ref is what guests, flavors and aggregates call it: its name, or its id where the name would not do.
	Ref string
	// Quota has its own limits, and is nil if it has none. Cloud.Limit gives those in force.
	Quota      Amounts
	OtherUsage Amounts
}

func (p *Project) identify() (name, id string) { return p.Name, p.ID }

// ProjectRef gives what guests call the project of this name or id. One that is not listed keeps the name given.
func (c *Cloud) ProjectRef(name string) (string, error) {
	project, listed := c.projects[name]
	switch {
	case !listed:
		return cmp.Or(name, NoProject), nil
	case project != nil:
		return project.Ref, nil
	}
	var ids []string
	for _, p := range c.Projects {
		if p.Name == name {
			ids = append(ids, p.ID)
		}
	}
	return name, fmt.Errorf("%w: %s", ambiguous("project", name), diag.Few(ids, 4))
}

// ProjectRefs is ProjectRef for several. A name that projects share stands for them all.
func (c *Cloud) ProjectRefs(names []string) (refs []string) {
	for _, name := range names {
		before := len(refs)
		for _, p := range c.Projects {
			if name != "" && (strings.EqualFold(p.Name, name) || strings.EqualFold(p.ID, name)) {
				refs = append(refs, p.Ref)
			}
		}
		if len(refs) == before || name == NoProject {
			refs = append(refs, name)
		}
	}
	return refs
}

// LaterRef gives what a later inventory calls one of c's projects. Its id tells, since Keystone lets a name change.
func (c *Cloud) LaterRef(ref string, later *Cloud) string {
	id := or(c.listedProject(ref), Project{}).ID
	if p := later.projects[cmp.Or(id, ref)]; p != nil && ref != NoProject {
		return p.Ref
	}
	if namesake := later.listedProject(ref); id != "" && namesake != nil && namesake.ID != "" {
		return id
	}
	return ref
}

// IsProject is false for the Project of a guest that was given none.
func (c *Cloud) IsProject(ref string) bool {
	return ref != NoProject && ref != "" || c.listedProject(ref) != nil
}

// listedProject is nil for a project that is not listed.
func (c *Cloud) listedProject(ref string) *Project {
	if p := c.projects[ref]; p != nil && p.Ref == ref {
		return p
	}
	return nil
}

// Admits reports whether the project's members may boot the flavor, as far as is known.
func (f *Flavor) Admits(project string) bool {
	return f.Projects == nil || slices.Contains(f.Projects, project)
}

func (r *resolver) addProjects(d *document.Document) {
	c := r.cloud
	c.stated.Projects, c.stated.Quotas = d.Projects, d.Quotas
	for _, e := range d.Projects {
		if e.Name+e.ID == "" && !e.Flawed() {
			r.problems.Addf(e.At(), "this project has no name")
		}
		c.Projects = append(c.Projects, &Project{Name: cmp.Or(e.Name, e.ID), ID: e.ID, Quota: r.amounts(e.Quota), OtherUsage: r.amounts(e.OtherUsage)})
	}
	c.projects = newDirectory(c.Projects, (*Project).identify)
	for _, p := range c.Projects {
		// An aggregate lists its projects with commas between them.
		if p.Ref = p.Name; c.projects[p.Name] != p || p.Name == NoProject || strings.Contains(p.Name, ",") || p.Name != strings.TrimSpace(p.Name) {
			p.Ref = cmp.Or(p.ID, p.Name)
		}
	}
	r.addQuotas(or(d.Quotas, document.Quotas{}))
	for _, a := range d.Aggregates {
		a.Metadata = r.withProjectRefs(a)
	}
	for _, rule := range d.AcceptLoss {
		if p := c.projects[rule.Project]; p != nil {
			rule.Project = p.Ref
		}
	}
}

// withProjectRefs names an aggregate's projects as guests name them, so that the two match.
func (r *resolver) withProjectRefs(a *document.Aggregate) map[string]string {
	metadata := maps.Clone(a.Metadata)
	for key, value := range a.Metadata {
		if !strings.HasPrefix(key, "filter_tenant_id") {
			continue
		}
		names := strings.Split(value, ",")
		for i, name := range names {
			if p := r.cloud.projects[strings.TrimSpace(name)]; p != nil {
				names[i] = strings.Replace(name, strings.TrimSpace(name), p.Ref, 1)
			}
		}
		metadata[key] = strings.Join(names, ",")
	}
	return metadata
}

// project resolves a name or id under a key of an entry.
func (r *resolver) project(e *document.Entry, key, name string) string {
	ref, err := r.cloud.ProjectRef(name)
	if err != nil && r.isFirst("project", name) {
		r.problems.Addf(e.KeyAt(key), "%v", err)
	}
	return ref
}

// warnOfMistypedProjects finds guests and flavors whose project is not listed, but is nearly one that is.
func (r *resolver) warnOfMistypedProjects(d *document.Document) {
	const mostChecked = 50 // each is compared with every listed project
	names, checked := r.cloud.projects.names(), map[string]bool{"": true, NoProject: true}
	check := func(e *document.Entry, key, name string) {
		if _, listed := r.cloud.projects[name]; listed || checked[name] || len(checked) > mostChecked {
			return
		}
		checked[name] = true
		if likely := diag.Nearest(name, names); likely != "" {
			r.warnf("%s: project %s is not listed under projects; did you mean %s?", e.KeyAt(key), diag.Quote(name), diag.Quote(likely))
		}
	}
	if len(d.Projects) == 0 {
		return
	}
	for _, e := range d.Flavors {
		for _, name := range e.Projects {
			check(&e.Entry, "projects", name)
		}
	}
	for _, e := range d.Instances {
		check(&e.Entry, "project", e.Project)
	}
}
