package inventory

import (
	"errors"
	"io"
)

// File is one input. Name is what messages call it.
type File struct {
	Name string
	Data io.Reader
}

// Precedence says how the calculator's advice ranks among a host's settings.
type Precedence int

const (
	// FillIn uses the advice where neither the host nor nova.conf sets a value.
	FillIn Precedence = iota
	// Tuned puts the advice first.
	Tuned
	// AsConfigured leaves the advice out.
	AsConfigured
)

// Input is all that Load reads. Within each list, later files win.
type Input struct {
	Inventory  []File
	Workload   []File
	NovaConf   []File
	Precedence Precedence
}

var errPending = errors.New("PENDING")

// Load reads, merges, validates and resolves its input. An error lists every
// problem found, one to a line, each with its file and line.
func Load(in Input) (*Cloud, error) { return nil, errPending }

// PENDING: the signatures below are fixed; their owner moves them to files by job.

// Host finds a host, or else a template, by name. Like the other look-ups, its error suggests a near name.
func (c *Cloud) Host(name string) (*Host, error) { return nil, errPending }

// Flavor finds a flavor by name.
func (c *Cloud) Flavor(name string) (*Flavor, error) { return nil, errPending }

// Image finds an image by name or id.
func (c *Cloud) Image(name string) (*Image, error) { return nil, errPending }

// Group finds a server group by name or id.
func (c *Cloud) Group(name string) (*ServerGroup, error) { return nil, errPending }

// Instance gives the index of the one instance with this id or name.
func (c *Cloud) Instance(ref string) (int, error) { return 0, errPending }

// Select gives, in inventory order, the hosts that any selector names: a name,
// a pattern (hci-*), rack=R, zone=Z, aggregate=A or label:KEY=VALUE. A selector
// that names no host is an error.
func (c *Cloud) Select(selectors ...string) ([]*Host, error) { return nil, errPending }

// UnknownName is the error for a name that is not among the known ones, with "did you mean".
func UnknownName(kind, name string, known []string) error { return errPending }

// WithInstances is the cloud with these instances in place of its own. Where
// Ceph.UsedGB is given, it follows the change in the guests' disks.
func (c *Cloud) WithInstances(instances []Instance) *Cloud { return c }

// WithAddedHosts is the cloud with n more hosts like this host or template,
// after the present ones, with fresh names and in the same aggregates.
func (c *Cloud) WithAddedHosts(like *Host, n int) *Cloud { return c }

// WithDown is the cloud with these hosts down. Their guests stay listed on them.
func (c *Cloud) WithDown(hosts []*Host) *Cloud { return c }

// WriteYAML writes the cloud as an inventory that Load reads back.
func (c *Cloud) WriteYAML(w io.Writer) error { return errPending }

// WriteJSON is WriteYAML in JSON.
func (c *Cloud) WriteJSON(w io.Writer) error { return errPending }
