// Package tune applies the calculator to every host of a cloud: Advise gives the
// settings that each should have, and Audit finds where the real ones differ.
package tune

import (
	"fmt"
	"math"
	"slices"

	"github.com/novacalc/novacalc/calc"
	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/inventory"
)

// Options are the calculator's assumptions. The zero value gives the settings
// that inventory.Load fills in.
type Options inventory.Assumptions

// Advice is the calculator's answer for a whole cloud.
type Advice struct {
	OK      bool       `json:"ok"` // every host with OSDs passes the calculator's checks
	Profile string     `json:"profile"`
	Guest   calc.Guest `json:"guest"`
	// Where the average guest's figures come from; empty for one that Options gave.
	GuestRAMFrom  inventory.GuestOrigin `json:"guest_ram_from"`
	GuestUtilFrom inventory.GuestOrigin `json:"guest_util_from"`
	Hosts         []HostAdvice          `json:"hosts"` // those that run Ceph, in inventory order
	Groups        []Group               `json:"groups"`
	WithoutOSDs   []string              `json:"without_osds"` // these get no advice
	Notes         []string              `json:"notes"`
	Warnings      []string              `json:"-"`

	unusedOptions []string
}

// HostAdvice is one host's settings.
type HostAdvice struct {
	Name                 string  `json:"name"`
	ReservedHostMemoryMB int64   `json:"reserved_host_memory_mb"`
	CPUAllocationRatio   float64 `json:"cpu_allocation_ratio"`
	RAMAllocationRatio   float64 `json:"ram_allocation_ratio"`
	GuestsByMemory       int64   `json:"guests_by_memory"`
	GuestVCPUs           int64   `json:"guest_vcpus"`
	OK                   bool    `json:"ok"`
	Group                int     `json:"group"` // index in Advice.Groups
}

// Group is hosts that get the same advice. Their RAM may differ by too little to change the advice;
// Node and Result are then the first host's.
type Group struct {
	Hosts []string `json:"hosts"`
	inventory.Advice
	Note string `json:"note,omitempty"` // why the reserve was raised
	// ReservesCPUs is true where reserved_host_cpus is set now, and should be 0.
	ReservesCPUs bool `json:"reserves_cpus"`
}

// Advise runs the calculator for each host that runs Ceph. Load the cloud
// AsConfigured, or a host that is too small stops the loading instead.
func Advise(cloud *inventory.Cloud, options Options) (Advice, error) {
	isMeasured := cloud.Guest.RAMFrom == inventory.GuestMeasured && options.Guest.RAMGB == 0
	if m := cloud.MeasureGuest(); isMeasured && m != nil && options.Guest.VCPUs == 0 {
		options.Guest.VCPUs = int64(math.Round(m.VCPUs))
	}
	advice := Advice{
		OK: true, Profile: cloud.Profile, Guest: inventory.Assumptions(options).GuestOf(cloud),
		Hosts: []HostAdvice{}, Groups: []Group{}, WithoutOSDs: []string{}, Notes: []string{},
	}
	if options.Guest.RAMGB == 0 {
		advice.GuestRAMFrom = cloud.Guest.RAMFrom
	}
	if options.Guest.CPUUtil == 0 {
		advice.GuestUtilFrom = cloud.Guest.UtilFrom
	}
	groupOf := map[groupKey]int{}
	for _, host := range cloud.Hosts {
		if !cloud.GetsAdvice(host) {
			if host.OSDs == 0 {
				advice.WithoutOSDs = append(advice.WithoutOSDs, host.Name)
			}
			continue
		}
		own, err := options.calculate(cloud, host, advice.Guest)
		if err != nil {
			return Advice{}, err
		}
		i, seen := groupOf[own.groupKey()]
		if !seen {
			i, groupOf[own.groupKey()] = len(advice.Groups), len(advice.Groups)
			own.Note = own.WhyRaised()
			advice.Groups = append(advice.Groups, own)
		}
		advice.Groups[i].Hosts = append(advice.Groups[i].Hosts, host.Name)
		advice.Hosts = append(advice.Hosts, HostAdvice{
			host.Name, own.ReservedHostMemoryMB, own.CPUAllocationRatio, own.RAMAllocationRatio,
			own.GuestsByMemory, own.GuestVCPUs, own.OK(), i,
		})
		advice.OK = advice.OK && own.OK()
	}
	advice.addNotes(cloud, options)
	return advice, nil
}

func (o Options) calculate(cloud *inventory.Cloud, host *inventory.Host, guest calc.Guest) (Group, error) {
	o.Guest = guest
	advice, err := cloud.Advise(host, inventory.Assumptions(o))
	return Group{Advice: advice, ReservesCPUs: host.Settings.ReservedCPUs.Value > 0}, err
}

// groupKey is what the hosts of a group share.
type groupKey struct {
	cores, shared, guests, reservedMB int64
	cpuRatio                          float64
	osds, problems                    int
	constants                         calc.Constants
	ok, deployable, reservesCPUs      bool
}

func (g Group) groupKey() groupKey {
	return groupKey{
		g.Node.Cores, g.Node.SharedCores(), g.GuestsByMemory, g.ReservedHostMemoryMB, g.CPUAllocationRatio, g.Node.OSDs, len(g.Problems),
		g.Constants, g.OK(), g.Deployable(), g.ReservesCPUs,
	}
}

func (a *Advice) addNotes(cloud *inventory.Cloud, options Options) {
	a.unusedOptions = options.unused(cloud.Profile)
	a.Warnings = append(a.groupWarnings(), a.cpuSetWarnings(cloud)...)
	a.warnOfAutotune(cloud)
	if len(cloud.Hosts) == 0 && len(cloud.Templates) > 0 {
		var templates []string
		for _, template := range cloud.Templates {
			templates = append(templates, template.Name)
		}
		a.Warnings = append(a.Warnings, "templates (count: 0) get no advice: give "+names(templates)+" a count")
	}
	var allowedTooLittle []string
	for _, host := range cloud.Hosts {
		if cloud.Profile == calc.AutoProfile && cloud.GetsAdvice(host) && host.AllowsOSDsTooLittle() {
			allowedTooLittle = append(allowedTooLittle, host.Name)
		}
	}
	if len(allowedTooLittle) > 0 {
		a.Notes = append(a.Notes, "osd_ram_gb is less than an OSD takes on "+names(allowedTooLittle)+
			", so the memory target plus 20% is counted. If Ceph's target is lower, give it as osd_memory_target_gb.")
	}
	if len(a.WithoutOSDs) > 0 {
		a.Notes = append(a.Notes, "No calculated advice for hosts without OSDs: "+names(a.WithoutOSDs)+".")
	}
}

// unused warns of the options that a profile does not read.
func (o Options) unused(profile string) []string {
	var warnings []string
	if o.OSDType != "" && profile == calc.RedHatProfile {
		warnings = append(warnings, "--osd-type changes nothing under the redhat profile: use --profile auto")
	}
	if o.OSDsPerDevice != 0 && (profile == calc.RedHatProfile || profile == calc.CephProfile) {
		warnings = append(warnings, "--osds-per-device changes nothing under the "+profile+" profile")
	}
	return warnings
}

// groupWarnings name each kind of problem once, with the figures of the first hosts that have it.
func (a *Advice) groupWarnings() []string {
	var first []calc.Problem
	hosts := map[calc.ProblemKind][]string{}
	unlike := map[calc.ProblemKind]bool{}
	for _, group := range a.Groups {
		for _, problem := range group.Problems {
			if problem.Fatal {
				continue
			}
			if hosts[problem.Kind] == nil {
				first = append(first, problem)
			}
			hosts[problem.Kind] = append(hosts[problem.Kind], group.Hosts...)
			unlike[problem.Kind] = unlike[problem.Kind] || !slices.Contains(first, problem)
		}
	}
	warnings := slices.Clone(a.unusedOptions)
	for _, problem := range first {
		where := names(hosts[problem.Kind])
		if unlike[problem.Kind] {
			where += " (the figures are " + hosts[problem.Kind][0] + "'s)"
		}
		warnings = append(warnings, where+": "+problem.Message)
	}
	return warnings
}

// cpuSetWarnings are for hosts where guests do not share all cores with Ceph,
// as every profile but auto assumes.
func (a *Advice) cpuSetWarnings(cloud *inventory.Cloud) []string {
	if cloud.Profile == calc.AutoProfile {
		return nil
	}
	var found diag.Warnings
	advised := a.Hosts
	for _, host := range cloud.Hosts {
		if !cloud.GetsAdvice(host) {
			continue
		}
		group, layout := a.Groups[advised[0].Group], layoutOf(host, cloud.Conf)
		advised = advised[1:]
		if layout.shared == 0 || layout.shared == host.Cores && layout.outside == 0 {
			continue
		}
		const assumption = "{}: the CPU ratio assumes that guests share all cores with Ceph, but they share only %d; "
		if ratio := layout.ratio(group, a.Guest.CPUUtil); ratio > 0 {
			found.About(host.Name, fmt.Sprintf(assumption+"for those alone it would be %s", layout.shared, Ratio(ratio)))
		} else {
			found.About(host.Name, fmt.Sprintf(assumption+"Ceph needs all of those", layout.shared))
		}
	}
	return found.Lines()
}
