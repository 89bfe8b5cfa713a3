package importer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/document"
	"github.com/novacalc/novacalc/internal/importer/internal/records"
)

// builder makes one document of the records. Its Set starts as the live cloud's,
// and the files' records are joined to it.
type builder struct {
	*records.Set
	files *records.Set
	doc   *document.Document

	directory *directory
	deployed  []*host // one for each hypervisor
	added     []*host // those that only files know
	hosts     []*host // those that go into the document, in its order
	byName    map[string]*host
	byService map[string][]*host // a service may have several nodes
	pools     []*pool
	projects  map[string]string // id to what the inventory calls it
	deleted   []*records.Server
	zones     map[string]bool
	catalog
}

// host is one machine: its entry in the document, and what the steps need to know of it.
type host struct {
	*document.Host
	fullName   string              // its name with a domain, folded; may be empty
	hypervisor *records.Hypervisor // nil if OpenStack does not know it
	tree       []*records.Provider // its own provider first; empty if Placement has no inventory for it
	facts      records.HostFacts   // what the files say, merged

	index    int
	service  string
	zone     string // as its service or a file says
	pools    []*pool
	demanded map[string]int64 // by its listed guests, by class
}

func newHost(name string) *host { return &host{Host: &document.Host{Name: name}} }

// build joins the files to the live cloud, whose records win. Either set may be empty.
func build(live, files *records.Set, storage string) (*Result, error) {
	b := &builder{Set: live, files: files, doc: &document.Document{Version: new(int64(document.Version))}}
	warnings := live.Warnings.Lines()
	b.Warnings, b.Ceph = files.Warnings, files.Ceph
	if b.join(); b.Problems.Len() > 0 {
		return nil, b.Problems.Err()
	}
	// Files can give a warning for each host, which would bury those of the next step.
	const most = 60
	fileWarnings := b.Warnings.Lines()
	if len(fileWarnings) > most {
		fileWarnings = append(fileWarnings[:most], fmt.Sprintf("there are %d more warnings about the files", len(fileWarnings)-most))
	}
	b.Warnings = diag.Warnings{}
	b.fillDocument(storage)
	return &Result{
		Document: b.doc,
		Partial:  slices.ContainsFunc(b.hosts, (*host).isPartial),
		Warnings: slices.Concat(warnings, fileWarnings, b.Warnings.Lines()),
	}, nil
}

// join merges repeated entries, matches the hosts' names, and warns of what is still not known.
func (b *builder) join() {
	files := b.files
	merge(b, &b.Hypervisors, files.Hypervisors, func(h *records.Hypervisor) identity { return identity{fold(h.Nodename), h.Nodename, h.At} })
	merge(b, &b.Providers, files.Providers, func(p *records.Provider) identity { return identity{p.UUID, p.Name, p.At} })
	b.attachDetails()
	b.inferHypervisors()
	b.nameHypervisors()
	b.findProviders()
	b.attachFacts()
	b.renameHosts()
	merge(b, &b.Services, files.Services, func(s *records.Service) identity { return identity{"", s.Host, s.At} })
	merge(b, &b.Aggregates, files.Aggregates, func(a *records.Aggregate) identity { return identity{"", a.Name, a.At} })
	merge(b, &b.Flavors, files.Flavors, func(f *records.Flavor) identity { return identity{f.ID, f.Name, f.At} })
	merge(b, &b.Images, files.Images, func(i *records.Image) identity { return identity{i.ID, i.Name, i.At} })
	merge(b, &b.Projects, files.Projects, func(p *records.Project) identity { return identity{p.ID, p.Name, p.At} })
	merge(b, &b.Groups, files.Groups, func(g *records.Group) identity { return identity{g.ID, g.Name, g.At} })
	b.setDeletedApart()
	merge(b, &b.Servers, files.Servers, func(s *records.Server) identity { return identity{s.ID, s.Name, s.At} })
	b.joinQuotas()
	b.addFlavors()
	b.addRequests()
	b.sizeServers()
	b.warnOfGaps()
}

func (b *builder) fillDocument(storage string) {
	b.doc.CapturedAt = timeText(b.CapturedAt)
	b.addRelease()
	b.nameProjects()
	b.addHosts()
	b.reserveUndersizedHosts()
	b.addPools()
	b.decideStorage(storage)
	b.addCeph(storage)
	b.addAggregates()
	b.addImages()
	b.addGroups()
	b.addGuests()
	b.addProjects()
	b.addHistory()
	b.reconcileUsage()
	if !b.isLive() {
		b.useListedUsage()
	}
}

// isLive tells whether what the records lack is also lacking in the cloud.
func (b *builder) isLive() bool { return !b.CapturedAt.IsZero() }

// warnOf says one thing of a list of names, unless the list is empty.
func (b *builder) warnOf(problem string, names []string, advice string) {
	if len(names) > 0 {
		b.Warnf("%s", strings.TrimSuffix(fmt.Sprintf("%s: %s; %s", problem, diag.Few(names, 5), advice), "; "))
	}
}
