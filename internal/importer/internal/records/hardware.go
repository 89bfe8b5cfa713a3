package records

import (
	"math"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/internal/document"
	"github.com/novacalc/novacalc/internal/units"
)

// Disk is an OSD, or a drive that could become one. Either field may be unknown.
type Disk struct {
	Type   string
	SizeGB float64
}

// SmallestDiskBytes is below any drive, and above the virtual media of a management controller.
const SmallestDiskBytes = 4 << 30

// NewDisk describes a block device.
func NewDisk(name string, bytes Amount, rotational Flag) Disk {
	disk := Disk{Type: "ssd", SizeGB: float64(bytes) / float64(units.InGiB)}
	if rotational {
		disk.Type = "hdd"
	} else if strings.Contains(name, "nvme") {
		disk.Type = "nvme"
	}
	return disk
}

// SetOSDs describes disks by the inventory's one type and size, and reports whether
// they are alike. The mean size keeps the host's raw space.
func (f *HostFacts) SetOSDs(disks []Disk) (alike bool) {
	f.OSDs = new(int64(len(disks)))
	types := map[string]int{}
	var sized, sum, largest float64
	for _, disk := range disks {
		if disk.Type != "" {
			types[disk.Type]++
		}
		if disk.SizeGB > 0 {
			sized, sum, largest = sized+1, sum+disk.SizeGB, max(largest, disk.SizeGB)
		}
	}
	for _, kind := range []string{"nvme", "ssd", "hdd"} { // on a tie, the one that needs more of the host
		if types[kind] > types[f.OSDType] {
			f.OSDType = kind
		}
	}
	if sum >= sized && sized > 0 {
		f.OSDSizeGB = new(math.Round(sum/sized*100) / 100)
	}
	return len(types) <= 1 && sum >= 0.95*largest*sized
}

// SetSizes refuses a description that lacks either figure. The keys say where they belong.
func (f *HostFacts) SetSizes(memoryMB, cpus Amount, memoryKeys, cpuKeys, fix string) error {
	const maxMB, maxCPUs = 1e9, 1e6
	switch {
	case memoryMB < 1 || memoryMB > maxMB:
		return f.At.Problemf("no size of RAM in %s", memoryKeys).WithFix(fix)
	case cpus < 1 || cpus > maxCPUs:
		return f.At.Problemf("no count of CPUs in %s", cpuKeys).WithFix(fix)
	}
	f.MemoryMB, f.Cores = new(int64(memoryMB)), new(int64(cpus))
	return nil
}

// SetCPUInfo uses Nova's keys.
func (f *HostFacts) SetCPUInfo(arch string, flags []string) {
	info := map[string]any{}
	if arch != "" {
		info["arch"] = arch
	}
	var features []any
	for _, flag := range slices.Compact(slices.Sorted(slices.Values(flags))) {
		features = append(features, flag)
	}
	if features != nil {
		info["features"] = features
	}
	f.CPUInfo = UnlessEmpty(info)
}

// SetCPUVendor takes the kernel's name of an x86 vendor, and writes libvirt's.
func (f *HostFacts) SetCPUVendor(kernelName string) {
	if vendor := map[string]string{"GenuineIntel": "Intel", "AuthenticAMD": "AMD"}[kernelName]; vendor != "" && f.CPUInfo != nil {
		f.CPUInfo["vendor"] = vendor
	}
}

// RealName is empty for localhost, which names no machine.
func RealName(name string) string {
	name = strings.TrimSpace(name)
	if short, _, _ := strings.Cut(name, "."); strings.EqualFold(short, "localhost") {
		return ""
	}
	return name
}

// AddMachine records one machine, which is named after its file if it has no name.
// It proposes an OSD on each spare disk, except on flash beside more spinning
// disks, which usually holds their databases.
func (s *Set) AddMachine(facts HostFacts, spare []Disk) {
	switch names := NamesInPath(facts.At.File); {
	case facts.Name != "":
	case len(names) > 0:
		facts.Name = names[len(names)-1]
		s.WarnAbout(facts.Name, "named after its file, since the output of %s holds no host name", facts.Source)
	default:
		facts.Name = "node"
		s.WarnAbout(facts.At.File, "the output of %s holds no host name, so the host is called node; name the file HOST.json", facts.Source)
	}
	s.Facts = append(s.Facts, facts)
	spinning := slices.DeleteFunc(slices.Clone(spare), func(d Disk) bool { return d.Type != "hdd" })
	if 2*len(spinning) > len(spare) {
		spare = spinning
	}
	if len(spare) > 0 {
		osds := HostFacts{Host: document.Host{Name: facts.Name}, At: facts.At, Source: FromSpareDisks, FullName: facts.FullName}
		osds.SetOSDs(spare)
		s.Facts = append(s.Facts, osds)
	}
}
