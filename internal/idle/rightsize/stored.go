package rightsize

import (
	"bytes"
	"errors"
	"io"

	json "github.com/go-json-experiment/json/v1"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/idle"
	"github.com/novacalc/novacalc/internal/textfile"
)

// version is that of Advice as JSON.
const version = 1

// Read adds the guests of advice that was saved as JSON. People edit it, so the totals are worked out anew.
func (a *Advice) Read(name string, data io.Reader) error {
	text, err := textfile.Read(name, data, 128*textfile.MiB)
	if err != nil {
		return err
	}
	at := diag.Position{File: name}
	const rewrite = "write it with `novacalc rightsize -o json`"
	var head struct {
		Version int `json:"version"`
	}
	if err := json.Unmarshal(text.Data, &head); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			at.Line = 1 + bytes.Count(text.Data[:min(int(syntax.Offset), len(text.Data))], []byte("\n"))
		}
		return at.Problemf("cannot read the advice: %v", err).WithFix(rewrite)
	}
	if head.Version > version {
		return at.Problemf("this advice is of version %d, and this novacalc reads version %d", head.Version, version).WithFix("upgrade novacalc")
	}
	var saved struct {
		Advice
		Warnings []string `json:"warnings"`
	}
	decoder := json.NewDecoder(bytes.NewReader(text.Data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&saved); err != nil {
		return at.Problemf("this is not the advice of rightsize: %v", err).WithFix(rewrite)
	}
	if saved.Guests == nil {
		return at.Problemf(`there is no list "guests" of sizes`).WithFix(rewrite)
	}
	for i, g := range saved.Guests {
		switch {
		case g.Guest == idle.Guest{}:
			return at.Problemf("guest number %d needs a name or an id", i+1)
		case min(g.VCPUs, g.RAMMB, g.Now.VCPUs, g.Now.RAMMB) < 0 || g.MeanVCPUs != nil && *g.MeanVCPUs < 0:
			return at.Problemf("guest %s has a negative figure", diag.Quote(g.Name))
		case g.Now.VCPUs > 0 && g.VCPUs > g.Now.VCPUs || g.Now.RAMMB > 0 && g.RAMMB > g.Now.RAMMB:
			return at.Problemf("guest %s would grow, and advice only shrinks", diag.Quote(g.Name)).WithFix("give it a larger flavor in the inventory or workload")
		}
	}
	a.Rule, a.PeakFactor = saved.Rule, max(a.PeakFactor, saved.PeakFactor, 1)
	a.Guests, a.Warnings = append(a.Guests, saved.Guests...), append(a.Warnings, saved.Warnings...)
	a.summarise()
	return nil
}
