// Package osc reads the lists that the openstack client prints.
package osc

import (
	"regexp"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/internal/importer/internal/records"
	"github.com/novacalc/novacalc/internal/importer/internal/table"
)

// kind is one of the client's lists, known by any one of its sets of columns.
type kind struct {
	columns []string
	read    func(*row)
}

func kinds() []kind {
	return []kind{
		{[]string{"hypervisorhostname"}, readHypervisor},
		{[]string{"binary host status state"}, readService},
		{[]string{"id name status networks", "id name status host flavor", "id name status host flavorname", "id name status host flavorid",
			"id status osextsrvattrhost", "id status createdat flavor", "id status createdat flavorname", "id status created"}, readServer},
		{[]string{"name ram vcpus ispublic", "name ram vcpus osflavoraccessispublic"}, readFlavor},
		{[]string{"id name policy", "id name policies"}, readGroup},
		{[]string{"name availabilityzone hosts properties"}, readAggregate},
		{[]string{"uuid name generation", "uuid name rootprovideruuid"}, readProvider},
		{[]string{"id name diskformat"}, readImage},
		{[]string{"cores instances ram projectid", "cores instances ram keypairs"}, readQuota},
		{[]string{"resourcename defaultlimit"}, readRegisteredLimit},
		{[]string{"resourcename resourcelimit projectid"}, readLimit},
		{[]string{"servicetype maxmicroversion"}, readVersion},
	}
}

const otherHeadings = "resourceclass total reserved allocationratio usage used hypervisortype hostip resource limit"

// Reader reads the client's lists, in any of its formats.
func Reader(into *records.Set) records.Reader {
	headings := strings.Fields(otherHeadings)
	for _, kind := range kinds() {
		headings = append(headings, strings.Fields(strings.Join(kind.columns, " "))...)
	}
	return records.Reader{
		Table:     func(t *table.Table) bool { return readList(t, into) },
		IsHeading: func(cell string) bool { return slices.Contains(headings, table.Key(cell)) },
	}
}

func readList(t *table.Table, into *records.Set) bool {
	r := &row{table: t, columns: t.Columns(), into: into}
	if readDetails(r) || readQuotaRows(r) {
		return true
	}
	read := recognise(t, r.columns)
	if read != nil {
		r.each(read)
	}
	return read != nil
}

var keystoneID = regexp.MustCompile(`^[0-9a-fA-F]{32}$`)

func recognise(t *table.Table, columns table.Columns) func(*row) {
	for _, kind := range kinds() {
		if slices.ContainsFunc(kind.columns, func(keys string) bool { return columns.Has(strings.Fields(keys)...) }) {
			return kind.read
		}
	}
	// The short lists have so few columns that nothing else may stand beside them.
	only := func(keys ...string) bool { return len(columns) == len(keys) && columns.Has(keys...) }
	switch {
	case only("id", "name", "availabilityzone"), only("id", "uuid", "name", "availabilityzone"):
		return readAggregate
	case only("id", "name", "status"):
		return readImage
	case only("id", "name", "domainid", "description", "enabled"),
		only("id", "name") && len(t.Rows) > 0 && keystoneID.MatchString(columns.Cell(t.Rows[0], "id")):
		return readProject
	}
	return nil
}

// row is the current row of a list.
type row struct {
	table.Fields
	table   *table.Table
	columns table.Columns
	into    *records.Set
}

func (r *row) each(read func(*row)) {
	if len(r.table.Rows) == 0 {
		r.into.Empty = append(r.into.Empty, r.table.Name)
	}
	r.table.Each(&r.into.Problems, func(fields table.Fields) {
		r.Fields = fields
		read(r)
	})
}

// needs warns of a list that was saved without a column, and reports whether it has it.
func (r *row) needs(key, what, command string) bool {
	if !r.columns.Has(key) {
		r.into.WarnAbout(r.table.Name, "the list does not show %s; save `%s`", what, command)
	}
	return r.columns.Has(key)
}
