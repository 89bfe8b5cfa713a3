package nova

import (
	"context"
	"fmt"
	"math"
	"net/url"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/novacalc/novacalc/internal/idle"
	"github.com/novacalc/novacalc/internal/idle/samples"
	"github.com/novacalc/novacalc/internal/importer/openstack"
)

// Poller makes samples from Nova's diagnostics, which have no history of their own.
type Poller struct {
	Client   *openstack.Client
	Dir      string             // holds a log for each server
	MaxBytes int64              // of a log
	last     map[string]reading // by server id
}

// reading keeps the CPU apart, since a hypervisor counts its busy time and not its idle time.
type reading struct {
	idle.Counters
	busySeconds float64
	cpus        int
}

// Poll reads each running server, and logs the sample since the last
// Poll. A server that cannot be read is a warning, unless none can.
func (p *Poller) Poll(ctx context.Context) (warnings []string, err error) {
	servers, err := p.Client.ActiveServers(ctx)
	if err != nil {
		return nil, err
	}
	if len(servers) == 0 {
		return []string{"this user sees no running guest"}, nil
	}
	readings, failures := p.readAll(ctx, servers)
	last, failed := p.last, 0
	p.last = map[string]reading{}
	for i, server := range servers {
		if failures[i] != nil {
			if failed++; failed == len(servers) {
				return nil, failures[i]
			}
			warnings = append(warnings[:0], fmt.Sprintf("%d of %d guests gave no diagnostics, such as %s: %v", failed, len(servers), server.Name, failures[i]))
		}
		if readings[i] == nil {
			continue
		}
		p.last[server.ID] = *readings[i]
		if sample, ok := readings[i].since(last[server.ID]); ok {
			path := filepath.Join(p.Dir, url.PathEscape(server.ID)+".csv")
			log := samples.Log{Path: path, Guest: idle.Guest{Name: server.Name, ID: server.ID}, MaxBytes: p.MaxBytes}
			if err := log.Append(sample); err != nil {
				return warnings, err
			}
		}
	}
	return warnings, nil
}

func (p *Poller) readAll(ctx context.Context, servers []openstack.LiveServer) ([]*reading, []error) {
	readings, failures := make([]*reading, len(servers)), make([]error, len(servers))
	var group errgroup.Group
	group.SetLimit(openstack.DefaultParallel)
	for i, server := range servers {
		group.Go(func() error {
			diagnostics, err := p.Client.Diagnostics(ctx, server.ID)
			if failures[i] = err; err == nil && diagnostics != nil {
				readings[i] = new(newReading(diagnostics, time.Now()))
			}
			return nil
		})
	}
	_ = group.Wait() // failures has them
	return readings, failures
}

func newReading(d *openstack.Diagnostics, at time.Time) reading {
	r := reading{Counters: idle.Counters{At: at, Totals: idle.Unmeasured()}, cpus: max(d.CPUCount, len(d.CPUs))}
	r.Sizes[idle.VCPUs] = float32(r.cpus) // what Nova calls used RAM is only the balloon's size
	// A device without counters, such as an SR-IOV port, must not hide the others' traffic.
	add := func(total *float64, counter *float64, unit float64) {
		switch {
		case counter == nil:
		case math.IsNaN(*total):
			*total = *counter / unit
		default:
			*total += *counter / unit
		}
	}
	r.busySeconds = math.NaN()
	for _, cpu := range d.CPUs {
		add(&r.busySeconds, cpu.Nanoseconds, 1e9)
	}
	totals := &r.Totals
	if len(d.NICs) == 0 {
		totals[idle.BytesReceived], totals[idle.BytesSent] = 0, 0
	}
	for _, nic := range d.NICs {
		add(&totals[idle.BytesReceived], nic.Received, 1)
		add(&totals[idle.BytesSent], nic.Sent, 1)
	}
	for _, disk := range d.Disks {
		add(&totals[idle.PagingIn], disk.Read, 1024)
		add(&totals[idle.PagingOut], disk.Written, 1024)
	}
	return r
}

// since gives no sample across a restart or a resize, or after no reading.
func (r reading) since(before reading) (idle.Sample, bool) {
	busy := r.busySeconds - before.busySeconds
	if busy < 0 || r.cpus != before.cpus || r.cpus == 0 {
		return idle.Sample{}, false
	}
	r.CPUSeconds = r.At.Sub(before.At).Seconds() * float64(r.cpus)
	r.Totals[idle.CPUIdle], before.Totals[idle.CPUIdle] = max(r.CPUSeconds-busy, 0), 0
	return r.Since(before.Counters)
}
