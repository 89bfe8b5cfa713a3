package inventory

import (
	"cmp"
	"slices"

	"github.com/novacalc/novacalc/internal/document"
)

// Source says where a workload came from, such as an RVTools export.
type Source struct {
	Format string        `json:"format"`
	Only   []string      `json:"only,omitempty"` // the selectors that the workload is limited to
	Totals []SourceTotal `json:"totals"`         // in the order of SourceKinds, without those that have no guests
	// VolumesGB are the requests' disks, and StoredGB those of guests that move without running.
	// Load has already added StoredGB to the pool of volumes.
	VolumesGB int64        `json:"volumes_gb"`
	StoredGB  int64        `json:"stored_gb"`
	CPU       *SourceCPU   `json:"cpu"`   // nil if the export has no reading
	Notes     []SourceNote `json:"notes"` // in the order of NoteKinds
}

// SourceTotal sums up the export's guests of one kind. DisksMB counts each virtual
// disk once; ProvisionedMB and InUseMB are the sums of the export's own columns.
type SourceTotal struct {
	Kind          string `json:"kind"`
	Guests        int64  `json:"guests"`
	VCPUs         int64  `json:"vcpus"`
	RAMMB         int64  `json:"ram_mb"`
	DisksMB       int64  `json:"disks_mb"`
	ProvisionedMB int64  `json:"provisioned_mb"`
	InUseMB       int64  `json:"in_use_mb"`
}

// The kinds of guest in an export. Those that are on are the requests.
// Those that are off or have no size count for storage only, and the rest not at all.
const (
	PoweredOn      = "powered_on"
	PoweredOff     = "powered_off"
	NoSize         = "no_size" // also a kind of note
	Template       = "template"
	SRMPlaceholder = "srm_placeholder"
	VCLS           = "vcls"
)

// SourceNote is something about a guest that will not carry over or, for Mismatch, is odd in the export.
// DiskSize and NoDisks name no guest, and say which disks are not counted at their capacity.
type SourceNote struct {
	Kind   string `json:"kind"`
	Guest  string `json:"guest"`
	Detail string `json:"detail"`
}

// The kinds of note, besides NoSize.
const (
	RawDisk     = "raw_disk"
	SharedDisk  = "shared_disk"
	LostRule    = "rule"
	Reservation = "reservation"
	UseLimit    = "limit"
	Mismatch    = "mismatch"
	DiskSize    = "disk_size" // some guests' disks have another figure, or none
	NoDisks     = "no_disks"  // an export has no figure for any
)

// The kinds, in the order in which they are shown.
var (
	SourceKinds = []string{PoweredOn, PoweredOff, NoSize, Template, SRMPlaceholder, VCLS}
	NoteKinds   = []string{NoDisks, DiskSize, NoSize, RawDisk, SharedDisk, LostRule, Reservation, UseLimit, Mismatch}
)

// Details gives what the notes of these kinds say.
func (s *Source) Details(kinds ...string) (details []string) {
	for _, note := range s.Notes {
		if slices.Contains(kinds, note.Kind) {
			details = append(details, note.Detail)
		}
	}
	return details
}

// SourceCPU is the source hosts' load at one instant. Cloud.Guest has the figure that the calculator uses.
type SourceCPU struct {
	Hosts int64   `json:"hosts"`
	Cores int64   `json:"cores"`
	VCPUs int64   `json:"vcpus"`
	Load  float64 `json:"load"` // of the cores: 0.3 is 30%
	// What one vCPU used: in MHz (0 if the clock is unknown), as a share of a core, and as a share of a logical CPU, which Nova counts.
	MHz      float64 `json:"mhz_per_vcpu"`
	CoreUtil float64 `json:"core_util"`
	CPUUtil  float64 `json:"cpu_util"`
}

// SourceOf sums up a workload's clusters. It is nil if the workload is no export.
func SourceOf(d *document.Document) *Source {
	if len(d.Sources) == 0 {
		return nil
	}
	s := &Source{Format: d.Sources[0].Format, Totals: sourceTotals(d.Sources), CPU: sourceCPU(d.Sources)}
	seen := map[SourceNote]bool{} // each cluster repeats what its export lacks
	for _, cluster := range d.Sources {
		s.StoredGB += or(cluster.StoredGB, 0)
		for _, e := range cluster.Notes {
			if note := (SourceNote{e.Kind, e.Guest, e.Detail}); note.Guest != "" || !seen[note] {
				s.Notes, seen[note] = append(s.Notes, note), true
			}
		}
	}
	slices.SortStableFunc(s.Notes, func(a, b SourceNote) int {
		return cmp.Compare(slices.Index(NoteKinds, a.Kind), slices.Index(NoteKinds, b.Kind))
	})
	for _, e := range d.Requests {
		s.VolumesGB += or(e.Count, 1) * or(e.VolumeGB, 0)
	}
	return s
}

func sourceTotals(clusters []*document.Source) (totals []SourceTotal) {
	for _, kind := range SourceKinds {
		sum := SourceTotal{Kind: kind}
		for _, cluster := range clusters {
			for _, t := range cluster.Totals {
				if t.Kind == kind {
					sum.Guests, sum.VCPUs, sum.RAMMB = sum.Guests+or(t.Guests, 0), sum.VCPUs+or(t.VCPUs, 0), sum.RAMMB+or(t.RAMMB, 0)
					sum.DisksMB, sum.ProvisionedMB, sum.InUseMB = sum.DisksMB+or(t.DisksMB, 0), sum.ProvisionedMB+or(t.ProvisionedMB, 0), sum.InUseMB+or(t.InUseMB, 0)
				}
			}
		}
		if sum.Guests > 0 {
			totals = append(totals, sum)
		}
	}
	return totals
}

func sourceCPU(clusters []*document.Source) *SourceCPU {
	var sum SourceCPU
	var cores, threads, mhz float64
	for _, cluster := range clusters {
		if c := cluster.CPU; c != nil && or(c.VCPUs, 0) > 0 && or(c.Cores, 0) > 0 {
			sum.Hosts, sum.Cores, sum.VCPUs = sum.Hosts+or(c.Hosts, 0), sum.Cores+*c.Cores, sum.VCPUs+*c.VCPUs
			cores, threads, mhz = cores+or(c.BusyCores, 0), threads+or(c.BusyThreads, or(c.BusyCores, 0)), mhz+or(c.BusyMHz, 0)
		}
	}
	if sum.VCPUs == 0 {
		return nil
	}
	vcpus := float64(sum.VCPUs)
	sum.Load, sum.MHz, sum.CoreUtil, sum.CPUUtil = cores/float64(sum.Cores), mhz/vcpus, cores/vcpus, threads/vcpus
	return &sum
}
