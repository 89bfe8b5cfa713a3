package rvtools

import (
	"slices"
	"strings"

	"github.com/novacalc/novacalc/internal/importer/internal/table"
)

// The sheets that are read.
const (
	vInfo   = "vInfo"
	vDisk   = "vDisk"
	vCPU    = "vCPU"
	vMemory = "vMemory"
	vHost   = "vHost"
)

// sheetNames has vInfo first, since the others add to its guests.
var sheetNames = []string{vInfo, vDisk, vCPU, vMemory, vHost}

// column is a heading as RVTools 4.8 writes it.
type column string

const (
	colVM          column = "VM"
	colPowerstate  column = "Powerstate"
	colTemplate    column = "Template"
	colPlaceholder column = "SRM Placeholder"
	colCPUs        column = "CPUs"
	colMemory      column = "Memory"
	colDisks       column = "Disks"
	colTotalDisk   column = "Total disk capacity MiB"
	colProvisioned column = "Provisioned MiB"
	colInUse       column = "In Use MiB"
	colRuleKinds   column = "Cluster rule(s)"
	colRuleNames   column = "Cluster rule name(s)"
	colOS          column = "OS according to the configuration file"
	colToolsOS     column = "OS according to the VMware Tools"
	colDatacenter  column = "Datacenter"
	colCluster     column = "Cluster"
	colHost        column = "Host"
	colID          column = "VM ID"
	colUUID        column = "VM UUID"
	colServer      column = "VI SDK Server"
	colServerUUID  column = "VI SDK UUID"

	colDisk      column = "Disk"
	colCapacity  column = "Capacity MiB"
	colRaw       column = "Raw"
	colSharing   column = "Sharing mode"
	colSharedBus column = "Shared Bus"
	colPath      column = "Path"
	colDiskPath  column = "Disk Path"
	colDiskUUID  column = "Disk UUID"
	colLUN       column = "Raw LUN ID"

	colSockets     column = "Sockets"
	colSize        column = "Size MiB"
	colConsumed    column = "Consumed MiB"
	colReservation column = "Reservation"
	colLimit       column = "Limit"

	colSpeed   column = "Speed"
	colCores   column = "# Cores"
	colThreads column = "HT Active"
	colLoad    column = "CPU usage %"
	colVCPUs   column = "# vCPUs"
)

// otherHeadings are those of older versions, and those of -DBColumnNames without the sheet's name in front.
var otherHeadings = map[column]string{
	colVM: "VMName", colPowerstate: "", colTemplate: "", colPlaceholder: "", colCPUs: "", colMemory: "", colDisks: "NumVirtualDisks",
	colTotalDisk: "", colProvisioned: "", colInUse: "", colRuleKinds: "ClusterRule", colRuleNames: "ClusterRuleName",
	colOS: "OS", colToolsOS: "OSTools", colDatacenter: "", colCluster: "", colHost: "", colID: "ObjectID", colUUID: "UUID",
	colServer: "", colServerUUID: "InstanceUUID vCenterUUID",
	colDisk: "", colCapacity: "", colRaw: "", colSharing: "", colSharedBus: "ControllerSharedBus", colPath: "", colDiskPath: "", colDiskUUID: "", colLUN: "",
	colSockets: "", colSize: "", colConsumed: "", colReservation: "", colLimit: "",
	colSpeed: "CpuMhz", colCores: "NumCpuCores", colThreads: "", colLoad: "OverallCpuUsage", colVCPUs: "",
}

var columnsByKey = func() map[string]column {
	byKey := map[string]column{}
	for c, others := range otherHeadings {
		for _, heading := range append(strings.Fields(others), string(c)) {
			byKey[keyOf(heading)] = c
		}
	}
	return byKey
}()

// keyOf drops the unit: MB and MiB both mean MiB.
func keyOf(heading string) string {
	return strings.TrimSuffix(strings.TrimSuffix(table.Key(heading), "mib"), "mb")
}

// columnOf is empty for a heading that is not read.
func columnOf(heading string) column {
	key := keyOf(heading)
	if c, known := columnsByKey[key]; known {
		return c
	} else if key == "vhostname" {
		return colHost
	}
	for _, sheet := range sheetNames {
		if rest, found := strings.CutPrefix(key, strings.ToLower(sheet)); found && (sheet != vCPU || rest != "s") {
			return columnsByKey[rest]
		}
	}
	return ""
}

func isHeading(cell string) bool { return columnOf(cell) != "" }

// columns says where each column is.
type columns map[column]int

// columnsOf prefers a heading as it is written today: before the ids, a custom attribute may be called UUID or OS.
func columnsOf(header table.Row) columns {
	found := columns{}
	isToday := func(i int, c column) bool { return keyOf(header.Cells[i]) == keyOf(string(c)) }
	for i, heading := range header.Cells {
		if c := columnOf(heading); c != "" && (!found.has(c) || isToday(i, c) && !isToday(found[c], c)) {
			found[c] = i
		}
	}
	return found
}

func (cs columns) has(all ...column) bool {
	return !slices.ContainsFunc(all, func(c column) bool { _, has := cs[c]; return !has })
}

func (cs columns) hasAny(some ...column) bool {
	return slices.ContainsFunc(some, func(c column) bool { return cs.has(c) })
}

// needed are the columns without which vInfo cannot be read.
var needed = []column{colVM, colPowerstate, colCPUs, colMemory}

// sheet tells a renamed sheet by its columns. It is empty for any other.
func (cs columns) sheet() string {
	switch {
	case cs.has(needed...):
		return vInfo
	case cs.has(colVM, colCapacity) && cs.hasAny(colDisk, colRaw) && !cs.has(colConsumed):
		return vDisk
	case cs.has(colVM, colSockets, colReservation):
		return vCPU
	case cs.has(colVM, colSize, colReservation):
		return vMemory
	case cs.has(colHost, colCores, colLoad):
		return vHost
	}
	return ""
}
