package novaconf

import (
	"fmt"
	"strings"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/textfile"
)

const maxMistakes = 100

func (m Mistake) String() string {
	return m.Origin.String() + ": " + m.Message
}

func (r *reader) note(kind MistakeKind, a assignment, option, format string, args ...any) {
	if len(r.Mistakes) < maxMistakes {
		r.Mistakes = append(r.Mistakes, Mistake{
			Origin: a.Origin, Kind: kind, Written: a.key, Option: option, Value: a.lines[0],
			Message: fmt.Sprintf(format, args...),
		})
	}
}

func (r *reader) noteEncoding(text textfile.Text) {
	if text.Recoded {
		r.note(Refused, assignment{Origin: Origin{File: text.Name, Line: 1}, lines: []string{""}}, "",
			"%s, which has a byte-order mark or is not UTF-8; save it as UTF-8 without one", refused)
	}
}

// noteUnknown looks for the option that an ignored line was meant to set.
func (r *reader) noteUnknown(a assignment) {
	if len(r.Mistakes) >= maxMistakes {
		return
	}
	section := sectionName(a.section)
	if o := r.byID[defaultSection+"."+a.key]; o != nil && section == "default" {
		r.note(LowerCaseDefault, a, o.name, "Nova ignores %s under [%s]; write [DEFAULT] in capitals", a.key, a.section)
		return
	}
	o := r.meantBy(section, a.key)
	switch {
	case o == nil:
	case o.section == section:
		r.note(MisnamedOption, a, o.name, "Nova ignores %s; the option is %s", diag.Quote(a.key), o.name)
	case o.name == a.key:
		r.note(WrongSection, a, o.name, "Nova ignores %s under %s; it belongs under [%s]", a.key, diag.Quote("["+a.section+"]"), o.section)
	default:
		r.note(MisnamedOption, a, o.name, "Nova ignores %s; the option is %s under [%s]", diag.Quote(a.key), o.name, o.section)
	}
}

// meantBy is strict where a name is short or the section is another, since
// Nova has hundreds of options that novacalc does not know.
func (r *reader) meantBy(section, key string) *option {
	const distinctive = len("isolated_hosts")
	key = diag.Fold(key)
	var near []string
	for _, o := range r.known {
		here := o.section == diag.Fold(section)
		if (key == o.name || key == o.old && key != "") && (here || len(key) >= distinctive) {
			return o
		}
		if len(key) >= distinctive && len(o.name) >= distinctive && (here || o.section == defaultSection && strings.EqualFold(section, defaultSection)) {
			near = append(near, o.name)
		}
	}
	nearest := diag.Nearest(key, near)
	for _, o := range r.known {
		if o.name == nearest {
			return o
		}
	}
	return nil
}

// noteSwallowed finds options that are indented, and so part of the value above them.
func (r *reader) noteSwallowed(a assignment) {
	for i, line := range a.lines[1:] {
		key, value, _ := cutAssignment(line)
		if o := r.byID[sectionName(a.section)+"."+key]; o != nil {
			swallowed := assignment{Origin{File: a.File, Line: a.Line + 1 + i}, a.section, key, []string{value}}
			r.note(Misread, swallowed, o.name, "%s is indented, so Nova reads it as part of the value on line %d; start it in column 1", key, a.Line)
		}
	}
}

func (r *reader) noteOldName(o *option, a assignment) {
	// Nova still takes pci_alias and the quotas, and the choice of driver has no newer home.
	if sectionName(a.section) != o.section && o.section != "pci" && o.section != quotaSection && o.name != "driver" && o.name != "host_manager" {
		r.note(OldName, a, o.name, "[DEFAULT] %s is applied here, but current Nova ignores it; it is now %s under [%s]", a.key, o.name, o.section)
	}
}

// noteMisread finds text that Nova takes as it stands, though it was probably not meant so.
func (r *reader) noteMisread(o *option, a assignment) {
	value := a.value()
	_, isList := o.target.(*[]string)
	switch {
	case o.section == "pci": // JSON, in which all of these are in order
	case strings.HasPrefix(o.name, "initial_") && o.text() == "0":
		r.note(Misread, a, o.name, "%s = 0 would leave a new host no capacity, so Nova's default is used here; take the line out", a.key)
	case trailingNote.MatchString(value):
		r.note(Misread, a, o.name, "Nova takes the comment after %s for part of its value; put it on a line of its own", a.key)
	case strings.ContainsAny(value, curlyQuotes):
		r.note(Misread, a, o.name, "Nova takes the curly quotes for part of the value of %s; take them out", a.key)
	case isList && strings.ContainsAny(value, `"'[]`):
		r.note(Misread, a, o.name, "Nova takes quotes and brackets for part of the items of %s; write a,b,c", a.key)
	}
}
