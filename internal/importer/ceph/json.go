package ceph

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/importer/internal/records"
)

// One of these is near the top of each of Ceph's JSON outputs, even with its keys sorted. The first are Ceph's alone.
var (
	ownKeys = []string{
		`"cluster_fingerprint"`, `"backfillfull_ratio"`, `"crush_weight"`, `"stats_by_class"`, `"pg_placement_num"`,
		`"osd_objectstore"`, `"can_update_at_runtime"`, `"min_mon_release"`, `"ok_to_stop"`,
	}
	hints = append([]string{
		`"fsid"`, `"osd.`, `"osd"`, `"type_id"`, `"stray"`, `"total_bytes"`, `"pool_name"`, `"rule_id"`, `"section"`, `"mem_total_kb"`, `"plugin"`, `"pg_stats"`,
	}, ownKeys...)
)

var (
	// Other lines may stand around the JSON: a prompt, cephadm's chatter, or a report's checksum.
	valueStart = regexp.MustCompile(`(?m)^[ \t]*(?:report \d+ *)?(\{\s*"|\[\s*\{)`)
	unread     = regexp.MustCompile(`\A\{\s*"(?:ok_to_stop|pg_ready|pg_stats)"`)
)

// readJSON gives nothing for a file that is not Ceph's. A file may hold the output of several commands.
func readJSON(name string, text []byte) (outputs []*output, err error) {
	head := bytes.ToLower(records.Head(text))
	inHead := func(hint string) bool { return bytes.Contains(head, []byte(hint)) }
	if !slices.ContainsFunc(hints, inHead) {
		return nil, nil
	}
	at := diag.Position{File: name, Line: 1}
	if err := records.CheckSize(at, text); err != nil {
		return nil, err
	}
	for text = withoutInfinities(text); ; {
		start := len(text)
		if match := valueStart.FindSubmatchIndex(text); match != nil {
			start = match[2]
		}
		if stray := bytes.Index(text[:start], []byte(`":`)); stray >= 0 && len(outputs) > 0 {
			return nil, lineIn(at, text, stray).Problemf("not valid JSON: this is outside its brackets")
		} else if start == len(text) || stray >= 0 {
			return outputs, nil
		}
		at, text = lineIn(at, text, start), text[start:]
		found, length, err := decode(at, text)
		switch {
		case len(found)+len(outputs) == 0 && (err == nil || !slices.ContainsFunc(ownKeys, inHead)):
			return nil, nil
		case err != nil:
			return nil, err
		case len(found) == 0:
			return nil, at.Problemf("this follows Ceph's output, and is none that novacalc reads").WithFix("give it a file of its own")
		}
		outputs, at, text = append(outputs, found...), lineIn(at, text, length), text[length:]
	}
}

// lineIn is the position of an offset in text that starts at at.
func lineIn(at diag.Position, text []byte, offset int) diag.Position {
	at.Line += bytes.Count(text[:min(offset, len(text))], []byte("\n"))
	return at
}

// decode reads the value that text starts with. With an error, it still gives what could be told to be Ceph's.
func decode(at diag.Position, text []byte) (found []*output, length int, err error) {
	var decoder *jsontext.Decoder
	read := func(into any) error {
		decoder = jsontext.NewDecoder(bytes.NewBuffer(text), records.LenientJSON)
		return json.UnmarshalDecode(decoder, into)
	}
	var rows []*row
	switch o := (&output{at: at}); {
	case unread.Match(records.Head(text)):
		o.skip, found, err = true, []*output{o}, read(new(jsontext.Value))
	case text[0] == '[':
		err = read(&rows)
	default:
		if err = read(o); o.kind() != foreignKind {
			found = []*output{o}
			break
		}
		// One rule, or one OSD's metadata, is printed without a list.
		rows = []*row{{}}
		if asRow := read(rows[0]); rows[0].kind() != foreignKind {
			err = asRow
		}
	}
	return append(found, rowsOf(at, rows)...), int(decoder.InputOffset()), explain(at, text, err)
}

func explain(at diag.Position, text []byte, err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return lineIn(at, text, len(bytes.TrimSpace(text))).Problemf("the JSON is cut off").WithFix("save the whole output again")
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return lineIn(at, text, int(syntax.ByteOffset)).Problemf("not valid JSON: %v", syntax.Err).WithFix("save the output again, without its standard error")
	}
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		return records.WrongValue(lineIn(at, text, int(wrong.ByteOffset)), "", wrong)
	}
	return err
}

// withoutInfinities writes 0 over the bare inf and nan that Ceph prints for scores and variances, none of which is read.
func withoutInfinities(text []byte) []byte {
	shared := true
	for _, word := range []string{"inf", "nan"} {
		for end := 0; ; {
			i := bytes.Index(text[end:], []byte(word))
			if i < 0 {
				break
			}
			i, end = end+i, end+i+len(word)
			if bytes.HasSuffix(bytes.TrimRight(text[:i], " -"), []byte(`":`)) {
				if shared {
					text, shared = bytes.Clone(text), false
				}
				copy(text[i:], "0  ")
			}
		}
	}
	return text
}
