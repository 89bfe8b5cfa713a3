package trace

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/inventory"
)

// rowReader is one pass over a file's rows.
type rowReader struct {
	*file
	key []byte
	// Rows near each other often have the same date, and some spellings are slow to read.
	lastText [fields]string
	lastTime [fields]int64
}

func (p *rowReader) read(cells []string, line int) (r row, err error) {
	r = row{name: p.cell(cells, name), id: p.cell(cells, id), line: int32(line), deleted: never}
	start, end := p.cell(cells, created), p.cell(cells, deleted)
	switch r.name, r.resize = cmp.Or(r.name, r.id), p.cell(cells, resized) != ""; {
	case r.resize && start+end != "":
		return r, errors.New("a resize is a row of its own, with the guest's name, its new size and the date under resized; leave created and deleted empty there")
	case r.resize && r.name == "":
		return r, errors.New("the row does not say which guest is resized; give its name")
	case r.resize:
		r.at, err = p.date(cells, resized)
	case start == "":
		return r, errors.New("the row has no date under created; give one, or remove a row that is not a guest")
	default:
		r.at, err = p.date(cells, created)
	}
	if err == nil && end != "" {
		if r.deleted, err = p.date(cells, deleted); err == nil && r.deleted < r.at {
			return r, fmt.Errorf("guest %s is deleted at %s, before it is created at %s; correct one of the dates", diag.Quote(r.name), end, start)
		}
	}
	if err == nil {
		r.spec, err = p.spec(cells)
	}
	return r, err
}

func (p *rowReader) date(cells []string, f field) (int64, error) {
	text := p.cell(cells, f)
	if text == p.lastText[f] {
		return p.lastTime[f], nil
	}
	moment, isCount := countedTime(text)
	if !isCount {
		var err error
		if moment, err = p.order.Date(text); err != nil {
			return 0, fmt.Errorf("%s: %w", headings[f][0], err)
		}
	}
	if moment.Before(earliest) || moment.After(latest) {
		return 0, fmt.Errorf("%s: %s is not between 1970 and 2200; leave deleted empty for a guest that still runs", headings[f][0], diag.Quote(text))
	}
	p.lastText[f], p.lastTime[f] = text, moment.UnixNano()
	return p.lastTime[f], nil
}

// countedTime reads Unix time in seconds or a finer unit, and a spreadsheet's count of days. Their size tells them apart.
func countedTime(text string) (time.Time, bool) {
	if strings.ContainsAny(text, "-/:eE") {
		return time.Time{}, false
	}
	const daysTo1970 = 25569
	switch count, _ := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64); {
	case count > 36000 && count < 60000:
		return time.Unix(int64(math.Round((count-daysTo1970)*86400)), 0), true
	case count >= 1e8 && count < 1e10:
		return time.UnixMicro(int64(math.Round(count * 1e6))), true
	case count >= 1e11 && count < 1e13:
		return time.UnixMilli(int64(count)), true
	case count >= 1e14 && count < 1e16:
		return time.UnixMicro(int64(count)), true
	case count >= 1e17 && count < 9e18:
		return time.UnixMicro(int64(math.Round(count / 1e3))), true
	}
	return time.Time{}, false
}

// spec reads each way to write a guest once. Passes after the first find them all known.
func (p *rowReader) spec(cells []string) (int32, error) {
	p.key = p.key[:0]
	for f := flavor; f < fields; f++ {
		if i := p.of[f]; i >= 0 && i < len(cells) {
			p.key = append(append(p.key, cells[i]...), 0)
		}
	}
	if number, known := p.written[string(p.key)]; known {
		return number, nil
	} else if p.checked {
		return 0, errChanged
	}
	spec := inventory.Spec{Zone: strings.Clone(p.cell(cells, zone))}
	var err error
	if spec.Project, err = p.cloud.ProjectRef(strings.Clone(p.cell(cells, project))); err != nil {
		return 0, err
	}
	if spec.Flavor, err = p.flavor(cells); err != nil {
		return 0, err
	}
	if name := p.cell(cells, group); name != "" {
		if spec.Group, err = p.cloud.Group(name); err != nil {
			return 0, fmt.Errorf("%w (its policy must be under server_groups in the inventory)", err)
		}
	}
	p.written[string(p.key)] = p.numbers.of(spec)
	return p.written[string(p.key)], nil
}

// size is a flavor as a row gives it.
type size struct {
	name                 string
	vcpus, ramMB, diskGB int64
}

// flavor is the inventory's flavor of that name, with any sizes that the row gives, or else one of the row's sizes alone.
func (p *rowReader) flavor(cells []string) (*inventory.Flavor, error) {
	made, named := inventory.Flavor{}, p.cell(cells, flavor)
	hasSizes := p.cell(cells, vcpus) != "" && p.cell(cells, ram) != ""
	listed, err := p.listedFlavor(named)
	switch {
	case err == nil:
		made = *listed
	case hasSizes:
	case named != "":
		return nil, err
	default:
		return nil, errors.New("the row gives no size; give a flavor, or both vcpus and ram_gb")
	}
	if err := cmp.Or(p.amount(cells, vcpus, &made.VCPUs), p.amount(cells, ram, &made.RAMMB), p.amount(cells, disk, &made.DiskGB)); err != nil {
		return nil, err
	}
	if listed != nil && made.VCPUs == listed.VCPUs && made.RAMMB == listed.RAMMB && made.DiskGB == listed.DiskGB {
		return listed, nil
	}
	if made.Name = strings.Clone(named); named == "" {
		if made.Name = fmt.Sprintf("%dvcpu-%dmb", made.VCPUs, made.RAMMB); made.DiskGB > 0 {
			made.Name += fmt.Sprintf("-%dgb", made.DiskGB)
		}
	}
	key := size{made.Name, made.VCPUs, made.RAMMB, made.DiskGB}
	if p.flavors[key] == nil {
		p.flavors[key] = &made
	}
	return p.flavors[key], nil
}

// listedFlavor remembers its answers, since a look-up goes through all of the cloud's guests.
func (p *rowReader) listedFlavor(name string) (*inventory.Flavor, error) {
	found, known := p.listed[name]
	if !known {
		found.flavor, found.err = p.cloud.Flavor(name)
		p.listed[strings.Clone(name)] = found
	}
	return found.flavor, found.err
}

// amount sets the target if the row has the field.
func (p *rowReader) amount(cells []string, f field, target *int64) (err error) {
	text, least := p.cell(cells, f), int64(1)
	_, written := units.CutUnit(text)
	switch {
	case text == "":
		return nil
	case f == vcpus:
		*target, err = units.Integer(text)
	case f == disk:
		least = 0
		*target, err = sizeIn(units.InGiB, text, p.unit[disk])
	case p.unit[ram] == 0 && written == 0:
		err = fmt.Errorf("%s has no unit; name the column ram_gb or ram_mb", diag.Quote(text))
	default:
		*target, err = sizeIn(units.InMiB, text, cmp.Or(p.unit[ram], written))
	}
	if err == nil && (*target < least || *target > math.MaxInt32) {
		err = fmt.Errorf("%s is not a size that a flavor can have", diag.Quote(text))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", p.header[p.of[f]], err)
	}
	return nil
}

// sizeIn gives a cell in Nova's unit. One in another unit, such as 0.6 GiB of RAM, is rounded up.
func sizeIn(unit units.Unit, text string, column units.Unit) (int64, error) {
	if column == unit {
		return units.WholeSize(text, unit)
	}
	value, err := units.Size(text, column)
	return int64(max(-1, min(math.Ceil(value*float64(column/unit)-1e-6), math.MaxInt32+1))), err
}
