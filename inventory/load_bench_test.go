package inventory

import (
	"bytes"
	"fmt"
	"io"
	"testing"

	"github.com/novacalc/novacalc/internal/document"
)

// largeFiles are 5,000 unlike hosts, the same with 100,000 running guests, and 100,000 single requests.
func largeFiles() (hosts, running, requests *document.Document) {
	hosts, running, requests = &document.Document{}, &document.Document{}, &document.Document{}
	for i := range int64(5000) {
		hosts.Hosts = append(hosts.Hosts, &document.Host{
			Name: fmt.Sprint("host-", i), MemoryMB: new(262144 + i), Cores: new(48 + i%32), OSDs: new(i % 12),
			DiskGB: new(4000 + i), Rack: fmt.Sprint("r", i/20), Storage: "ceph", Traits: []string{"HW_CPU_X86_AVX2"},
		})
	}
	running.Hosts = hosts.Hosts
	for i := range 100_000 {
		name := fmt.Sprint("guest-", i)
		spec := document.Spec{Flavor: document.FlavorRef{Name: builtInFlavors()[i%5].Name}, Project: fmt.Sprint("project-", i%50)}
		requests.Requests = append(requests.Requests, &document.Request{Name: name, Spec: spec})
		running.Instances = append(running.Instances, &document.Instance{Name: name, ID: generatedID(name, 0), Host: hosts.Hosts[i%5000].Name, Spec: spec})
	}
	return hosts, running, requests
}

func BenchmarkLoad(b *testing.B) {
	hosts, running, requests := largeFiles()
	asJSON, asYAML := (*document.Document).WriteJSON, (*document.Document).WriteYAML
	text := func(d *document.Document, write func(*document.Document, io.Writer) error) []byte {
		var buffer bytes.Buffer
		if err := write(d, &buffer); err != nil {
			b.Fatal(err)
		}
		return buffer.Bytes()
	}
	for _, c := range []struct {
		name                string
		inventory, workload []byte
	}{
		{"requests.json", text(hosts, asJSON), text(requests, asJSON)},
		{"running.json", text(running, asJSON), nil},
		{"running.yaml", text(running, asYAML), nil},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				in := Input{Inventory: []File{{Name: "inventory", Data: bytes.NewReader(c.inventory)}}}
				if c.workload != nil {
					in.Workload = []File{{Name: "workload", Data: bytes.NewReader(c.workload)}}
				}
				if _, err := Load(in); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// BenchmarkLoadHistory adds 200,000 deleted guests to the 100,000 that run.
func BenchmarkLoadHistory(b *testing.B) {
	_, d, _ := largeFiles()
	for i := range 200_000 {
		like := d.Instances[i/2]
		d.Deleted = append(d.Deleted, &document.DeletedInstance{
			Name: like.Name, ID: generatedID(like.Name, i+1), Host: like.Host, Spec: like.Spec, Created: "2026-01-01T00:00:00Z", Deleted: "2026-02-01T00:00:00Z",
		})
	}
	var text bytes.Buffer
	if err := d.WriteYAML(&text); err != nil {
		b.Fatal(err)
	}
	for _, skip := range []bool{true, false} {
		b.Run(fmt.Sprint("skip=", skip), func(b *testing.B) {
			for b.Loop() {
				if _, err := Load(Input{Inventory: []File{{Name: "inventory", Data: bytes.NewReader(text.Bytes())}}, SkipHistory: skip}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
