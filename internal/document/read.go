package document

import (
	"bytes"
	"io"
	"regexp"
	"strings"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/textfile"
)

// The limits of what is read. The struct tags hold those of single numbers.
const (
	MaxHosts  = 100_000
	MaxGuests = 5_000_000

	maxFileSize   = 256 * textfile.MiB
	maxListLength = 1_000_000
	maxTextLength = 64 << 10
	maxNameLength = 300 // characters: Nova allows 255
	maxDocuments  = 1000
	maxDepth      = 32
	maxValues     = 25_000_000 // in one file; a list entry counts twice, and a mapping as mappingCost
	mappingCost   = 8
)

// Read reads a YAML or JSON file: one document, or several if YAML's --- parts
// them, or none if it is empty. What is wrong is added to problems, and the
// documents then lack those values.
func Read(name string, r io.Reader, problems *diag.Problems) []*Document {
	text, err := textfile.Read(name, r, maxFileSize)
	if err != nil {
		problems.Add(err)
		return nil
	}
	return readDocuments(name, text.Data, problems)
}

func readDocuments(name string, data []byte, problems *diag.Problems) []*Document {
	read := parse(name, data)
	found := &read.problems
	if read.fatal != nil {
		found, read.documents = &diag.Problems{}, nil
		found.Add(read.fatal)
	}
	found.NoteTypography(data)
	problems.AddAll(found)
	return read.documents
}

var novaConfSection = regexp.MustCompile(`(?m)^\[(DEFAULT|filter_scheduler)\]$`)

// parse tries JSON first where it may be JSON, since that is many times faster.
func parse(name string, data []byte) *decoder {
	start := bytes.TrimSpace(data)
	if !bytes.HasPrefix(start, []byte("{")) {
		d := readYAML(name, data)
		if d.fatal != nil && novaConfSection.Match(data[:min(len(data), pieceSize)]) {
			d.fatal = d.at(0).Problemf("this looks like a nova.conf, not YAML or JSON").WithFix("give it with --nova-conf")
		}
		return d
	}
	asJSON := readJSON(name, data)
	if !asJSON.malformed {
		return asJSON
	}
	asYAML := readYAML(name, data)
	quotedKey := bytes.HasPrefix(bytes.TrimSpace(start[1:]), []byte(`"`))
	if asYAML.fatal != nil && (quotedKey || strings.HasSuffix(name, ".json")) {
		return asJSON
	}
	return asYAML
}

// kind is the shape of a value.
type kind int

const (
	nullKind  kind = iota // null or ~
	emptyKind             // a YAML key with nothing after it
	scalarKind
	listKind
	mappingKind
)

func (k kind) String() string {
	return [...]string{"null", "nothing", "a single value", "a list", "a mapping"}[k]
}

// cursor walks a file's values, so that one decoder serves JSON and YAML.
// After peek, exactly one of the other methods consumes the value; the
// callbacks must consume one value each. Once the decoder has failed, every
// value is null.
type cursor interface {
	peek() (kind, int)
	scalar() (text string, quoted bool)
	items(each func())
	pairs(each func(key string, line int))
	skip()
}
