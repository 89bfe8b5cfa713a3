package novaconf

import (
	"cmp"
	"slices"
	"strings"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/nova"
	"github.com/novacalc/novacalc/internal/textfile"
)

// maxFileSize is some twenty times Nova's own sample file.
const maxFileSize = 4 * textfile.MiB

// Read reads the files in order, the later winning, over a release's defaults. The error lists each line
// that Nova would refuse; lines that it would pass over or misread are Mistakes.
// The Config is never nil.
func Read(release nova.Release, files ...textfile.File) (*Config, error) {
	r := &reader{Config: defaultsOf(release), byID: map[string]*option{}, found: map[*option][]assignment{}}
	r.origins = map[[2]string]Origin{}
	r.known = r.options()
	for _, o := range r.known {
		r.byID[o.id()] = o
		if o.old != "" {
			r.byID[defaultSection+"."+o.old] = o
		}
	}
	r.byID["libvirt.cpu_model"] = r.byID["libvirt.cpu_models"] // its old name, which Nova still reads
	for _, file := range files {
		r.readFile(file)
	}
	for _, o := range r.known {
		r.set(o)
	}
	r.checkCPUSets()
	slices.SortStableFunc(r.Mistakes, func(a, b Mistake) int {
		return cmp.Or(cmp.Compare(slices.Index(r.Files, a.File), slices.Index(r.Files, b.File)), cmp.Compare(a.Line, b.Line))
	})
	return r.Config, r.problems.Err()
}

type reader struct {
	*Config
	known      []*option
	byID       map[string]*option // under old names too
	found      map[*option][]assignment
	problems   diag.Problems
	expansions int
}

// sectionName folds a section as oslo.config does, for which [default] is not [DEFAULT].
func sectionName(written string) string {
	if written == defaultSection {
		return written
	}
	return strings.ToLower(written)
}

func (r *reader) readFile(file textfile.File) {
	r.Files = append(r.Files, file.Name)
	text, err := textfile.Read(file.Name, file.Data, maxFileSize)
	if err != nil {
		r.problems.Add(err)
		return
	}
	r.noteEncoding(text)
	current := map[*option]bool{} // set under its current name in this file
	for _, a := range parseINI(text, &r.problems) {
		r.noteSwallowed(a)
		id := sectionName(a.section) + "." + a.key
		o := r.byID[id]
		if o == nil {
			r.noteUnknown(a)
			continue
		}
		if _, collects := o.target.(repeated); collects {
			r.found[o] = append(r.found[o], a)
		} else if id == o.id() || !current[o] {
			r.found[o], current[o] = []assignment{a}, id == o.id()
		}
	}
}

// set gives an option the value of the lines that won.
func (r *reader) set(o *option) {
	for _, a := range r.found[o] {
		if r.notInRelease(o, a) {
			continue
		}
		value, err := r.expand(a.value(), o.section, 0)
		if err == nil {
			err = o.assign(value)
		}
		if err != nil {
			r.problems.Addf(a.Origin, "%s: %v", a.key, err)
			continue
		}
		r.origins[[2]string{o.section, o.name}] = a.Origin
		r.noteOldName(o, a)
		r.noteMisread(o, a)
		r.noteQuotaChoice(o, a)
	}
}
