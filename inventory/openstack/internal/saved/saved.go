// Package saved reads the files that operators have at hand into the records of an import.
package saved

import (
	"errors"

	"github.com/novacalc/novacalc/inventory"
	"github.com/novacalc/novacalc/inventory/openstack/internal/records"
)

// Read adds what the files say to the set, which may already hold a live import. PENDING.
func Read(files []inventory.File, into *records.Set) error {
	if len(files) == 0 {
		return nil
	}
	return errors.New("PENDING")
}
