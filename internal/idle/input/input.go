// Package input opens what an idle command names: the samples, the rule, or saved verdicts.
package input

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/novacalc/novacalc/internal/diag"
	"github.com/novacalc/novacalc/internal/idle"
	"github.com/novacalc/novacalc/internal/idle/learn"
	"github.com/novacalc/novacalc/internal/idle/prometheus"
	"github.com/novacalc/novacalc/internal/idle/rightsize"
	"github.com/novacalc/novacalc/internal/idle/samples"
	"github.com/novacalc/novacalc/internal/importer/rvtools"
	"github.com/novacalc/novacalc/internal/textfile"
	"github.com/novacalc/novacalc/internal/units"
	"github.com/novacalc/novacalc/inventory"
)

// Options say where the samples are and how to classify them. Start from Defaults.
type Options struct {
	Files      []string // and directories; "-" is Stdin
	Stdin      io.Reader
	Prometheus prometheus.Server
	Window     idle.Window
	Progress   func(guests, total int)

	Rule  string // default, fermicloud or an expression
	Model string // a file, in place of Rule
	// These two do not apply to the default rule.
	Alpha      float64
	QuietHours int
}

// Defaults classify the last week by the default rule.
func Defaults() Options {
	return Options{
		Prometheus: prometheus.Server{Exporter: "all", Step: 5 * time.Minute},
		Window:     idle.Window{Hours: idle.HoursInWeek, Earlier: true},
		Progress:   func(int, int) {},
		Rule:       "default", Alpha: idle.DefaultAlpha, QuietHours: 1,
	}
}

// Source is the files or the Prometheus server.
func (o *Options) Source() (idle.Source, error) {
	source := samples.Files(o.Files, o.Stdin)
	switch {
	case o.Prometheus.URL == "" && len(o.Files) == 0:
		return nil, errors.New("no samples: name CSV files or a directory of them, or give --prometheus URL; `novacalc idle sample` and `poll` record some")
	case o.Prometheus.URL != "" && len(o.Files) > 0:
		return nil, errors.New("files of samples and --prometheus exclude each other: give one")
	case o.Prometheus.URL != "":
		source = o.Prometheus.Read
	}
	return func(ctx context.Context, window idle.Window, visit func(*idle.History)) ([]string, error) {
		read := 0
		return source(ctx, window, func(history *idle.History) {
			visit(history)
			read++
			o.Progress(read, 0)
		})
	}, nil
}

// IsDefaultRule reports whether neither a model nor another rule is named.
func (o *Options) IsDefaultRule() bool {
	return o.Model == "" && (o.Rule == "" || strings.EqualFold(o.Rule, "default"))
}

func (o *Options) rule() (rule idle.Rule, err error) {
	switch {
	case o.IsDefaultRule():
		return idle.DefaultRule(), nil
	case o.QuietHours > o.Window.Hours:
		return nil, fmt.Errorf("--quiet-for is longer than the window: add --window %s", units.FormatPeriod(time.Duration(o.QuietHours)*time.Hour))
	case o.Model != "":
		err = samples.ReadFile(o.Model, o.Stdin, func(name string, data io.Reader) error {
			model, err := learn.ReadModel(name, data)
			if err == nil {
				rule = model.Rule(o.QuietHours)
			}
			return err
		})
		return rule, err
	case strings.EqualFold(o.Rule, "fermicloud"):
		return idle.Smoothed(idle.FermiCloud(), o.Alpha, o.QuietHours), nil
	}
	condition, err := idle.Expression(o.Rule)
	if err != nil {
		return nil, fmt.Errorf("--rule must be default, fermicloud or an expression: %w", err)
	}
	return idle.Smoothed(condition, o.Alpha, o.QuietHours), nil
}

// Classifier checks the options, and gives a function that reads and classifies the samples anew at each call.
func (o *Options) Classifier() (func(context.Context) (*idle.Classification, error), error) {
	rule, ruleErr := o.rule()
	source, sourceErr := o.Source()
	return func(ctx context.Context) (*idle.Classification, error) {
		return idle.Classify(ctx, source, o.Window, rule)
	}, cmp.Or(ruleErr, sourceErr)
}

// WarnOfShortRule adds a warning if the rule calls guests idle on less evidence than reclaim asks for.
func (o *Options) WarnOfShortRule(verdicts *idle.Classification) {
	hours, flag := o.QuietHours, "--quiet-for"
	if o.IsDefaultRule() {
		hours, flag = o.Window.Hours, "--window"
	}
	spared := 0
	for _, v := range verdicts.Guests {
		if v.Status == idle.Idle && v.Unproven(idle.HoursInWeek) != "" {
			spared++
		}
	}
	if hours < idle.HoursInWeek && spared > 0 {
		verdicts.Warnings = append(verdicts.Warnings, fmt.Sprintf("the rule looks back only %s, and reclaim would spare %s as not proven idle; %s 7d looks further",
			units.Count(hours, "hour"), units.Count(spared, "idle guest"), flag))
	}
}

// Verdicts reads the files if they hold saved verdicts, and otherwise classifies the samples.
// Guests may be shelved on these verdicts, so a short window does not hide their earlier jobs.
func (o *Options) Verdicts(ctx context.Context) (*idle.Classification, error) {
	if !o.HasSavedVerdicts() {
		o.Window.Earlier = true
		classify, err := o.Classifier()
		if err != nil {
			return nil, err
		}
		return classify(ctx)
	}
	verdicts := &idle.Classification{Guests: []idle.Verdict{}}
	for _, path := range o.Files {
		if err := samples.ReadFile(path, o.Stdin, verdicts.ReadVerdicts); err != nil {
			return nil, err
		}
	}
	return verdicts, nil
}

// HasSavedVerdicts reports whether the files are JSON, as `idle classify` and `rightsize` write it.
func (o *Options) HasSavedVerdicts() bool {
	return len(o.Files) > 0 && !slices.ContainsFunc(o.Files, func(path string) bool { return !o.isJSON(path) })
}

func (o *Options) isJSON(path string) (isJSON bool) {
	if strings.EqualFold(filepath.Ext(path), ".json") {
		return true
	}
	if path == "-" {
		o.Stdin = bufio.NewReader(o.Stdin) // which keeps what Peek reads below
	} else if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false // reading would use up a pipe
	}
	// A failure is reported when the file is read in full.
	_ = samples.ReadFile(path, o.Stdin, func(_ string, data io.Reader) error {
		start, err := bufio.NewReader(data).Peek(16)
		// Skip white space, a byte-order mark and the zeros of UTF-16.
		isJSON = bytes.HasPrefix(bytes.TrimLeft(start, " \t\r\n\x00\ufeff\ufffd"), []byte("{"))
		return err
	})
	return isJSON
}

// Rightsize reads the files if they hold saved advice, and otherwise advises from the samples.
// The cloud may be nil; it gives the sizes that the samples lack.
func (o *Options) Rightsize(ctx context.Context, cloud *inventory.Cloud) (*rightsize.Advice, error) {
	if o.HasSavedVerdicts() {
		advice := &rightsize.Advice{}
		for _, path := range o.Files {
			if err := samples.ReadFile(path, o.Stdin, advice.Read); err != nil {
				return nil, err
			}
		}
		return advice, nil
	}
	source, err := o.Source()
	if err != nil {
		return nil, err
	}
	advice, err := rightsize.Advise(ctx, source, o.Window, cloud)
	if err == nil {
		return advice, nil
	}
	if i := slices.IndexFunc(o.Files, isRVTools); i >= 0 {
		err = diag.Position{File: o.Files[i]}.Problemf("an RVTools export holds one reading of each guest, and advice needs a week of samples").
			WithFix("give samples from CSV files or Prometheus, and the export with `novacalc rightsize -i` for the guests' sizes")
	}
	return nil, err
}

// isRVTools reports whether a file is an export, or a directory holds one's main sheet.
func isRVTools(path string) bool {
	entries, _ := os.ReadDir(path) // a file has none
	if slices.ContainsFunc(entries, func(e os.DirEntry) bool { return strings.HasSuffix(strings.ToLower(e.Name()), "vinfo.csv") }) {
		return true
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	return samples.ReadFile(path, nil, func(name string, data io.Reader) error {
		return new(rvtools.Files).Add(&textfile.File{Name: name, Data: data})
	}) == nil
}

// Train learns a rule from the samples and from a file of marked periods.
func (o *Options) Train(ctx context.Context, periodsFile string, options learn.Options) (*learn.Training, error) {
	var periods []samples.Period
	var warnings []string
	readErr := samples.ReadFile(periodsFile, o.Stdin, func(name string, data io.Reader) (err error) {
		periods, warnings, err = samples.ReadPeriods(name, data)
		return err
	})
	source, err := o.Source()
	if err = cmp.Or(readErr, err); err != nil {
		return nil, err
	}
	o.Window.Earlier = false
	training, err := learn.Train(ctx, source, o.Window, periods, options)
	if err == nil {
		training.Warnings = append(warnings, training.Warnings...)
	}
	return training, err
}
